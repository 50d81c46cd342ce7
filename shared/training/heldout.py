"""Which labelled records are learnt from, and which choose among checkpoints."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from ..errors import DataError
from ..records import Record
from ..records.fields import split_name
from ..splitting.duplicates import text_keys
from ..splitting.parts import assign_parts

ORIGIN = "augmented_from"
"""In a record that `ad-augment` made, the id of the one that it was made from."""


@dataclass(frozen=True)
class Parts:
    """Positions among the records."""

    train: list[int]
    held_out: list[int]
    test: list[int]


def divide(
    records: Sequence[Record],
    strata: Sequence[Hashable] | None,
    share: float,
    seed: int,
    groups: Sequence[Hashable] | None = None,
) -> Parts:
    """Honour `split`; with no dev records, hold out `share` of the training ones.

    Each group, by default of equal texts, stays on one side, and the augmented copies of a
    held-out record are left out.
    """
    parts: dict[str, list[int]] = {"train": [], "dev": [], "test": []}
    for number, record in enumerate(records):
        parts[split_name(record.get("split")) or "train"].append(number)
    train, dev, test = parts.values()
    if not train:
        raise DataError("no record to train on: each one's split is dev or test")
    if dev or not share:
        return Parts(train, dev, test)
    ids = {str(records[i].get("id")) for i in train if ORIGIN not in records[i]}
    copies = {i for i in train if ORIGIN in records[i] and str(records[i][ORIGIN]) in ids}
    own = [i for i in train if i not in copies]
    keys = [groups[i] for i in own] if groups else text_keys([records[i]["text"] for i in own])
    labels = None if strata is None else [strata[i] for i in own]
    sides = assign_parts(keys, (1 - share, share), labels, seed)
    held = [i for i, side in zip(own, sides, strict=True) if side]
    if not held:
        what = "recordings" if groups else "distinct texts"
        raise DataError(f"too few {what} to hold any out; give more, or --held-out 0")
    held_ids = {str(records[i].get("id")) for i in held}
    gone = {*held, *(i for i in copies if str(records[i][ORIGIN]) in held_ids)}
    return Parts([i for i in train if i not in gone], held, test)
