"""The fields that several tools read or rewrite."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..errors import DataError
from ..places import find_place
from . import Record
from .blocks import Reading
from .columns import field_names, listing, position

_SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["dev", "val", "valid", "validation", "development"], "dev"),
    **dict.fromkeys(["test", "testing"], "test"),
}
_TAGS = re.compile(r"tags|^(?:[ux]?pos|ner|labels)$", re.IGNORECASE)


def split_name(value: Any) -> str | None:
    """`train`, `dev` or `test`, by the value's last word: `corpus-6-test-corpus-26-dev` is dev."""
    words = re.findall("[a-z]+", str(value).lower())
    return _SPLITS.get(words[-1]) if words else None


def label_of(value: Any) -> str | None:
    """A label as a class name, the same from JSON as from CSV; None where it is missing."""
    if isinstance(value, list | dict):
        raise DataError(f"a label must be one value, not {str(value)[:40]}")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None else str(value).strip() or None


def given_dialect(record: Record) -> str | None:
    """The dialect that came with a record, never one that a model predicted."""
    name, score = "dialect", "dialect_score"
    if "dialect_given" in record:
        name, score = f"{name}_given", f"{score}_given"
    return None if score in record else label_of(record.get(name))


def keep_given_dialect(record: Record, sets_city: bool = False) -> None:
    """Before a prediction: the input's own values survive, and an earlier prediction's go."""
    if "dialect" in record:
        if "dialect_score" in record and "dialect_given" not in record:
            record["dialect_score_given"] = record["dialect_score"]  # It was no gold label either.
        record.setdefault("dialect_given", record.pop("dialect"))
    if "dialect_score" in record:
        city = find_place(record.get("city"))
        ours = ["city"] if city and city.code == record["city"] else []
        for field in ("dialect_top", "country_named", *ours):
            record.pop(field, None)
        return
    for field in ["region", *["city"] * sets_city]:
        if field in record:
            record.setdefault(f"{field}_given", record.pop(field))


def one_spelling(labels: Sequence[str]) -> list[str]:
    """The first spelling of each class: `Positive` is `positive`, and `Egypt` is `EG`."""
    places = {label: find_place(label) for label in labels}
    first: dict[object, str] = {}
    spelt = {}
    for label, place in places.items():
        key = re.sub(r"(?<=\w)\.0?$", "", unicodedata.normalize("NFKC", label).casefold())
        spelt[label] = first.setdefault(place or key, label)
    return [spelt[label] for label in labels]


def find_field(records: Iterable[Record], wanted: str, option: str) -> str:
    """The field that the user means, in any letter case or by its column's name in the file."""
    names = list({name: None for record in records for name in record})
    found = None if wanted.isdecimal() and wanted not in names else position(names, wanted)
    if found is not None:
        return names[found]
    renamed = field_names(("tokens", wanted), Reading(need_text=False))[1]
    if renamed in names and not any(
        name.lower().endswith("label") for name in {*names} - {renamed}
    ):
        return renamed
    raise DataError(f"{option} {wanted}: no record has this field; they have {listing(names)}")


def rewrite_text(records: Sequence[Record], rewrite: Callable[[list[str]], list[str]]) -> None:
    """Rewrite `text` and `tokens` in place, keeping tags aligned and dropping stale embeddings."""
    for record, text in zip(records, rewrite([r["text"] for r in records]), strict=True):
        record["text"] = text
    for record in [record for record in records if "embedding" in record]:
        del record["embedding"]
    worded = [r for r in records if "tokens" in r and isinstance(r["tokens"], list)]
    pieces = iter(rewrite([token for record in worded for token in record["tokens"]]))
    for record in worded:
        joined = " ".join(record["tokens"])
        words = [next(pieces).split() for _ in record["tokens"]]
        for field, tags in record.items():
            if isinstance(tags, list) and len(tags) == len(words) and _TAGS.search(field):
                record[field] = _follow(tags, [len(each) for each in words])
        record["tokens"] = [word for each in words for word in each]
        if joined != " ".join(record["tokens"]):
            record["text"] = " ".join(record["tokens"])


def _follow(tags: list[Any], counts: list[int]) -> list[Any]:
    """The tags of words that each became `count` words, with every entity still opened once."""
    followed: list[Any] = []
    unopened = None
    for tag, count in zip(tags, counts, strict=True):
        kind = tag[2:] if isinstance(tag, str) and tag[:2] in ("B-", "I-") else None
        if kind is not None and kind == unopened:
            tag = f"B-{kind}"
        unopened = kind if count == 0 and kind is not None and tag[0] == "B" else None
        followed += [tag, *[tag if kind is None else f"I-{kind}"] * (count - 1)][:count]
    return followed
