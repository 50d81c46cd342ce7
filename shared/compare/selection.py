"""Which report rows to use, and what they measure."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache

from ..errors import DataError, OptionError
from ..hub import known, short_name
from ..places import find_place
from ..records import Record
from ..records.columns import listing
from ..records.fields import find_field, label_of

USUAL_VALUES = ("f1", "cka", "gain", "wer", "accuracy")


@dataclass(frozen=True)
class Selection:
    value: str | None = None
    by: tuple[str, ...] | None = None
    where: tuple[str, ...] = ()
    layers: str | None = None
    """`best`, `top` or `mean`. None, like `best`, takes a row marked `best` where there is one."""


def is_set(flag: object) -> bool:
    """The same from JSON as from CSV."""
    return str(flag).lower() in ("true", "yes", "1")


def number(row: Record, field: str) -> float | None:
    value = row.get(field)
    if value in (None, ""):
        return None
    try:
        if math.isfinite(parsed := float(value)):
            return parsed
    except (TypeError, ValueError):
        pass
    raise DataError(f"row {row.get('id')}: `{field}` is {str(value)[:40]!r}, not a number")


def model_name(given: object) -> str | None:
    """One name for a model's alias and its hub id."""
    name = label_of(given)
    entry = known(name) if name else None
    return entry.id if entry else name


def value_field(rows: Sequence[Record], wanted: str | None) -> str:
    if wanted:
        return find_field(rows, wanted, "--value")
    for name in USUAL_VALUES:
        if any(name in row for row in rows):
            return name
    raise DataError(f"no score among {listing(rows[0])}; name one with --value")


def tested_field(condition: str) -> str:
    name, equals, _ = condition.partition("=")
    if not (name.rstrip("!") and equals):
        raise OptionError(f"--where {condition}: expected NAME=VALUE or NAME!=VALUE")
    return name.rstrip("!")


def matching(rows: Iterable[Record], where: Sequence[str]) -> list[Record]:
    """The rows that meet every NAME=PATTERN and NAME!=PATTERN."""
    kept = list(rows)
    for condition in where:
        name, _, patterns = condition.partition("=")
        field, wanted = find_field(kept, tested_field(condition), "--where"), not name.endswith("!")
        kept = [row for row in kept if _matches(label_of(row.get(field)) or "", patterns) == wanted]
        if not kept:
            raise DataError(f"--where {condition}: no row is left")
    return kept


@lru_cache(maxsize=4096)
def _matches(value: str, patterns: str) -> bool:
    place, spellings = find_place(value), {value.lower(), short_name(value).lower()}
    return any(
        pattern == value
        or (place is not None and find_place(pattern) == place and not {*"*?"} & {*pattern})
        or any(fnmatchcase(spelling, pattern.lower()) for spelling in spellings)
        for pattern in patterns.split(",")
    )
