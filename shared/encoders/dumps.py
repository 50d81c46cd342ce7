"""Dumps: a plain .npy of (rows, layers, width), and FILE.json beside it saying how it was made."""

import base64
import hashlib
import zlib
from collections.abc import Iterator, Sequence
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

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Provenance:
    """What made the vectors. Rows can be compared only where all of it is the same."""

    model: str
    revision: str
    layers: tuple[int, ...]
    pooling: str
    precision: str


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
        self._dtype = np.dtype("<f4" if provenance.precision == "fp32" else "<f2")
        self._keys = bytearray()
        self._stamp = ""
        self.write_header()

    @property
    def rows(self) -> int:
        return len(self._keys) // 4

    def write_header(self) -> None:
        """numpy pads the header so that the first dimension can grow in place."""
        self._file.seek(0)
        shape = (self.rows, *self._shape)
        header = {"descr": self._dtype.str, "fortran_order": False, "shape": shape}
        npy.write_array_header_1_0(self._file, header)

    def append(self, vectors: NDArray[np.float32]) -> None:
        self._file.write(vectors.astype(self._dtype, copy=False).data)

    def reference(self, text: object, words: int | None) -> Record:
        """Claim the next row for `text`, or the next `words` rows."""
        data = orjson.dumps(text)
        if not self._stamp:
            self._stamp = hashlib.sha256(orjson.dumps(self._provenance) + data).hexdigest()[:12]
        start, key = self.rows, zlib.crc32(data)
        self._keys += key.to_bytes(4, "little") * (words or 1)
        place = {"row": start} if words is None else {"rows": [start, self.rows]}
        return {"file": self._name, **place, "stamp": self._stamp, "key": key}

    def description(self) -> bytes:
        about = {"format_version": FORMAT_VERSION, "stamp": self._stamp, **asdict(self._provenance)}
        about |= {"shape": (self.rows, *self._shape), "keys": base64.b64encode(self._keys).decode()}
        return orjson.dumps(about, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


@contextmanager
def write_dump(path: str | Path, provenance: Provenance, width: int) -> Iterator[DumpWriter]:
    with atomic_path(sidecar(path)) as about, atomic_path(path) as array, array.open("wb") as file:
        writer = DumpWriter(file, str(Path(path).absolute()), provenance, width)
        yield writer
        writer.write_header()
        file.flush()
        about.write_bytes(writer.description())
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


@dataclass(frozen=True)
class Vectors:
    """The rows that some records point to, in their order, read from disk only on demand."""

    provenance: Provenance
    counts: NDArray[np.int64]
    """Rows for each record: 1, or its words."""
    _arrays: list[NDArray[Any]]
    _files: NDArray[np.int64]
    _rows: NDArray[np.int64]

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self._rows), self._arrays[0].shape[1], self._arrays[0].shape[2]

    def take(self, rows: NDArray[np.int64], layers: slice = slice(None)) -> NDArray[np.float32]:
        """(rows, layers, width), in memory."""
        return self.stored(rows, layers).astype(np.float32, copy=False)

    def stored(self, rows: NDArray[np.int64], layers: slice) -> NDArray[Any]:
        """The same in the dump's own number type, which torch converts far faster than numpy."""
        parts = [np.asarray(array)[:, layers] for array in self._arrays]
        if len(parts) == 1:
            return np.asarray(parts[0][self._rows[rows]])
        out = np.empty((len(rows), *parts[0].shape[1:]), parts[0].dtype)
        for number, part in enumerate(parts):
            here = self._files[rows] == number
            out[here] = part[self._rows[rows[here]]]
        return out


def gather(records: Sequence[Record]) -> Vectors:
    """Follow each record's `embedding`, refusing stale references and mixed dumps."""
    dumps: dict[str, tuple[int, Dump]] = {}
    spans = []
    for record in records:
        try:
            reference = record["embedding"]
            name = reference["file"]
            start, stop = reference.get("rows") or (reference["row"], reference["row"] + 1)
            if name not in dumps:
                dumps[name] = len(dumps), open_dump(name)
            number, dump = dumps[name]
            current = 0 <= start < stop <= len(dump.keys) and reference["stamp"] == dump.stamp
        except (KeyError, TypeError, ValueError) as error:
            raise DataError(f"record {record['id']}: `embedding` is not from ad-embed") from error
        if dump.provenance is None:
            raise DataError(f"{name}: its description, {sidecar(name).name}, is missing")
        if not current or reference.get("key", dump.keys[start]) != dump.keys[start]:
            raise DataError(f"{name}: overwritten since record {record['id']} was embedded")
        spans.append((number, start, stop - start))
    kinds = list(dict.fromkeys(dump.provenance for _, dump in dumps.values() if dump.provenance))
    if len(kinds) > 1:
        a, b = map(asdict, kinds[:2])
        unlike = ", ".join(f"{key} {a[key]} and {b[key]}" for key in a if a[key] != b[key])
        raise DataError(f"the records mix dumps that cannot be compared: {unlike}")
    files, starts, counts = np.array(spans, np.int64).T
    rows = np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
    arrays = [dump.array for _, dump in dumps.values()]
    return Vectors(kinds[0], counts, arrays, np.repeat(files, counts), rows)
