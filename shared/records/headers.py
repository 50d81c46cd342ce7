"""Find a table's separator and header from its first rows."""

import re
from dataclasses import dataclass, replace

from .blocks import BadRecordError, Reading
from .columns import listing, named, position
from .delimited import Dialect, split_rows
from .words import Rows, is_word_table, looks_tagged

_TITLE_ROWS = 30
_ARABIC = re.compile("[\u0621-\u064a\ufb50-\ufefc]")


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    line: int
    """Data starts after this line; 0 where the names are ours."""
    cells: tuple[str, ...] = ()


def filled(rows: Rows) -> Rows:
    return [(line, cells) for line, cells in rows if "".join(cells).strip()]


def named_header(rows: Rows, reading: Reading) -> int | None:
    """The index of the row that names a text or word column, under any title rows."""
    width = _usual_width(rows)
    for i, (_, cells) in enumerate(rows[:_TITLE_ROWS]):
        if any(len(cell) > 200 for cell in cells):
            return None
        given = reading.field and not reading.field.isdecimal()
        asked = given and position(cells, reading.field or "") is not None
        # A title that happens to be called "Tweets" leaves the rest of its row empty.
        is_title = _count(cells) == 1 < width and any(_count(c) > 1 for _, c in rows[i + 1 :])
        if (asked or named(cells, "text") or is_word_table(cells)) and not is_title:
            titles_only = all(_count(above) < max(_count(cells), 3) for _, above in rows[:i])
            return i if titles_only else None
    return None


def _count(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _usual_width(rows: Rows) -> int:
    widths = sorted(len(cells) for _, cells in rows)
    return widths[len(widths) // 2] if widths else 0


def _agreement(rows: Rows) -> float:
    return sum(len(cells) == len(rows[0][1]) for _, cells in rows) / len(rows)


def find_dialect(head: str, format: str | None, reading: Reading) -> Dialect | None:
    """The separator that makes `head` a table; None where no format is given and none does."""
    best, best_evidence = None, (0, 0.0, 0)
    for separator in "\t,;|":
        dialect = Dialect(separator, quoted=separator != "\t")
        if re.search(f'{re.escape(separator)} "', head):
            dialect = replace(dialect, padded=dialect.quoted)
        rows = filled(split_rows(head, 1, dialect)[0])
        start = named_header(rows, reading)
        table = rows[start or 0 :]
        if not table or len(table[0][1]) < 2:
            continue
        number, cells = table[0]
        line = head.split("\n", number)[number - 1]
        spaced = all(part.startswith(" ") for part in line.split(separator)[1:])
        agreement = _agreement(table)
        if start is not None:
            is_table = start == 0 or (agreement > 0.8 and len(table) > 1)
        else:  # Prose has a space after its commas, and seldom as many on every line.
            is_table = agreement > 0.9 and len(table) > 1 and not spaced
        evidence = (is_table + (is_table and start is not None), agreement, len(cells))
        if (is_table or format) and evidence > best_evidence:
            quoted = dialect.quoted or (start is not None and '"' in line)
            best = Dialect(separator, quoted, len(cells), padded=spaced and dialect.quoted)
            best_evidence = evidence
    if best and best_evidence[0]:
        return best
    single = Dialect("\t", quoted=head.startswith('"') and format != "tsv", width=1)
    rows = filled(split_rows(head, 1, single)[0])
    if rows and len(rows[0][1]) == 1 and named_header(rows[:1], reading) == 0:
        return single
    return best or (single if format else None)


def find_header(rows: Rows, reading: Reading) -> Header:
    if len(filled(rows)[0][1]) == 2 and looks_tagged([cells for _, cells in rows]):
        return Header(("word", "tag"), 0)
    rows = filled(rows)
    start = named_header(rows, reading)
    if start is None:
        if names := _headerless(rows, reading):
            return Header(names, 0)
        fullest = max(_count(cells) for _, cells in rows[:_TITLE_ROWS])
        start = next(i for i, (_, cells) in enumerate(rows) if 2 * _count(cells) > fullest)
    line, cells = rows[start]
    names = tuple(cell.strip() for cell in cells)
    index = [row[0] for _, row in rows[start + 1 :]]
    # The unnamed first column that pandas writes, as in AOC.
    if not names[0] and not named(names, "id") and all(map(str.isdecimal, index)):
        names = ("id", *names[1:])
    return Header(names, line, tuple(cells))


def _headerless(rows: Rows, reading: Reading) -> tuple[str, ...] | None:
    width = len(rows[0][1])
    if reading.field and reading.field.isdecimal():
        return tuple(f"column{i + 1}" for i in range(width))
    if reading.field or width > 2 or not _ARABIC.search("".join(rows[0][1])):
        return None
    columns = list(zip(*(cells for _, cells in rows if len(cells) == width), strict=True))
    roles = tuple(map(_role, columns))
    if roles.count("text") == 1 and None not in roles:
        return tuple(role for role in roles if role)
    if reading.need_text:
        raise BadRecordError(
            f"cannot tell the text column in {listing(rows[0][1])}; name it with --field NAME, "
            "or with --field NUMBER if there is no header (--format text reads whole lines)"
        )
    return None


def _role(cells: tuple[str, ...]) -> str | None:
    """What a column holds, provided that its first cell is of a kind with the others."""
    cells = tuple(cell.strip() for cell in cells)
    spaced = sum(" " in cell for cell in cells)
    distinct = len(set(cells))
    if 2 * spaced > len(cells) and 2 * distinct > len(cells):
        return "text" if len(cells[0].split()) > 1 and _ARABIC.search("".join(cells)) else None
    if not spaced and distinct == len(cells) and all(re.search(r"\d", cell) for cell in cells):
        return "id"
    few = len(cells) < 20 and all(cell.isascii() for cell in cells)
    recurs = cells[0] in cells[1:] and 2 * distinct <= len(cells)
    return "label" if recurs or (few and not spaced) else None
