"""Compare two saved sides: dumps row by row, or ad-embed's records id by id."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from ..encoders.dumps import open_dump, sidecar
from ..encoders.references import gather
from ..errors import DataError
from ..progress import Note
from ..records import Record
from ..records.blocks import Reading
from ..records.reports import signature
from ..records.source import Source
from .estimate import Method, compare
from .layers import Ints, Layers


def compare_files(
    first: str, second: str, reading: Reading, method: Method, note: Note
) -> list[Record]:
    kinds = set(map(_is_array, (first, second)))
    if len(kinds) > 1:
        raise DataError("give two .npy files, or two files of ad-embed's records, not one of each")
    a, b = _by_row(first, second) if kinds.pop() else _by_id(first, second, reading, note)
    models = {"model_a": a, "model_b": b}
    names = {
        key: side.provenance.model if side.provenance else side.name for key, side in models.items()
    }
    signed = sign(a, b, method)
    return [names | row | {"signature": signed} for row in compare(a, b, method).rows()]


def sign(a: Layers, b: Layers, method: Method) -> str:
    first, second = (
        made and f"{made.model}@{made.revision},{made.pooling},{made.precision}"
        for made in (a.provenance, b.provenance)
    )
    return signature(
        a=first, b=second, estimator=method.estimator, sample=method.sample, seed=method.seed
    )


def _is_array(path: str) -> bool:
    return path.lower().endswith(".npy") or sidecar(path).exists()


def _by_row(first: str, second: str) -> tuple[Layers, Layers]:
    (a, keys_a), (b, keys_b) = _open(first), _open(second)
    if not np.array_equal(keys_a, keys_b) and np.array_equal(np.sort(keys_a), np.sort(keys_b)):
        # The same texts in another order.
        places = np.argsort(np.argsort(keys_a, kind="stable"))
        b = b.select(np.argsort(keys_b, kind="stable")[places])
    return a, b


def _open(path: str) -> tuple[Layers, NDArray[np.uint32]]:
    dump = open_dump(path)
    shape = dump.array.shape
    if not all(shape[1:]):
        raise DataError(f"{path}: holds no vectors: its shape is {shape}")

    def read(rows: Ints) -> NDArray[Any]:
        # A mapping holds on to every page that it has touched, so each read has its own.
        return np.asarray(npy.open_memmap(path, mode="r").reshape(shape)[rows])

    return Layers(path, shape, read, dump.provenance), dump.keys


def _by_id(first: str, second: str, reading: Reading, note: Note) -> tuple[Layers, Layers]:
    left, right = (index_by_id(Source([path], reading), path) for path in (first, second))
    for name, own, other in ((first, left, right), (second, right, left)):
        if alone := [each for each in own if each not in other]:
            raise DataError(f"{len(alone)} ids are in {name} alone, the first being {alone[0]}")
        if not any(record.get("embedding") for record in own.values()):
            raise DataError(f"{name}: neither a .npy nor records from ad-embed; text needs -m")
    ids = [each for each in left if left[each].get("embedding") and right[each].get("embedding")]
    if not ids:
        raise DataError("no id has an embedding on both sides")
    if len(ids) < len(left):
        note(f"left out {len(left) - len(ids)} with no embedding")
    a, b = (gather([side[each] for each in ids]) for side in (left, right))
    for position in np.flatnonzero(a.counts != b.counts):
        raise DataError(f"id {ids[position]}: the two sides have different numbers of words")
    return Layers(first, a.shape, a.take, a.provenance), Layers(
        second, b.shape, b.take, b.provenance
    )


def index_by_id(records: Iterable[Record], name: str) -> dict[str, Record]:
    index: dict[str, Record] = {}
    for record in records:
        if index.setdefault(str(record["id"]), record) is not record:
            raise DataError(f"{name}: id {record['id']} occurs twice, so it cannot be paired")
    return index
