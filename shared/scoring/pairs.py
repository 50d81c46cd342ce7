"""Each record's gold and predicted labels, spelt so that equal ones are equal."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from ..errors import DataError, OptionError
from ..places import MSA, Level, find_place
from ..records import Record
from ..records.columns import listing
from ..records.fields import find_field, given_dialect, label_of
from ..tagging.tagmap import TagMap

Labels = list[str | None]
"""One for a text, or one for each word."""

_LEVELS: tuple[Level, ...] = ("city", "country", "region")
_USUAL = (
    ("tags", "pred_tags"),
    ("label", "pred"),
    ("label", "dialect"),
    ("dialect_given", "dialect"),
)


@dataclass(frozen=True)
class Pairs:
    records: list[Record]
    """Those that have a gold value."""
    gold: list[Labels]
    predicted: list[Labels]
    words: bool
    level: Level | None
    fields: tuple[str, str]


def choose_fields(records: Sequence[Record], gold: str | None, pred: str | None) -> tuple[str, str]:
    gold = gold and find_field(records, gold, "--gold")
    pred = pred and find_field(records, pred, "--pred")
    present = {name: None for record in records for name in record}
    usual = sorted(_USUAL, key=lambda pair: pair[0] != gold and pair[1] != pred)
    for pair in ((gold or first, pred or second) for first, second in usual):
        if (
            pair[0] != pair[1]
            and present.keys() >= set(pair)
            and (gold or _is_gold(records, *pair))
        ):
            return pair
    if gold and pred:
        return gold, pred
    raise DataError(f"name the fields to compare with --gold and --pred, among {listing(present)}")


def _is_gold(records: Sequence[Record], field: str, pred: str) -> bool:
    """Not an earlier prediction, nor labels of sentiment, say, beside predicted places."""
    if field == "dialect_given":
        return any(map(given_dialect, records))

    def are_places(name: str) -> bool:
        return any(map(find_place, {str(record.get(name)) for record in records}))

    return pred != "dialect" or are_places(field) or not are_places(pred)


def read_pairs(
    records: Sequence[Record], fields: tuple[str, str], level: Level | None, tag_map: TagMap
) -> Pairs:
    """Places are compared at `level`, or else at the finest level that both sides have."""
    if level == "city" and fields[1] == "dialect" and any("city" in each for each in records):
        fields = (fields[0], "city")
    words = any(isinstance(record.get(fields[0]), list) for record in records)
    read = [(record, *_labels(record, fields, words)) for record in records]
    kept = [each for each in read if any(each[1])]
    if not kept:
        raise DataError(f"no record has a value of {fields[0]}")
    scored, gold, predicted = map(list, zip(*kept, strict=True))
    names = [{tag_map(n) for n in set(chain(*side)) if n} for side in (gold, predicted)]
    if not words and (level or 2 * sum(map(bool, map(find_place, names[0]))) > len(names[0])):
        level = _level(dict(zip(fields, names, strict=True)), level)
    elif level:
        raise OptionError(f"--level is for places, and {fields[0]} holds word tags")
    spelt = {name: _spell(tag_map(name), level) for name in set(chain(*gold, *predicted)) if name}
    gold, predicted = (
        [[name and spelt[name] for name in row] for row in side] for side in (gold, predicted)
    )
    return Pairs(scored, gold, predicted, words, level, fields)


def _labels(record: Record, fields: tuple[str, str], words: bool) -> tuple[Labels, Labels]:
    gold, predicted = map(record.get, fields)
    if not words:
        return [label_of(gold)], [label_of(predicted)]
    if not gold:
        return [], []
    if isinstance(gold, list) and predicted is None:
        predicted = [None] * len(gold)
    if not (isinstance(gold, list) and isinstance(predicted, list)):
        raise DataError(f"record {record['id']}: {' and '.join(fields)} must both be lists of tags")
    if len(gold) != len(predicted):
        sizes = f"{len(gold)} {fields[0]} but {len(predicted)} {fields[1]}"
        raise DataError(f"record {record['id']}: {sizes}")
    return _tags(gold), _tags(predicted)


def _tags(given: list[object]) -> Labels:
    return [(tag.strip() or None) if type(tag) is str else label_of(tag) for tag in given]


def _level(sides: dict[str, set[str]], wanted: Level | None) -> Level:
    level = wanted or "city"
    for field, names in sides.items():
        found = {name: place for name in sorted(names) if (place := find_place(name))}
        if wanted and names and not found:
            raise DataError(f"--level {wanted}: {field} holds no places, but {min(names)!r}")
        for name, place in found.items():
            if place.code != MSA and _LEVELS.index(place.level) > _LEVELS.index(level):
                if wanted:
                    raise DataError(f"--level {wanted}: {field} has {name}, a whole {place.level}")
                level = place.level
    return level


def _spell(name: str, level: Level | None) -> str:
    place = find_place(name)
    return (place.at(level) if place and level else None) or name
