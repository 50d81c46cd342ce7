"""Tell a file's format from its name and first lines, and hand it to that format's reader."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import PurePath

from ..errors import DataError
from .blocks import NOT_UTF8, BadRecordError, Block, Reading, check_decoded, decode
from .headers import find_dialect
from .jsonl import read_json, read_jsonl
from .lines import read_text
from .streams import HEAD, as_utf8, display_name, open_bytes, refuse_failure, unify_line_ends
from .tables import read_delimited
from .words import conll_cells, is_comment, looks_tagged, read_conll, read_conllu

COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_SUFFIXES = {
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **dict.fromkeys([".conll", ".bio", ".iob"], "conll"),
    **dict.fromkeys([".conllu", ".conllx"], "conllu"),
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
}
_READERS = {
    "jsonl": read_jsonl,
    "json": read_json,
    "text": read_text,
    "conll": read_conll,
    "conllu": read_conllu,
}
_OBJECT = re.compile(r"""\s*\{\s*(?:["'][^"']*["']\s*:|\}\s*$)""")
_DOCUMENT = re.compile(r'\s*(?:window\.YTD|\[\s*(?:\{\s*["}]|\]\s*$|"[^\n"]*"\s*[,\]])|\{\s+")')
_CONLLU_WORD = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]+){9}")


def suffix(path: str) -> str:
    """The extension that tells the format: `.csv` for `Tweets.CSV.gz`."""
    name = PurePath(path.lower())
    return name.with_suffix("").suffix if name.suffix in COMPRESSED else name.suffix


def read_blocks(path: str, reading: Reading) -> Iterator[Block]:
    name = display_name(path)
    with open_bytes(path) as (start, rest):
        if reading.format == "xlsx" or start.startswith(b"PK\x03\x04"):
            from .workbook import read_workbook

            yield from read_workbook(chain([start], rest), name, reading)
            return
        if start.startswith(b"\xd0\xcf\x11\xe0"):
            raise DataError(f"{name}: an old or encrypted Office file; save it as .xlsx or CSV")
        chunks = as_utf8(start, rest, reading.encoding, name)
        first = next(chunks, b"")
        while not first.strip() and (more := next(chunks, None)) is not None:
            first += more
        head = _head(first, len(start) < HEAD, name, reading)
        chunks = chain([first], chunks)
        format = reading.format or _guess(head, _SUFFIXES.get(suffix(path)), reading)
        if format in (None, "csv", "tsv") and (dialect := find_dialect(head, format, reading)):
            yield from read_delimited(chunks, head, dialect, name, reading)
        elif format in (None, "text") and reading.field not in (None, "text", "1") and head.strip():
            raise DataError(f"{name}: --field {reading.field}: plain lines have no such column")
        else:
            yield from _READERS[format or "text"](chunks, name, reading)


def _head(first: bytes, short: bool, name: str, reading: Reading) -> str:
    """The whole lines at the start, as text."""
    data = unify_line_ends(first, first)
    if not short or b"\n" not in data:
        data = data[: data.rfind(b"\n", 0, HEAD) + 1 or data.find(b"\n") + 1 or HEAD]
    refuse_failure(data)
    text, undecoded = decode(data)
    lines = text.removesuffix("\n").split("\n")
    # The last line may stop inside a character; its reader checks it.
    for number, line in enumerate(lines[:-1] if undecoded and not reading.skip_bad else [], 1):
        try:
            check_decoded(line)
        except BadRecordError:
            raise DataError(f"{name}:{number}: {NOT_UTF8}") from None
    return "\n".join(lines) + "\n"


def _guess(head: str, by_name: str | None, reading: Reading) -> str | None:
    """None leaves a table or plain text."""
    every = head.split("\n")[:300]
    lines = [line for line in every if line.strip()]
    if not lines:
        return "text"
    objects = sum(bool(_OBJECT.match(line)) for line in lines)
    spans_lines = by_name == "json" and not lines[0].rstrip().endswith("}")
    if _OBJECT.match(lines[0]) and not spans_lines:
        return "jsonl"
    if _DOCUMENT.match(head):
        return "json"
    if by_name not in (None, "csv", "tsv"):
        return by_name
    if 2 * objects >= len(lines):
        return "jsonl"
    rows = [line for line in lines if not is_comment(line)]
    if rows and rows[0].startswith("1") and all(map(_CONLLU_WORD.match, rows[:50])):
        return "conllu"
    cells = [conll_cells(line) for line in every[:-1] if not is_comment(line)]
    return "conll" if looks_tagged(cells) else by_name
