"""What every format's reader takes and gives.

A reader cuts its input into blocks that can be parsed apart, in any process.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from . import Record
from .shards import Shard

FORMATS = ("jsonl", "json", "text", "csv", "tsv", "xlsx", "conll", "conllu")
NOT_UTF8 = "not UTF-8; name the encoding, for Windows Arabic with --encoding cp1256"
_UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True, eq=False)  # Hashed for each record, and quickest by identity.
class Reading:
    """How to read. The defaults guess whatever is unambiguous."""

    format: str | None = None
    encoding: str | None = None
    field: str | None = None
    id_field: str | None = None
    tag_field: str | None = None
    sheet: str | None = None
    labels: tuple[str, ...] = ()
    join_clitics: bool = False
    skip_bad: bool = False
    split: str | None = None
    """Only the records of `train`, `dev` or `test`."""
    shard: Shard | None = None
    need_text: bool = True
    """When false, records without text are fine, as report rows and manifests are."""
    keep_blank: bool = False
    """Blank lines of plain text are records too, for output that must stay line-aligned."""


class BadRecordError(Exception):
    """One record is unusable; its reader adds the place."""


class Bad(NamedTuple):
    line: int
    cause: str
    raw: str


@dataclass
class Parsed:
    records: list[Record] = field(default_factory=list)
    bad: list[Bad] = field(default_factory=list)
    numbers: list[int] | None = None
    """The records' numbers in their file, where these are not simply consecutive."""

    def __call__(self) -> Self:
        """Serve as a block, for readers that have to parse as they go."""
        return self


Block = Callable[[], Parsed]


def decode(data: bytes) -> tuple[str, bool]:
    """The text, and whether it holds undecodable bytes, kept as escapes for `check_decoded`."""
    try:
        return data.decode(), False
    except UnicodeDecodeError:
        return data.decode(errors="surrogateescape"), True


def check_decoded(text: str) -> None:
    if _UNDECODED.search(text):
        raise BadRecordError(NOT_UTF8)
