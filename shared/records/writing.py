"""Records as JSONL, plain text, CSV or TSV."""

import csv
import io
import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import Any, BinaryIO, Protocol

import orjson

from . import Record
from .jsonl import load_own
from .streams import CHUNK
from .tables import FORMULA

_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
_NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?", re.ASCII)
_LINE_BREAK = re.compile("\r\n|[\n\r\x0b\x0c\x85\u2028\u2029]")
_as_json = json.JSONEncoder(ensure_ascii=False).encode
_dumps = partial(orjson.dumps, option=_OPTIONS)


class Sink(Protocol):
    def __call__(self, data: bytes, /) -> None: ...


def to_jsonl(records: Sequence[Record]) -> bytes:
    try:
        # One call for all is quicker, and right unless `},{` also occurs inside a record.
        whole = orjson.dumps(records, option=orjson.OPT_SERIALIZE_NUMPY)
        lines = whole.replace(b"},{", b"}\n{")
        if lines.count(b"\n") == len(records) - 1:
            return lines[1:-1] + b"\n"
        return b"".join(map(_dumps, records))
    except orjson.JSONEncodeError:  # An integer of more than 64 bits.
        slow = (json.dumps(each, ensure_ascii=False, separators=(",", ":")) for each in records)
        return "".join(line + "\n" for line in slow).encode(errors="replace")


def encode(records: Sequence[Record], to: str) -> bytes:
    """What `open_sink` takes for these records."""
    if to != "text":
        return to_jsonl(records)
    return "".join(_LINE_BREAK.sub(" ", each.get("text", "")) + "\n" for each in records).encode()


@contextmanager
def open_sink(stream: BinaryIO, to: str) -> Iterator[Sink]:
    """A table's header needs every record's fields, so tables wait on disk until the end."""
    if to not in ("csv", "tsv"):

        def pass_on(data: bytes) -> None:
            stream.write(data)
            stream.flush()

        yield pass_on
        return
    with tempfile.TemporaryFile() as spool:
        columns: dict[str, Any] = {}

        def hold(data: bytes) -> None:
            spool.write(data)
            for record in map(orjson.loads, data.splitlines()):
                columns.update(record)

        yield hold
        spool.seek(0)
        blocks = iter(lambda: b"".join(spool.readlines(CHUNK)), b"")
        records = chain.from_iterable(map(load_own, blocks))
        write_table(stream, list(columns), records, "\t" if to == "tsv" else ",")


def write_table(
    stream: BinaryIO, columns: Sequence[str], records: Iterable[Record], separator: str
) -> None:
    if not columns:
        return
    # Without the byte-order mark, Excel reads Arabic in the system's code page.
    stream.write("\ufeff".encode())
    text = io.TextIOWrapper(stream, encoding="utf-8", newline="")
    try:
        writer = csv.writer(text, delimiter=separator)
        writer.writerow(map(_cell, columns))
        writer.writerows(map(_cell, map(record.get, columns)) for record in records)
    finally:
        text.detach()


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return "'" + value if FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
    return "" if value is None else str(value) if type(value) in (int, float) else _as_json(value)
