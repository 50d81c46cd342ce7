"""Labelled records, checked and numbered before any model is loaded."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import DataError
from ..progress import Note
from ..records import Record
from ..records.columns import listing
from ..records.fields import find_field, label_of, one_spelling
from ..training.heldout import Parts, divide
from .recipes import Recipe
from .tagmap import TagMap

_MOST_CLASSES = 5000


@dataclass(frozen=True)
class Task:
    field: str
    words: bool
    texts: list[str] | list[list[str]]
    gold: list[list[int]]
    """Each text's classes: one, or one for each word."""
    labels: list[str]
    """Those met in training come first."""
    learnt: int
    parts: Parts


def read_task(
    records: Sequence[Record],
    target: str | None,
    recipe: Recipe,
    tag_map: TagMap,
    note: Note,
) -> Task:
    field = find_field(records, target, "--target") if target else _usual(records, recipe.words)
    words = any(isinstance(record.get(field), list) for record in records)
    if recipe.words not in (None, words):
        wanted = "a tag for each word" if recipe.words else "one label for each text"
        raise DataError(f"this preset needs {wanted}, which {field} does not hold")
    read = [(record, *_example(record, field, words)) for record in records]
    usable = [(record, text, names) for record, text, names in read if text and names]
    if not usable:
        raise DataError(f"no record has both a text and a value of {field}")
    if len(usable) < len(records):
        note(f"left out {len(records) - len(usable)} with no text or no {field}")
    kept, texts, given = map(list, zip(*usable, strict=True))
    gold = [list(map(tag_map, names)) for names in given]
    strata = None if words else one_spelling([name for (name,) in gold])
    gold = [[name] for name in strata] if strata else gold
    if strata and len(set(strata)) == len(strata) > 2:
        raise DataError(f"{field} differs in every record, so it holds no classes")
    _require_classes(sorted({name for names in gold for name in names}), field)
    parts = divide(kept, strata, recipe.held_out, recipe.settings.seed)
    learnt = sorted({name for i in parts.train for name in gold[i]})
    _require_classes(learnt, field)
    labels = learnt + sorted({name for names in gold for name in names}.difference(learnt))
    numbers = {name: number for number, name in enumerate(labels)}
    numbered = [[numbers[name] for name in names] for names in gold]
    return Task(field, words, texts, numbered, labels, len(learnt), parts)


def _usual(records: Sequence[Record], words: bool | None) -> str:
    of_texts = ("label", "dialect_given", "dialect")
    wanted = {None: ("tags", *of_texts), True: ("tags",), False: of_texts}
    for field in wanted[words]:
        if any(r.get(field) is not None and (field != "tags" or "tokens" in r) for r in records):
            return field
    raise DataError(
        f"no {' or '.join(wanted[words])} to learn among {listing(records[0])}; "
        "name the field with --target"
    )


def _example(record: Record, field: str, words: bool) -> tuple[Any, list[str]]:
    value, text = record.get(field), record["text"]
    if not words:
        label = label_of(value)
        return text if text.strip() else "", [] if label is None else [label]
    tokens = record["tokens"] if isinstance(record.get("tokens"), list) else text.split()
    if value is None:
        return tokens, []
    tags = [label_of(tag) for tag in value] if isinstance(value, list) else [value]
    if len(tags) != len(tokens):
        raise DataError(f"record {record['id']}: {len(tokens)} tokens but {len(tags)} {field}")
    if None in tags:
        raise DataError(f"record {record['id']}: word {tags.index(None) + 1} has no tag")
    return tokens, list(map(str, tags))


def _require_classes(labels: Sequence[str], field: str) -> None:
    if len(labels) < 2:
        raise DataError(f"{field} has only one class, {labels[0]}; training needs two or more")
    if len(labels) > _MOST_CLASSES:
        raise DataError(f"{field} has {len(labels)} classes, and the limit is {_MOST_CLASSES}")
