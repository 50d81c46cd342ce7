"""A job's share of the records, and the marks by which shares are put together again.

Each record of a shard has a field such as `"ad-shard": "2/4:17"`: the third of four shards, and
the record's position in the whole input. The last adds the input's size and checksum,
`"2/4:998:1000:5f3a09c1"`, which show that the shard is whole and what it was taken from.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from operator import mul
from zlib import crc32

from ..errors import DataError
from . import Record

MARK = "ad-shard"
MOST_SHARDS = 1000
_MARK_IN_JSON = re.compile(rb'("%b":"[^"]*)"' % MARK.encode())


@dataclass(frozen=True)
class Shard:
    index: int
    count: int

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"

    def take(self, records: list[Record], before: int) -> list[Record]:
        """Every `count`th of these records, which come after `before` others."""
        if records and MARK in records[0]:
            raise DataError("the input is a shard already: give --shard to the first command alone")
        first, name = (self.index - before) % self.count, str(self)
        own = records[first :: self.count]
        for number, record in enumerate(own):
            record[MARK] = f"{name}:{before + first + number * self.count}"
        return own


def checksum(lines: bytes, before: int) -> int:
    """Of JSON lines that come after `before` others. A whole input's is the sum of its batches'."""
    return sum(map(mul, count(2 * before + 1, 2), map(crc32, lines.splitlines())))


def take_total(record: Record) -> str | None:
    """Take the size and checksum off a shard's last record, which a filter may go on to drop."""
    parts = str(record.get(MARK)).split(":", 2)
    if len(parts) < 3:
        return None
    record[MARK] = ":".join(parts[:2])
    return parts[2]


def with_total(blocks: Iterable[bytes], total: Callable[[], str | None]) -> Iterator[bytes]:
    """JSON lines, with the total put back on the last of them if they are a whole shard's."""
    held = b""
    for block in blocks:
        if held or _MARK_IN_JSON.search(block, block.rfind(b"\n", 0, -1) + 1):
            block = held + block
            cut = block.rfind(b"\n", 0, -1) + 1
            block, held = block[:cut], block[cut:]
        yield block
    ending = total()
    yield held if ending is None else _MARK_IN_JSON.sub(rb'\1:%b"' % ending.encode(), held)
