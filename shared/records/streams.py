"""From a path or standard input to UTF-8 bytes, cut at line ends."""

import codecs
import select
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from ..errors import DataError
from .blocks import NOT_UTF8

CHUNK = 1 << 18
HEAD = 1 << 16
RECORD_LIMIT = 16 << 20
TOO_LONG = f"longer than the limit of {RECORD_LIMIT >> 20} MB a record"
FAILURE_MARK = b'{"ad-error":'
"""Starts the line with which a failed command ends its piped output."""

_HEAD_SECONDS = 0.25
# UTF-32 first: its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}


def display_name(path: str) -> str:
    return "stdin" if path == "-" else path


@contextmanager
def open_bytes(path: str) -> Iterator[tuple[bytes, Iterator[bytes]]]:
    """The decompressed start of the input, enough to tell its format, and the rest in chunks."""
    from .unpacking import unpacked

    if Path(path).is_dir():
        raise DataError(f"{path}: is a folder; name its files, such as {Path(path, '*.csv')}")
    with open(0 if path == "-" else path, "rb", closefd=path != "-") as raw:
        chunks = unpacked(raw, CHUNK, display_name(path))
        head = next(chunks, b"")
        deadline = time.monotonic() + _HEAD_SECONDS
        while 0 < len(head) < HEAD:
            wait = deadline - time.monotonic()
            late = wait <= 0 or not select.select([raw], [], [], wait)[0]
            if (late and b"\n" in head) or not (more := next(chunks, b"")):
                break
            head += more
        yield head, chunks


def as_utf8(head: bytes, rest: Iterator[bytes], encoding: str | None, name: str) -> Iterator[bytes]:
    """Chunks in UTF-8 without a byte-order mark. The first one holds all of `head`."""
    marked = next((e for mark, e in _BYTE_ORDER_MARKS.items() if head.startswith(mark)), None)
    encoding = codecs.lookup(marked or encoding or "utf-8").name
    if encoding == "utf-8":
        # Unmarked UTF-16 Arabic is valid UTF-8, made of these two control characters.
        if 8 * (head.count(0) + head.count(6)) > len(head) + 16:
            raise DataError(f"{name}: not text, or UTF-16 with no mark: try --encoding utf-16-le")
        yield from chain([head.removeprefix(codecs.BOM_UTF8)], rest)
        return
    try:
        for text in codecs.iterdecode(chain([head], rest), encoding):
            yield text.encode()
    except UnicodeError as error:
        raise DataError(f"{name}: not valid {encoding}: {error}") from error


def unify_line_ends(data: bytes, head: bytes) -> bytes:
    """A lone carriage return ends a line only in a file that has no line feeds."""
    if b"\r" not in data:
        return data
    data = data.replace(b"\r\n", b"\n")
    # Python's csv module on Windows often doubles the carriage return.
    return data.replace(b"\r\n" if b"\n" in head else b"\r", b"\n") if b"\r" in data else data


def line_blocks(chunks: Iterable[bytes], name: str) -> Iterator[tuple[int, bytes]]:
    """Runs of whole lines, each with the number of its first line."""
    number, pending, head = 1, b"", b""
    for chunk in chunks:
        head = head or chunk
        if b"\r" not in head:
            head = b"\n"
        end = chunk.rfind(b"\n" if b"\n" in head else b"\r") + 1
        if not end:
            pending += chunk
            if len(pending) > RECORD_LIMIT:
                raise DataError(f"{name}:{number}: {TOO_LONG}")
            continue
        block, pending = unify_line_ends(pending + chunk[:end], head), chunk[end:]
        refuse_failure(block)
        yield number, block
        number += block.count(b"\n")
    if pending:
        refuse_failure(pending)
        yield number, pending.removesuffix(b"\r") + b"\n"


def refuse_failure(block: bytes) -> None:
    start = block.find(FAILURE_MARK)
    if start == 0 or (start > 0 and (start := block.find(b"\n" + FAILURE_MARK) + 1)):
        line = block[start + len(FAILURE_MARK) :].split(b"\n", 1)[0]
        cause = line.decode(errors="replace").strip('"}').replace('\\"', '"')
        raise DataError(f"an earlier command failed: {cause}")


def read_lines(path: str, encoding: str | None = None) -> Iterator[str]:
    """Every line of a side file, such as a word list, blank ones included."""
    name = display_name(path)
    with open_bytes(path) as (head, rest):
        for number, block in line_blocks(as_utf8(head, rest, encoding, name), name):
            try:
                yield from block[:-1].decode().split("\n")
            except UnicodeDecodeError as error:
                line = number + block.count(b"\n", 0, error.start)
                raise DataError(f"{name}:{line}: {NOT_UTF8}") from error
