"""Report rows as JSONL, CSV, or a table for a terminal, Markdown or LaTeX."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import Any, BinaryIO

from .. import __version__
from . import Record
from .writing import to_jsonl, write_table

REPORT_FORMATS = ("jsonl", "table", "csv", "markdown", "latex")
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
    stream: BinaryIO, rows: Sequence[Record], to: str, hide: Sequence[str] = ()
) -> None:
    """`hide` names the fields that only programs need; tables for people leave them out."""
    if to == "jsonl":
        stream.write(to_jsonl(rows))
    elif to == "csv":
        write_table(stream, _columns(rows), rows, ",")
    else:
        stream.write(render(rows, to, hide).encode(errors="replace"))


def render(rows: Sequence[Record], to: str, hide: Sequence[str] = ()) -> str:
    shown = [{k: v for k, v in row.items() if k not in {*hide, "signature"}} for row in rows]
    ordinary = set(_columns([row for row in shown if not row.get("summary")]))

    def stands_apart(row: Record) -> bool:
        """A total joins the table unless most of its fields are its own."""
        return bool(row.pop("summary", False)) and 2 * len(row.keys() & ordinary) <= len(row)

    marked = sorted(((stands_apart(row), row) for row in shown), key=lambda pair: pair[0])
    parts = [_table([row for _, row in part], to) for _, part in groupby(marked, lambda p: p[0])]
    signatures = dict.fromkeys(_text(row["signature"]) for row in rows if row.get("signature"))
    if to == "table" and signatures:
        parts.append("".join(f"{each}\n" for each in signatures))
    return "\n".join(parts)


def _columns(rows: Sequence[Record]) -> list[str]:
    return list({name: None for row in rows for name in row})


def _table(rows: list[Record], to: str) -> str:
    columns = [name for name in _columns(rows) if any(row.get(name) is not None for row in rows)]
    caption = ""
    if to == "table" and len(rows) > 2:
        # What every row shares is said once, above.
        same = [c for c in columns if all(row.get(c) == rows[0].get(c) for row in rows)]
        if 0 < len(same) < len(columns):
            caption = ", ".join(f"{_text(c)} {_text(rows[0][c]) or 'no'}" for c in same) + "\n\n"
            columns = [name for name in columns if name not in same]
    right = [any(type(row.get(name)) in (int, float) for row in rows) for name in columns]
    grid: list[list[Any]] = [columns, *([row.get(name) for name in columns] for row in rows)]
    cells = [[_text(value).translate(_ESCAPES[to]) for value in line] for line in grid]
    widths = [max(3, *map(_width, column)) for column in zip(*cells, strict=True)]
    lines = [list(map(_pad, line, widths, right)) for line in cells]
    if to == "markdown":
        lines.insert(1, ["-" * (w - 1) + ":-"[not r] for w, r in zip(widths, right, strict=True)])
        return "".join(f"| {' | '.join(line)} |\n" for line in lines)
    if to == "latex":
        head, *body = (f"{' & '.join(line)} \\\\\n" for line in lines)
        begin = f"\\begin{{tabular}}{{{''.join('lr'[r] for r in right)}}}\n"
        return f"{begin}\\hline\n{head}\\hline\n{''.join(body)}\\hline\n\\end{{tabular}}\n"
    return caption + "".join("  ".join(line).rstrip() + "\n" for line in lines)


def _text(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, float):
        small = 0 < abs(value) < 5e-5
        return f"{value:.1e}" if small else f"{value:.1f}" if abs(value) >= 100 else f"{value:.4f}"
    # Control characters in a label could move the cursor or break a row.
    return "".join(char if char.isprintable() else " " for char in str(value))


def _width(text: str) -> int:
    return sum(not unicodedata.combining(char) for char in text)


def _pad(text: str, width: int, right: bool) -> str:
    fill = " " * (width - _width(text))
    return fill + text if right else text + fill
