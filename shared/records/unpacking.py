"""A file's bytes, unpacked if it is compressed: all of them, or an error."""

import bz2
import io
import lzma
from collections.abc import Callable, Iterator
from functools import partial

from xopen import xopen

from ..errors import DataError

_PZSTD = b"P*M\x18"  # A frame to be skipped, which xopen does not know as zstd's.

Unpacker = bz2.BZ2Decompressor | lzma.LZMADecompressor
# Python's own files of these kinds end silently at a stream that starts with damage or padding,
# and pbzip2 writes a stream for each megabyte.
_UNPACKERS: dict[type, Callable[[], Unpacker]] = {
    bz2.BZ2File: bz2.BZ2Decompressor,
    lzma.LZMAFile: lzma.LZMADecompressor,
}


def unpacked(raw: io.BufferedReader, size: int, name: str) -> Iterator[bytes]:
    stream = xopen(raw, "rb", threads=0, format="zst" if raw.peek().startswith(_PZSTD) else None)
    new = _UNPACKERS.get(type(stream))
    # read1 returns what has arrived, so input that trickles is passed on at once.
    chunks = iter(partial(raw.read1 if new or stream is raw else stream.read, size), b"")
    try:
        yield from filter(None, _every_stream(chunks, new, size)) if new else chunks
    except Exception as error:  # Each decompressor has an error class of its own.
        raise DataError(f"{name}: damaged or cut short: {error}") from error


def _every_stream(
    chunks: Iterator[bytes], new: Callable[[], Unpacker], size: int
) -> Iterator[bytes]:
    data = b""
    while data or (data := next(chunks, b"")):
        if not (data := data.lstrip(b"\0")):
            continue
        unpacker = new()
        yield unpacker.decompress(data, size)
        while not unpacker.eof:
            data = next(chunks, b"") if unpacker.needs_input else b""
            if unpacker.needs_input and not data:
                raise EOFError("it ends inside a stream")
            yield unpacker.decompress(data, size)
        data = unpacker.unused_data
