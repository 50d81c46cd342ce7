"""From records' `embedding` fields to their rows, in one dump or in several."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError, OptionError
from ..records import Record
from .dumps import Destination, Dump, Provenance, open_dump, sidecar, write_dump
from .pooling import Pooling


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


def gather(records: Sequence[Record], opener: Callable[[str], Dump] = open_dump) -> Vectors:
    """Follow each record's `embedding`, refusing stale references and mixed dumps."""
    dumps: dict[str, tuple[int, Dump]] = {}
    spans = []
    for record in records:
        try:
            reference = record["embedding"]
            name = reference["file"]
            start, stop = reference.get("rows") or (reference["row"], reference["row"] + 1)
            if name not in dumps:
                dumps[name] = len(dumps), opener(name)
            number, dump = dumps[name]
            current = 0 <= start < stop <= len(dump.keys) and reference["stamp"] == dump.stamp
        except (KeyError, TypeError, ValueError) as error:
            raise DataError(f"record {record['id']}: `embedding` is not from ad-embed") from error
        if dump.provenance is None:
            raise DataError(f"{name}: its description, {sidecar(name).name}, is missing")
        if not current or reference.get("key", dump.keys[start]) != dump.keys[start]:
            raise DataError(f"{name}: overwritten since record {record['id']} was embedded")
        spans.append((number, start, stop - start))
    made = _the_same(dump.provenance for _, dump in dumps.values() if dump.provenance)
    files, starts, counts = np.array(spans, np.int64).T
    rows = np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
    arrays = [dump.array for _, dump in dumps.values()]
    return Vectors(made, counts, arrays, np.repeat(files, counts), rows)


def _the_same(provenances: Iterable[Provenance]) -> Provenance:
    first, *others = dict.fromkeys(provenances)
    if others:
        a, b = asdict(first), asdict(others[0])
        unlike = ", ".join(f"{key} {a[key]} and {b[key]}" for key in a if a[key] != b[key])
        raise DataError(f"the records mix dumps that cannot be compared: {unlike}")
    return first


def join_dumps(batches: Iterable[list[Record]], to: Destination) -> Iterator[list[Record]]:
    """Copy the records' rows into one dump, in their order, and point the records at it."""

    @cache
    def opener(name: str) -> Dump:
        if Path(name).resolve() == Path(to.path).resolve():
            raise OptionError(f"--npy {to.path} is a shard's dump; choose another name")
        return open_dump(name)

    with ExitStack() as stack:
        made = None
        for batch in batches:
            if records := [record for record in batch if record.get("embedding")]:
                vectors = gather(records, opener)
                if made is None:
                    dump = stack.enter_context(write_dump(to, vectors.provenance, vectors.shape[2]))
                made = _the_same([made or vectors.provenance, vectors.provenance])
                dump.append(partial(vectors.stored, np.arange(vectors.shape[0]), slice(None)))
                pooling = Pooling.parse(made.pooling)
                for record in records:
                    record["embedding"] = dump.reference(pooling.text_of(record), pooling.per_word)
            yield batch
        if made is None:
            raise DataError("--npy: no record has an embedding")


def count_rows(records: Iterable[Record]) -> int:
    """How many rows these point to."""
    references = (record.get("embedding") for record in records)
    spans = (each.get("rows", (0, 1)) for each in references if isinstance(each, dict))
    return sum(stop - start for start, stop in spans)
