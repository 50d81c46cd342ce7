"""Line up parallel text: the same sentences, by id, in each variety."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath

from ..errors import DataError
from ..places import find_place
from ..progress import Note
from ..records import Record
from ..records.columns import listing
from ..records.fields import find_field, label_of
from .estimate import FEWEST_ROWS
from .files import index_by_id

# A gold variety comes before ad-did's guess.
_USUAL_FIELDS = ("variety", "dialect_given", "lang", "dialect", "city", "country", "source")


def variety_name(given: str) -> str:
    """A place's code, under any spelling or as a word of a file's name; else what was given."""
    words = re.findall(r"[^\W_]{3,}", PurePath(given).stem) if "." in given else []
    found = (find_place(each) for each in (given, PurePath(given).stem, *reversed(words)))
    return next((place.code for place in found if place), given)


def line_up(
    records: Sequence[Record],
    by: str | None,
    reference: str,
    sample: int | None,
    seed: int,
    note: Note,
) -> dict[str, list[Record]]:
    """Each variety's records for the ids that all share, in one order."""
    field = find_field(records, by, "--by") if by else _usual_field(records)
    indexes = {name: index_by_id(each, name) for name, each in _group(records, field).items()}
    if reference not in indexes or len(indexes) < 2:
        found = f"`{field}` has {listing(indexes)}"
        raise DataError(
            f"parallel text needs {reference} (--reference) and another variety; {found}"
        )
    filled = [{k for k, r in each.items() if r["text"].strip()} for each in indexes.values()]
    shared = sorted(set.intersection(*filled))
    if len(shared) < FEWEST_ROWS:
        raise DataError(
            f"the {len(indexes)} varieties share {len(shared)} ids, and CKA needs {FEWEST_ROWS}; "
            "name the sentences' id with --id-field"
        )
    if unshared := len(set.union(*filled)) - len(shared):
        note(f"left out {unshared} ids that some variety lacks; {len(shared)} remain")
    if sample and sample < len(shared):
        shared = random.Random(seed).sample(shared, sample)
    return {name: [index[each] for each in shared] for name, index in indexes.items()}


def _usual_field(records: Sequence[Record]) -> str:
    for field in _USUAL_FIELDS:
        if len({str(record.get(field)) for record in records}) > 1:
            return field
    raise DataError("no field tells the varieties apart; name one with --by")


def _group(records: Sequence[Record], field: str) -> dict[str, list[Record]]:
    given: dict[str, list[Record]] = defaultdict(list)
    last_lines: dict[str, str] = {}
    for record in records:
        name = label_of(record.get(field))
        if name is None:
            raise DataError(f"record {record['id']}: has no `{field}` to name its variety")
        source, _, line = str(record["id"]).rpartition(":")
        if source == record.get("source"):  # A file without ids, which pairs by line.
            record, last_lines[source] = record | {"id": line}, line
        given[name].append(record)
    if len(set(last_lines.values())) > 1:
        lengths = ", ".join(f"{source} has {line}" for source, line in last_lines.items())
        raise DataError(f"files without ids pair by line, so must be equally long: {lengths}")
    varieties: dict[str, list[Record]] = defaultdict(list)
    for name, members in given.items():
        varieties[variety_name(name)] += members
    return varieties
