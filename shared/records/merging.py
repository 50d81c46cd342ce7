"""Put the shards of one job back into the order of its input."""

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from operator import itemgetter

from ..errors import DataError
from . import Record
from .shards import MARK, Shard
from .source import Source

_MARK = re.compile(r"(\d+)/(\d+):(\d+)")
_BATCH = 1024


class _Part:
    """One file, whose first record says which shard it holds."""

    def __init__(self, path: str, whole: Source) -> None:
        self.name, self.source = path, replace(whole, paths=[path])
        self._rest = iter(self.source)
        self._first = next(self._rest, None)
        self.shard: Shard | None = None
        if self._first is not None:
            if not (mark := _MARK.fullmatch(str(self._first.get(MARK)))):
                raise DataError(f"{path}: its records were not written with --shard")
            self.shard = Shard(int(mark[1]), int(mark[2]))

    def __iter__(self) -> Iterator[tuple[int, Record]]:
        assert self._first is not None
        name, last = str(self.shard), 0
        for record in chain([self._first], self._rest):
            shard, _, position = str(record.pop(MARK, "")).partition(":")
            if shard != name or not position.isdecimal() or int(position) < last:
                raise DataError(f"{self.name}: id {record['id']} is not the next of shard {name}")
            last = int(position)
            yield last, record
        if self.source.total is None:
            raise DataError(f"{self.name}: shard {name} was cut short; run it again")


def merge(source: Source, allow_empty: bool) -> Iterator[list[Record]]:
    """The records of `source`'s files, a shard in each, without their marks."""
    parts = [_Part(path, source) for path in source.paths]
    filled = [part for part in parts if part.shard]
    if len(filled) < len(parts) and not allow_empty:
        raise DataError(
            f"{next(part.name for part in parts if not part.shard)}: is empty, as a shard that was "
            "killed may be; if it only kept no record, add --allow-empty"
        )
    _require_all(filled, len(parts) - len(filled))
    records = map(itemgetter(1), heapq.merge(*filled, key=itemgetter(0)))
    yield from iter(lambda: list(islice(records, _BATCH)), [])
    for part in parts:
        source.skipped += part.source.skipped
        source.first_fault = source.first_fault or part.source.first_fault
    _require_one([(part.name, part.source.total) for part in filled], "(input size:checksum)")


def _require_all(parts: Sequence[_Part], empty: int) -> None:
    shards = [part.shard for part in parts if part.shard]
    _require_one([(p.name, s.count) for p, s in zip(parts, shards, strict=True)], "shards")
    names: dict[int, str] = {}
    for part, shard in zip(parts, shards, strict=True):
        if shard.index in names:
            raise DataError(f"{names[shard.index]} and {part.name} both hold shard {shard}")
        names[shard.index] = part.name
    absent = [str(n) for n in range(shards[0].count) if n not in names] if shards else []
    if len(absent) > empty:
        among = f"{len(absent) - empty} of " * bool(empty)
        raise DataError(f"of {shards[0].count} shards, missing: {among}{', '.join(absent[:20])}")


def _require_one(values: Sequence[tuple[str, object]], what: str) -> None:
    for (first, usual), (name, value) in pairwise(values):
        if value != usual:
            raise DataError(f"{first} and {name} are of different jobs: {usual} and {value} {what}")
