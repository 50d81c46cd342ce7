"""What to probe: the labelled records of each group, and the part that each belongs to."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from ..records import Record
from ..records.columns import SPANS_ARE_NOT_READ, listing
from ..records.fields import find_field, label_of, one_spelling, split_name
from ..splitting.duplicates import text_keys
from ..splitting.parts import assign_parts

TRAIN, DEV, TEST = range(3)
LEAST_IN_A_CLASS = 5
MOST_CLASSES = 2000
_PARTS = {"train": TRAIN, "dev": DEV, "test": TEST}


@dataclass(frozen=True)
class Task:
    group: str | None
    records: list[Record]
    labels: list[list[str]]
    """For each record, its label or its words' tags."""
    parts: NDArray[np.int64]
    own_dev: bool
    """The dev part was taken out of the training part, and rejoins it for the final fit."""


@dataclass(frozen=True)
class Study:
    target: str
    per_word: bool
    predicted: bool
    """The target is ad-did's answer, not a gold label."""
    sample: int | None
    tasks: list[Task]
    left_out: Counter[str]


class _TooLittleError(DataError):
    """One group cannot be probed."""


def plan(
    records: Sequence[Record], target: str | None, by: str | None, sample: int | None, seed: int
) -> Study:
    """One sample and one split, which every model and layer then shares."""
    if not any("text" in record or "embedding" in record for record in records):
        raise DataError(f"no text column among {listing(records[0])}; name one with --field")
    target = find_field(records, target, "--target") if target else _default_target(records)
    by = by and find_field(records, by, "--by")
    per_word = any(isinstance(record.get(target), list) for record in records)
    left_out: Counter[str] = Counter()
    groups: dict[str | None, list[tuple[Record, list[str]]]] = defaultdict(list)
    for record in records:
        labels = _labels(record, target, per_word)
        group = label_of(record.get(by)) if by else None
        if not record.get("embedding", record.get("text", "").strip()):
            left_out["with no text"] += 1
        elif not labels or (by and group is None):
            left_out[f"with no {by if labels else target}"] += 1
        else:
            groups[group].append((record, labels))
    tasks, problem = [], "no record has both a text and a label"
    for group, items in groups.items():
        lost: Counter[str] = Counter()
        try:
            tasks.append(_task(group, items, per_word, sample, seed, lost))
        except _TooLittleError as error:
            problem, lost = str(error), Counter({"in groups too small to probe": len(items)})
        left_out += lost
    if not tasks:
        raise DataError(f"cannot probe `{target}`: {problem}")
    predicted = target in ("dialect", "region", "city") and any(
        "dialect_score" in r for r in records
    )
    return Study(target, per_word, predicted, sample, tasks, left_out)


def _default_target(records: Sequence[Record]) -> str:
    for name in ("tags", "label", "dialect"):
        if any(record.get(name) not in (None, "") for record in records):
            return name
    raise DataError(
        f"nothing to predict: no tags, label or dialect among {listing(records[0])}"
        "; name a field with --target or a file with --labels, or pipe them through ad-did"
    )


def _labels(record: Record, target: str, per_word: bool) -> list[str]:
    value = record.get(target)
    if not per_word or value is None:
        return [label] if (label := label_of(value)) is not None else []
    tokens = record.get("tokens")
    words = len(tokens if isinstance(tokens, list) else record.get("text", "").split())
    if isinstance(value, list) and any(isinstance(tag, list | dict) for tag in value):
        raise DataError(f"record {record['id']}: `{target}` {SPANS_ARE_NOT_READ}")
    if not isinstance(value, list) or (len(value) != words and "text" in record):
        raise DataError(f"record {record['id']}: `{target}` must be {words} tags, one a word")
    tags = [tag for tag in map(label_of, value) if tag is not None]
    return tags if len(tags) == len(value) else []


def _task(
    group: str | None,
    items: list[tuple[Record, list[str]]],
    per_word: bool,
    sample: int | None,
    seed: int,
    left_out: Counter[str],
) -> Task:
    if sample is not None and sample < len(items):
        items = [items[i] for i in sorted(random.Random(seed).sample(range(len(items)), sample))]
    records, labels = [record for record, _ in items], [each for _, each in items]
    keys = text_keys([record.get("text", "") for record in records])
    keys = [key or f"\0{i}" for i, key in enumerate(keys)]
    if not per_word:
        labels = [[label] for label in one_spelling([label for (label,) in labels])]
    classes = [None if per_word else each[0] for each in labels]
    if len({*classes}) > MOST_CLASSES:
        raise DataError(f"the target has {len({*classes})} classes; the limit is {MOST_CLASSES}")
    parts = _given_parts(records, keys, left_out)
    if parts is None:
        sizes = Counter(label for label, _ in set(zip(classes, keys, strict=True)))
        kept = [i for i, label in enumerate(classes) if sizes[label] >= LEAST_IN_A_CLASS]
        left_out[f"in classes of under {LEAST_IN_A_CLASS} texts"] += len(keys) - len(kept)
        parts, ratio = dict.fromkeys(kept, TRAIN), (7, 1, 2)
    else:
        ratio = (7, 1, 0)
    if own_dev := DEV not in parts.values():
        pool = [i for i, part in parts.items() if part == TRAIN]
        dealt = assign_parts([keys[i] for i in pool], ratio, [classes[i] for i in pool], seed)
        parts.update(zip(pool, dealt, strict=True))
    learnable = {label for i, part in parts.items() if part == TRAIN for label in labels[i]}
    if len(learnable) < 2:
        raise _TooLittleError(
            f"a probe needs two classes or more, each with {LEAST_IN_A_CLASS} different texts; "
            f"found {len(learnable)}"
        )
    if len({*parts.values()}) < 3:
        raise _TooLittleError("too few different texts for a training, a dev and a test part")
    for name in ("test", "dev"):
        met = {label for i, part in parts.items() if part == _PARTS[name] for label in labels[i]}
        if len(met) < 2:  # Always answering it would score 1.
            raise _TooLittleError(f"the {name} part has only {min(met)}; use more records")
    chosen = np.array(list(parts.values()))
    return Task(group, [records[i] for i in parts], [labels[i] for i in parts], chosen, own_dev)


def _given_parts(
    records: list[Record], keys: list[str], left_out: Counter[str]
) -> dict[int, int] | None:
    """Each usable record's part by `split`, or None where that gives nothing to test on."""
    given = [_PARTS.get(split_name(record.get("split")) or "") for record in records]
    if TRAIN not in given or not {DEV, TEST} & {*given}:
        return None
    if TEST not in given:  # As in shared tasks, whose test labels are withheld.
        given = [TEST if part == DEV else part for part in given]
    left_out["with no split"] += given.count(None)
    last: dict[str, int] = {}
    for key, part in zip(keys, given, strict=True):
        last[key] = max(last.get(key, TRAIN), part or TRAIN)
    parts = {i: part for i, part in enumerate(given) if part == last[keys[i]] and part is not None}
    left_out["that recur in dev or test"] += len(given) - given.count(None) - len(parts)
    return parts
