"""The texts and labels that an identifier learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import DataError
from ..places import find_place
from ..records import Record
from ..records.fields import find_field, label_of, split_name


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    labels: list[str]
    note: str
    """What was left out, if anything."""


def training_examples(records: Sequence[Record], target: str | None) -> Examples:
    """Records that `split` marks as dev or test are never learnt from."""
    if target is None:
        given = ("label", "dialect_given", "dialect")
        target = next((name for name in given if any(name in r for r in records)), "label")
    field = find_field(records, target, "--target")
    usable = [
        record for record in records if split_name(record.get("split")) not in ("dev", "test")
    ]
    pairs = [(r["text"], label_of(r.get(field))) for r in usable if r["text"].strip()]
    spellings: dict[object, str] = {}  # `Egypt` and `EG` are one class.
    labelled = [(t, spellings.setdefault(find_place(y) or y, y)) for t, y in pairs if y is not None]
    if len(spellings) < 2:
        raise DataError(f"training needs two classes or more; `{field}` has {len(spellings)}")
    if len(spellings) > 1000:
        raise DataError(f"`{field}` has {len(spellings)} classes; the limit is 1000")
    left_out = {
        "in dev or test": len(records) - len(usable),
        "with no text or label": len(usable) - len(labelled),
    }
    note = ", ".join(f"{count} records {why}" for why, count in left_out.items() if count)
    return Examples([t for t, _ in labelled], [y for _, y in labelled], note and f"left out {note}")
