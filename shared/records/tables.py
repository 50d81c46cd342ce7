"""From rows under a header to records: CSV, TSV and the sheets of a workbook."""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import orjson

from ..errors import DataError
from . import Record
from .blocks import Bad, BadRecordError, Block, Parsed, Reading, check_decoded, decode
from .columns import complete, field_names, named
from .delimited import Dialect, split_rows, whole_rows
from .headers import Header, filled, find_header
from .streams import line_blocks
from .words import Rows, is_word_table, read_word_table

FORMULA = re.compile(r"'*[=+\-@\t\r]")
"""A cell that a spreadsheet would run. We write it behind an apostrophe, and take that off."""
_GUARD = re.compile(r"'[=+\-@\t\r]")
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_NUMPY_LIST = re.compile(rf"\[(?:(?:{_QUOTED})\s*+)++\]")
_STRUCTURED = {"tokens", "tags", "pred_tags", "refs", "embedding", "dialect_top"}


def read_delimited(
    chunks: Iterable[bytes], head: str, dialect: Dialect, name: str, reading: Reading
) -> Iterator[Block]:
    rows, bad = split_rows(head, 1, dialect)
    if not filled(rows):
        if bad:
            raise DataError(f"{name}:{bad[0].line}: {bad[0].cause}")
        return
    header = checked_header(rows, name, reading)
    blocks = whole_rows(line_blocks(chunks, name), dialect, name)
    if holds_words(header):
        split = (_split(block, first, dialect, header)[:2] for first, block in blocks)
        yield from read_word_table(split, header.names, name, reading)
    else:
        for first, block in blocks:
            yield partial(_parse, block, first, dialect, header, reading)


def holds_words(header: Header) -> bool:
    return is_word_table(header.names) and named(header.names, "text") in (
        [],
        named(header.names, "sentence"),
    )


def checked_header(rows: Rows, name: str, reading: Reading) -> Header:
    try:
        header = find_header(rows, reading)
        if not holds_words(header):
            field_names(header.names, reading)
    except BadRecordError as error:
        raise DataError(f"{name}: {error}") from None
    return header


def _split(
    block: bytes, first: int, dialect: Dialect, header: Header
) -> tuple[Rows, list[Bad], bool]:
    text, undecoded = decode(block)
    rows, bad = split_rows(text, first, dialect)
    if first <= header.line:
        rows = [row for row in rows if row[0] > header.line]
        bad = [each for each in bad if each.line > header.line]
    if _GUARD.search(text):
        rows = [(line, [_unguard(c) if "'" in c else c for c in cells]) for line, cells in rows]
    return rows, bad, undecoded


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def _parse(block: bytes, first: int, dialect: Dialect, header: Header, reading: Reading) -> Parsed:
    rows, bad, undecoded = _split(block, first, dialect, header)
    parsed = table_records(rows, header, reading, dialect.separator, undecoded)
    parsed.bad = sorted(bad + parsed.bad)
    return parsed


def table_records(
    rows: Rows, header: Header, reading: Reading, separator: str = "\t", undecoded: bool = False
) -> Parsed:
    names = tuple(name or f"column{i + 1}" for i, name in enumerate(header.names))
    fields = field_names(names, reading)
    unnamed = [field for field, name in zip(fields, header.names, strict=True) if not name]
    structured = _STRUCTURED.intersection(fields)
    width, last = len(fields), header.cells[-1:]
    parsed = Parsed()
    for line, cells in rows:
        try:
            # Most rows pass this one test; the others are blank, ragged or a repeated header.
            if undecoded or len(cells) != width or not cells[-1].strip() or cells[-1] in last:
                check_decoded("".join(cells))
                if not "".join(cells).strip() or _repeats(cells, header):
                    continue
                _check_width(cells, header)
            record: Record = dict(zip(fields, cells))  # noqa: B905 (checked; strict is slower)
            for field in unnamed:
                if not record.get(field):
                    record.pop(field, None)
            if structured:
                record.update({field: _structure(record[field]) for field in structured})
                complete(record)
            parsed.records.append(record)
        except BadRecordError as error:
            parsed.bad.append(Bad(line, str(error), separator.join(cells)))
    return parsed


def _repeats(cells: list[str], header: Header) -> bool:
    """Files joined with `cat` repeat their header, byte-order mark and all."""
    return (cells[0].lstrip("\ufeff"), *cells[1:]) == header.cells


def _check_width(cells: list[str], header: Header) -> None:
    width = len(header.names)
    if any(header.names[len(cells) :]) or "".join(cells[width:]).strip():
        raise BadRecordError(f"{len(cells)} cells in a table of {width} columns")


def _structure(cell: str) -> Any:
    """A list or object in a cell, as we or pandas write it."""
    if cell.startswith(("[", "{")):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(cell)
        if _NUMPY_LIST.fullmatch(cell):  # Python would join its strings into one.
            cell = f"[{','.join(re.findall(_QUOTED, cell))}]"
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return orjson.loads(orjson.dumps(ast.literal_eval(cell)))
    return cell or None
