"""Report rows as JSONL, CSV, or a table for a terminal, Markdown or LaTeX."""

import sys
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, BinaryIO

from .. import __version__
from . import Record
from .writing import to_jsonl, write_table

REPORT_FORMATS = ("jsonl", "table", "csv", "markdown", "latex")
_WIDEST_CAPTION = 100
_LATEX = {
    **{ord(char): f"\\{char}" for char in "&%$#_{}"},
    ord("\\"): r"\textbackslash{}",
    ord("~"): r"\textasciitilde{}",
    ord("^"): r"\textasciicircum{}",
    ord("|"): r"\textbar{}",
    ord("<"): r"\textless{}",
    ord(">"): r"\textgreater{}",
    **{ord(char): f"{{{char}}}" for char in "[*"},  # These would attach to the row above's `\\`.
}
_MARKDOWN = {ord(char): f"\\{char}" for char in "\\|*_`[]<>&~$"}
_ESCAPES = {"latex": _LATEX, "markdown": _MARKDOWN, "table": {}}


def signature(**parts: object) -> str:
    """Everything that a figure depends on, in one comparable string."""
    given = (f"{key}:{value}" for key, value in parts.items() if value is not None)
    return "|".join([*given, f"version:{__version__}"])


def write_report(
    stream: BinaryIO,
    rows: Sequence[Record],
    to: str,
    hide: Sequence[str] = (),
    width: int | None = None,
) -> None:
    """`hide` names the fields that only programs need; tables for people leave them out."""
    if to == "jsonl":
        stream.write(to_jsonl(rows))
    elif to == "csv":
        write_table(stream, _columns(rows), rows, ",")
    else:
        stream.write(render(rows, to, hide, width).encode(errors="replace"))


def render(
    rows: Sequence[Record], to: str, hide: Sequence[str] = (), width: int | None = None
) -> str:
    """A plain table that is wider than `width` goes on in further blocks of columns."""
    shown = [{k: v for k, v in row.items() if k not in {*hide, "signature"}} for row in rows]
    ordinary = set(_columns([row for row in shown if not row.get("summary")]))

    def stands_apart(row: Record) -> bool:
        """A total joins the table unless most of its fields are its own."""
        return bool(row.pop("summary", False)) and 2 * len(row.keys() & ordinary) <= len(row)

    marked = sorted(((stands_apart(row), row) for row in shown), key=lambda pair: pair[0])
    parts = [
        _table([row for _, row in part], to, width or sys.maxsize)
        for _, part in groupby(marked, lambda p: p[0])
    ]
    signatures = dict.fromkeys(_text(row["signature"]) for row in rows if row.get("signature"))
    if to == "table" and signatures:
        parts.append("".join(f"{each}\n" for each in signatures))
    return "\n".join(parts)


def _columns(rows: Sequence[Record]) -> list[str]:
    return list({name: None for row in rows for name in row})


def _table(rows: list[Record], to: str, width: int) -> str:
    columns = [name for name in _columns(rows) if any(row.get(name) is not None for row in rows)]
    caption = ""
    if to == "table" and len(rows) > 2:
        # What every row shares is said once, above.
        same = [c for c in columns if all(row.get(c) == rows[0].get(c) for row in rows)]
        if 0 < len(same) < len(columns):
            facts = [f"{_text(c)}: {shared}" for c in same if (shared := _text(rows[0][c]))]
            lots = _runs(list(map(_width, facts)), min(width, _WIDEST_CAPTION))
            caption = "".join("  ".join(facts[run]) + "\n" for run in lots) + "\n" * bool(facts)
            columns = [name for name in columns if name not in same]
    values = [[row.get(name) for row in rows] for name in columns]
    right = [any(type(value) in (int, float) for value in column) for column in values]
    cells = [
        [text.translate(_ESCAPES[to]) for text in (_text(name), *_texts(column))]
        for name, column in zip(columns, values, strict=True)
    ]
    widths = [max(3, *map(_width, column)) for column in cells]
    lines = [list(map(_pad, line, widths, right)) for line in zip(*cells, strict=True)]
    if to == "markdown":
        lines.insert(1, ["-" * (w - 1) + ":-"[not r] for w, r in zip(widths, right, strict=True)])
        return "".join(f"| {' | '.join(line)} |\n" for line in lines)
    if to == "latex":
        head, *body = (f"{' & '.join(line)} \\\\\n" for line in lines)
        begin = f"\\begin{{tabular}}{{{''.join('lr'[r] for r in right)}}}\n"
        return f"{begin}\\hline\n{head}\\hline\n{''.join(body)}\\hline\n\\end{{tabular}}\n"
    # Each block repeats the first columns, as far as they are needed to tell the rows apart.
    keys = next((n for n in (1, 2, 3) if len({(*x[:n],) for x in lines}) == len(lines)), 1)
    keys *= len(rows) > 1
    runs = list(_runs(widths[keys:], width - sum(widths[:keys]) - 2 * keys)) or [slice(0)]
    blocks = (["  ".join(line[:keys] + line[keys:][run]) for line in lines] for run in runs)
    return caption + "\n".join("".join(f"{line.rstrip()}\n" for line in each) for each in blocks)


def _runs(widths: Sequence[int], room: int) -> Iterator[slice]:
    """As many at a time as fit, with two spaces between them."""
    start = 0
    for stop in range(1, len(widths) + 1):
        if stop == len(widths) or sum(widths[start : stop + 1]) + 2 * (stop - start) > room:
            yield slice(start, stop)
            start = stop


def _texts(column: Sequence[Any]) -> list[str]:
    """With the same number of decimals all the way down."""
    large = any(isinstance(value, float) and abs(value) >= 100 for value in column)
    return [f"{v:.1f}" if large and isinstance(v, float) else _text(v) for v in column]


def _text(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 5e-5 else f"{value:.4f}"
    # Control characters in a label could move the cursor or break a row.
    return "".join(char if char.isprintable() else " " for char in str(value))


def _width(text: str) -> int:
    return sum(not unicodedata.combining(char) for char in text)


def _pad(text: str, width: int, right: bool) -> str:
    fill = " " * (width - _width(text))
    return fill + text if right else text + fill
