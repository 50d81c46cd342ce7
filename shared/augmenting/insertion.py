"""Copies of rare classes' training records, each with a word or two put in."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..errors import DataError
from ..places import find_place
from ..progress import Advance
from ..records import Record
from ..records.fields import find_field, label_of, split_name
from ..scores import has_spans
from ..training.heldout import ORIGIN

if TYPE_CHECKING:
    from .filling import Filler

_TEXTS_AT_ONCE = 256
_CHOICES = 10
"""A word is drawn from this many of the likeliest."""
_STALE = ("embedding", "pred", "pred_score", "pred_tags")


@dataclass(frozen=True)
class Insertion:
    target: str | None = None
    below: float = 0.1
    copies: int = 1
    seed: int = 0


def rare_records(records: Sequence[Record], insertion: Insertion) -> list[int]:
    """The position of each distinct training text whose class is rare among the training ones."""
    usual = next((f for f in ("label", "dialect") if any(f in r for r in records)), "label")
    field = find_field(records, insertion.target or usual, "--target")
    classes = {
        number: find_place(label) or label
        for number, record in enumerate(records)
        if split_name(record.get("split")) not in ("dev", "test")
        and (label := label_of(record.get(field)))
    }
    if not classes:
        raise DataError(f"no training record has a value of {field}")
    sizes, distinct = Counter(classes.values()), dict[tuple[str, object], int]()
    for number, name in classes.items():
        text = " ".join(records[number]["text"].split())
        if text and sizes[name] / len(classes) < insertion.below and ORIGIN not in records[number]:
            distinct.setdefault((text, name), number)
    return list(distinct.values())


def with_copies(
    records: Sequence[Record],
    rare: Sequence[int],
    filler: "Filler",
    insertion: Insertion,
    advance: Advance = lambda _: None,
) -> list[Record]:
    """Each record, then its copies. A copy that repeats any text, in any split, is dropped."""
    draw = random.Random(insertion.seed)
    seen = {" ".join(record["text"].split()) for record in records}
    following: list[list[Record]] = [[record] for record in records]
    for start in range(0, len(rare), _TEXTS_AT_ONCE):
        batch = rare[start : start + _TEXTS_AT_ONCE]
        owners = [number for number in batch for _ in range(insertion.copies)]
        gapped = [_with_gaps(records[number], draw) for number in owners]
        logits = iter(filler.logits(gapped))
        for number, words in zip(owners, gapped, strict=True):
            filled = [
                _draw_word(next(logits), filler.words, words[max(i - 1, 0) : i + 2], draw)
                if word is None
                else word
                for i, word in enumerate(words)
            ]
            if (text := " ".join(filled)) not in seen:
                seen.add(text)
                count = len(following[number])
                following[number].append(_copy(records[number], count, words, filled))
        advance(len(batch))
    return [record for group in following for record in group]


def _tags(record: Record) -> list[str] | None:
    tagged = isinstance(record.get("tags"), list) and isinstance(record.get("tokens"), list)
    return list(map(str, record["tags"])) if tagged else None


def _with_gaps(record: Record, draw: random.Random) -> list[str | None]:
    tokens, tags = record.get("tokens"), _tags(record) or []
    words = list(tokens) if isinstance(tokens, list) else record["text"].split()
    inside_a_name = {i for i, tag in enumerate(tags) if tag[:2] in ("I-", "E-")}
    places = [i for i in range(len(words) + 1) if i not in inside_a_name]
    for place in sorted(draw.sample(places, min(draw.randint(1, 2), len(places))), reverse=True):
        words.insert(place, None)
    return words


def _draw_word(
    logits: np.ndarray, words: list[str], beside: list[str | None], draw: random.Random
) -> str:
    likeliest = np.sort(np.argpartition(-logits, min(_CHOICES, len(words)) - 1)[:_CHOICES])
    fresh = [i for i in likeliest if words[i] not in beside] or list(likeliest)
    odds = np.exp(logits[fresh] - logits[fresh].max())
    return words[int(draw.choices(fresh, odds.tolist())[0])]


def _copy(record: Record, number: int, gapped: list[str | None], filled: list[str]) -> Record:
    copy = {name: value for name, value in record.items() if name not in _STALE}
    copy |= {"id": f"{record['id']}+{number}", "text": " ".join(filled), ORIGIN: record["id"]}
    if isinstance(record.get("tokens"), list):
        copy["tokens"] = filled
    if tags := _tags(record):
        own, unknown = iter(record["tags"]), "O" if "O" in tags or has_spans(tags) else "X"
        copy["tags"] = [unknown if word is None else next(own) for word in gapped]
    return copy
