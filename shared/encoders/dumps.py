"""Dumps: a plain .npy of (rows, layers, width), and FILE.json beside it saying how it was made."""

import base64
import hashlib
import os
import shutil
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import orjson
from numpy.lib import format as npy
from numpy.typing import NDArray

from ..errors import DataError
from ..records import Record
from ..records.atomic import atomic_path
from ..records.shards import Shard

FORMAT_VERSION = 1
_BATCHES_IN_FLIGHT = 2


@dataclass(frozen=True)
class Provenance:
    """What made the vectors. Rows can be compared only where all of it is the same."""

    model: str
    revision: str
    layers: tuple[int, ...]
    pooling: str
    precision: str

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype("<f4" if self.precision == "fp32" else "<f2")


def sidecar(path: str | Path) -> Path:
    return Path(f"{path}.json")


class DumpWriter:
    """Stamps and keys come from the text, so the same run gives the same references.

    The stamp covers the settings and the first text, as it must be known before the rest is
    read; each row's key, a checksum of its text, covers what follows.
    """

    def __init__(self, file: BinaryIO, name: str, provenance: Provenance, width: int) -> None:
        self._file, self._name, self._provenance = file, name, provenance
        self._shape = (len(provenance.layers), width)
        self._keys = bytearray()
        self._stamp = ""
        self.thread = ThreadPoolExecutor(1)
        self._appending: list[Future[None]] = []
        self.write_header()

    @property
    def rows(self) -> int:
        return len(self._keys) // 4

    def write_header(self) -> None:
        """numpy pads the header so that the first dimension can grow in place."""
        for each in self._appending:
            each.result()
        self._file.seek(0)
        shape = (self.rows, *self._shape)
        header = {"descr": self._provenance.dtype.str, "fortran_order": False, "shape": shape}
        npy.write_array_header_1_0(self._file, header)

    def append(self, vectors: Callable[[], NDArray[Any]]) -> None:
        """Wait for these and write them in a thread, while the caller goes on to the next."""
        if len(self._appending) == _BATCHES_IN_FLIGHT:
            self._appending.pop(0).result()
        self._appending.append(self.thread.submit(self._write, vectors))

    def _write(self, vectors: Callable[[], NDArray[Any]]) -> None:
        start = self._file.tell()
        self._file.write(np.ascontiguousarray(vectors(), self._provenance.dtype).data)
        if hasattr(os, "posix_fadvise"):  # It starts the disk now, and not at the final sync.
            os.posix_fadvise(self._file.fileno(), start, 0, os.POSIX_FADV_DONTNEED)

    def reference(self, text: Sequence[str], per_word: bool) -> Record:
        """Claim the next row for `text`, or the next for each of its words."""
        data = orjson.dumps(text)
        if not self._stamp:
            self._stamp = hashlib.sha256(orjson.dumps(self._provenance) + data).hexdigest()[:12]
        start, key = self.rows, zlib.crc32(data)
        self._keys += key.to_bytes(4, "little") * (len(text) if per_word else 1)
        place = {"rows": [start, self.rows]} if per_word else {"row": start}
        return {"file": self._name, **place, "stamp": self._stamp, "key": key}

    def description(self, shard: Shard | None) -> bytes:
        about = {"format_version": FORMAT_VERSION, "stamp": self._stamp, **asdict(self._provenance)}
        about |= {"shard": str(shard)} if shard else {}
        about |= {"shape": (self.rows, *self._shape), "keys": base64.b64encode(self._keys).decode()}
        return orjson.dumps(about, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


@dataclass(frozen=True)
class Destination:
    path: str | Path
    rows: int | None = None
    """How many it will have, where that is known."""
    shard: Shard | None = None

    def require_room(self, row_bytes: int) -> None:
        folder = Path(self.path).resolve().parent
        needed, free = (self.rows or 0) * row_bytes, shutil.disk_usage(folder).free
        if needed > free:
            raise DataError(
                f"{self.path}: {self.rows:,} rows need {needed / 1e9:.2f} GB, and {folder} has "
                f"{free / 1e9:.2f} GB free; use another disk, fewer layers or fewer records"
            )

    def refuse_other_shard(self) -> None:
        if self.shard and sidecar(self.path).exists():
            other = orjson.loads(sidecar(self.path).read_bytes()).get("shard", "")
            if other.endswith(f"/{self.shard.count}") and other != str(self.shard):
                raise DataError(f"{self.path}: holds shard {other}; give each shard its own --npy")


@contextmanager
def write_dump(to: Destination, provenance: Provenance, width: int) -> Iterator[DumpWriter]:
    path = Path(to.path)
    with atomic_path(sidecar(path)) as about, atomic_path(path) as array, array.open("wb") as file:
        to.require_room(len(provenance.layers) * width * provenance.dtype.itemsize)
        to.refuse_other_shard()
        writer = DumpWriter(file, str(path.absolute()), provenance, width)
        with writer.thread:
            yield writer
        writer.write_header()
        file.flush()
        about.write_bytes(writer.description(to.shard))
        to.refuse_other_shard()
        sidecar(path).unlink(missing_ok=True)  # The old one must never describe the new array.


@dataclass(frozen=True)
class Dump:
    array: NDArray[Any]
    """Memory-mapped, (rows, layers, width)."""
    provenance: Provenance | None
    """None for a bare .npy."""
    stamp: str
    keys: NDArray[np.uint32]


def open_dump(path: str | Path) -> Dump:
    """One of ours, or any .npy of (rows, width) or (rows, layers, width)."""
    try:
        array: NDArray[Any] = npy.open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise DataError(f"{path}: not a whole .npy file of numbers: {error}") from error
    if array.ndim not in (2, 3) or array.dtype.kind not in "fiu":
        raise DataError(f"{path}: expected numbers of shape (rows, layers, width): {array.shape}")
    array = array if array.ndim == 3 else array[:, None]
    if not sidecar(path).exists():
        return Dump(array, None, "", np.zeros(0, np.uint32))
    try:
        about = orjson.loads(sidecar(path).read_bytes())
        if about["format_version"] > FORMAT_VERSION:
            raise DataError(f"{path}: saved by a newer release of arabic-dialect-tools; upgrade")
        if tuple(about["shape"]) != array.shape:
            raise DataError(f"{path}: is not the array that {sidecar(path).name} describes")
        about["layers"] = tuple(about["layers"])
        provenance = Provenance(*(about[field.name] for field in fields(Provenance)))
        keys = np.frombuffer(base64.b64decode(about["keys"]), "<u4")
        return Dump(array, provenance, about["stamp"], keys)
    except (ValueError, KeyError, TypeError) as error:
        raise DataError(f"{sidecar(path)}: damaged, or not a dump's description") from error
