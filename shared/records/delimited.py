"""From CSV or TSV text to rows of cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..errors import DataError
from .blocks import Bad
from .streams import HEAD, RECORD_LIMIT, TOO_LONG
from .words import Rows

csv.field_size_limit(RECORD_LIMIT)

_LINES_IN_A_CELL = 200
_NEEDS_QUOTES = re.compile('[",;\t\n\r]')


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool
    """Quotes follow CSV's rules. Otherwise they may be plain text, as in shared-task files."""
    width: int = 0
    padded: bool = False
    """A space follows each separator."""


def whole_rows(
    blocks: Iterable[tuple[int, bytes]], dialect: Dialect, name: str
) -> Iterator[tuple[int, bytes]]:
    """Merge blocks of lines, so that none ends inside a quoted cell."""
    opens = re.escape(dialect.separator + " " * dialect.padded).encode()
    closed = re.compile(rb'(?:[^"]++|(?<=[^%b\n])"|"(?:[^"]++|"")*+")*+' % opens)
    first, pending, checked = 0, b"", 0
    for number, block in blocks:
        first, pending = first if pending else number, pending + block
        match = closed.match(pending, checked)
        checked = match.end() if match else checked
        unclosed = len(pending) - checked
        if unclosed > RECORD_LIMIT:
            line = first + pending.count(b"\n", 0, checked)
            raise DataError(f"{name}:{line}: a quote is never closed, or a cell is {TOO_LONG}")
        if not unclosed or (unclosed > HEAD and not dialect.quoted):
            yield first, pending
            pending, checked = b"", 0
    if pending:
        yield first, pending


def split_rows(text: str, first: int, dialect: Dialect) -> tuple[Rows, list[Bad]]:
    if '"' not in text and not dialect.padded:
        lines = text.split("\n")[:-1]
        return [(n, line.split(dialect.separator)) for n, line in enumerate(lines, first)], []
    if dialect.quoted:
        return _split_quoted(text, first, dialect)
    return _split_loosely(text.split("\n")[:-1], first, dialect), []


def _split_quoted(text: str, first: int, dialect: Dialect) -> tuple[Rows, list[Bad]]:
    lines = io.StringIO(text, newline="\n").readlines()
    rows: Rows = []
    bad, done = [], 0
    while done < len(lines):
        start = done
        reader = csv.reader(
            map(lines.__getitem__, range(start, len(lines))),
            delimiter=dialect.separator,
            skipinitialspace=dialect.padded,
            strict=True,
        )
        try:
            for cells in reader:
                rows.append((first + done, cells))
                done = start + reader.line_num
        except csv.Error as error:
            cause = f"broken quoting ({str(error).split(' - ')[0]})"
            bad.append(Bad(first + done, cause, lines[done].rstrip("\n")))
            done += 1
    return rows, bad


def _split_loosely(lines: list[str], first: int, dialect: Dialect) -> Rows:
    """Take quotes as quoting only where a CSV writer would have had to put them."""
    rows, done = [], 0
    while done < len(lines):
        cells, used = lines[done].split(dialect.separator), 1
        if '"' in lines[done] and any(cell.startswith('"') for cell in cells):
            cells, used = _unquote(lines[done : done + _LINES_IN_A_CELL], dialect) or (cells, 1)
        rows.append((first + done, cells))
        done += used
    return rows


def _unquote(lines: list[str], dialect: Dialect) -> tuple[list[str], int] | None:
    reader = csv.reader((line + "\n" for line in lines), delimiter=dialect.separator, strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        return None
    raw = [line.split(dialect.separator) for line in lines[: reader.line_num]]
    if len(cells) != dialect.width and dialect.width:
        return None
    if len(raw) > 1 and dialect.width > 1 and all(len(row) == dialect.width for row in raw):
        return None  # Two stray quotes, not one cell: each line is a whole row.
    if len(raw) == 1 and len(raw[0]) == len(cells):
        pairs = zip(cells, raw[0], strict=True)
        cells = [cell if _NEEDS_QUOTES.search(cell) or not cell else old for cell, old in pairs]
    return cells, len(raw)
