"""The texts and labels that an identifier learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import DataError
from ..records import Record
from ..records.fields import find_field, label_of, one_spelling, split_name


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
    texts = [text for text, label in pairs if label is not None]
    labels = one_spelling([label for _, label in pairs if label is not None])
    classes = len(set(labels))
    if classes < 2:
        raise DataError(f"training needs two classes or more; `{field}` has {classes}")
    if classes > 1000:
        raise DataError(f"`{field}` has {classes} classes; the limit is 1000")
    left_out = {
        "in dev or test": len(records) - len(usable),
        "with no text or label": len(usable) - len(texts),
    }
    note = ", ".join(f"{count} records {why}" for why, count in left_out.items() if count)
    return Examples(texts, labels, note and f"left out {note}")
