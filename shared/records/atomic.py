"""Files that appear whole or not at all."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..errors import DataError
from .formats import COMPRESSED

_STANDARD_OUTPUT = ("-", "/dev/stdout")


def is_file_output(path: str | None) -> bool:
    """Not standard output, a device or a named pipe."""
    if path is None or path in _STANDARD_OUTPUT:
        return False
    return Path(path).is_file() or not Path(path).exists()


def file_version(path: Path) -> str:
    """Changes when the file does. Empty for one that is missing."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{path.absolute()}|{status.st_size}|{status.st_mtime_ns}"


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """An empty file to fill, with the same extension, which takes the name `path` on success."""
    target = Path(path)
    if target.exists() and not stat.S_ISREG(target.stat().st_mode):
        if target.is_dir():
            raise DataError(f"{path}: is a folder")
        yield target  # A device or a named pipe cannot be replaced.
        return
    target = target.resolve()
    temporary = target.with_name(f".{target.name[:100]}.{os.getpid()}.tmp{target.suffix}")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(13, "Permission denied")
        temporary.write_bytes(b"")
    except OSError as error:
        raise DataError(f"{path}: cannot write: {error.strerror}") from error
    try:
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("rb") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def open_output(path: str | Path | None) -> Iterator[BinaryIO]:
    """Standard output, or a file written atomically and compressed as its extension says."""
    if path is None or str(path) in _STANDARD_OUTPUT:
        with open(1, "wb", closefd=False) as stream:
            yield stream
        return
    with atomic_path(path) as temporary:
        if temporary.suffix in COMPRESSED:
            from xopen import xopen

            with temporary.open("wb") as raw, xopen(raw, "wb", threads=0) as packed:
                yield packed
        else:
            with temporary.open("wb") as stream:
                yield stream
