"""Excel workbooks, read as the CSV that Excel would export."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from ..errors import DataError
from .blocks import Bad, Block, Reading
from .columns import field_names, listing
from .headers import filled, named_header
from .tables import checked_header, holds_words, table_records
from .words import read_word_table

SIZE_LIMIT = 512 << 20
CELL_LIMIT = 50_000_000
_BATCH = 1000
_LOST_TEXT = "Excel took the text for a formula, and shows an error; format its column as text"
_COLUMN = re.compile(rb'c r="([A-Z]+)')
_ROW = re.compile(rb'row r="(\d+)')


class _Rounded(str):
    """A whole number with more digits than a spreadsheet keeps."""


class _Failed(str):
    """What Excel shows for a formula that fails, as text that starts with `=` or `-` does."""


def read_workbook(chunks: Iterable[bytes], name: str, reading: Reading) -> Iterator[Block]:
    try:
        sheet = _choose(CalamineWorkbook.from_filelike(_within_limits(chunks, name)), name, reading)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DataError(f"{name}: not a readable Excel workbook: {error}") from error
    rows = _rows(sheet)
    head = list(islice(rows, _BATCH))
    if not filled(head):
        return
    header = checked_header(head, name, reading)
    data = (row for row in chain(head, rows) if row[0] > header.line)
    batches = iter(lambda: list(islice(data, _BATCH)), [])
    if holds_words(header):
        yield from read_word_table(((batch, []) for batch in batches), header.names, name, reading)
        return
    fields = field_names(header.names, reading)
    text = fields.index("text") if "text" in fields else None
    for batch in batches:
        for line, cells in batch:
            if "id" in fields and isinstance(cells[fields.index("id")], _Rounded):
                raise DataError(
                    f"{name}:{line}: the id is stored as a number and has lost its last digits; "
                    "export that column as text, or choose another with --id-field"
                )
        failed = {n for n, row in batch if text is not None and isinstance(row[text], _Failed)}
        sound = [(n, list(map(str, cells))) for n, cells in batch if n not in failed]
        parsed = table_records(sound, header, reading)
        parsed.bad += [Bad(n, _LOST_TEXT, "\t".join(cells)) for n, cells in batch if n in failed]
        yield parsed


def _within_limits(chunks: Iterable[bytes], name: str) -> io.BytesIO:
    too_large = f"{name}: the workbook passes the limit of"
    data = io.BytesIO()
    for chunk in chunks:
        if data.write(chunk) and data.tell() > SIZE_LIMIT:
            raise DataError(f"{too_large} {SIZE_LIMIT >> 20} MB; save it as CSV")
    with zipfile.ZipFile(data) as archive:
        if sum(member.file_size for member in archive.infolist()) > SIZE_LIMIT:
            raise DataError(f"{too_large} {SIZE_LIMIT >> 20} MB unpacked; save it as CSV")
        # A sheet is loaded as one rectangle, so a stray cell far away would take gigabytes.
        for member in archive.namelist():
            if "worksheets/" in member and _area(archive.read(member)) > CELL_LIMIT:
                raise DataError(f"{too_large} {CELL_LIMIT:,} cells a sheet; save it as CSV")
    data.seek(0)
    return data


def _area(xml: bytes) -> int:
    columns = (
        sum(26**place * (letter - 64) for place, letter in enumerate(reversed(letters[:8])))
        for letters in set(_COLUMN.findall(xml))
    )
    return max(columns, default=0) * max((int(n[:12]) for n in _ROW.findall(xml)), default=0)


def _choose(book: CalamineWorkbook, name: str, reading: Reading) -> CalamineSheet:
    names = book.sheet_names
    if reading.sheet is not None:
        if reading.sheet not in names:
            raise DataError(f"{name}: --sheet {reading.sheet}: the sheets are {listing(names)}")
        return book.get_sheet_by_name(reading.sheet, load_merged_cells=False)
    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = [book.get_sheet_by_name(each, load_merged_cells=False) for each in shown or names]
    heads = [(sheet, filled(list(islice(_rows(sheet), _BATCH)))) for sheet in sheets]
    used = [sheet for sheet, head in heads if head]
    with_text = [sheet for sheet, head in heads if named_header(head, reading) is not None]
    candidates = with_text or used or sheets[:1]
    if len(candidates) != 1:
        found = listing(sheet.name for sheet in candidates)
        raise DataError(f"{name}: choose among the sheets {found} with --sheet")
    return candidates[0]


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    rows: Any = sheet.iter_rows(preserve_errors=True) if sheet.height else []
    for line, values in enumerate(rows, 1):
        yield line, [_cell(value) for value in values]


def _cell(value: Any) -> str:
    if isinstance(value, CellError):
        return _Failed(value.value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        return _Rounded(value) if abs(value) >= 1e15 else str(int(value))
    return str(value).replace("\r\n", "\n")
