"""One side of a comparison: some layers' vectors, read a block of rows at a time and centred."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..encoders.dumps import Provenance
from ..errors import DataError

Ints = NDArray[np.int64]
Singles = NDArray[np.float32]
Doubles = NDArray[np.float64]

_ROWS_AT_ONCE = 64  # Few enough that the passes over them stay in cache.


@dataclass(frozen=True)
class Layers:
    name: str
    shape: tuple[int, ...]
    """(rows, layers, width)."""
    read: Callable[[Ints], NDArray[Any]]
    """A fresh array of these rows."""
    provenance: Provenance | None = None

    @classmethod
    def of(cls, array: NDArray[Any], name: str = "the array") -> "Layers":
        stack = array if array.ndim == 3 else array[:, None]
        return cls(name, stack.shape, stack.__getitem__)

    @property
    def numbers(self) -> Sequence[int]:
        return self.provenance.layers if self.provenance else range(self.shape[1])

    @property
    def usable(self) -> list[int]:
        """Positions of the layers. The first token's embedding is the same for every text."""
        first_token = self.provenance is not None and self.provenance.pooling == "cls"
        return [i for i, number in enumerate(self.numbers) if number or not first_token]

    def select(self, chosen: Ints, name: str | None = None) -> "Layers":
        def read(rows: Ints) -> NDArray[Any]:
            return self.read(chosen[rows])

        return Layers(name or self.name, (len(chosen), *self.shape[1:]), read, self.provenance)


class Centred:
    """Factors P and Q such that P Qᵀ is a layer's centred Gram matrix.

    The debiased estimator centres it further by adding uᵢ + uⱼ, and ignores its diagonal
    (Székely and Rizzo's U-centring). P = [X, u, 1] and Q = [X, 1, u] fold the addition into the
    product, so one code serves both estimators, with u = 0 for the biased one.
    """

    @np.errstate(all="ignore")
    def __init__(self, layers: Layers, debiased: bool) -> None:
        self._layers, self._debiased = layers, debiased
        rows, self.depth, self.width = layers.shape
        # Measuring from the first row keeps a large offset from costing precision.
        first = layers.read(np.zeros(1, np.int64))[0]
        self._origin = first.astype(np.result_type(first, np.float32))
        sums, squares = np.zeros(first.shape), np.zeros(self.depth)
        for start in range(0, rows, _ROWS_AT_ONCE):
            block = self._offsets(np.arange(start, min(rows, start + _ROWS_AT_ONCE)))
            sums += block.sum(0)
            squares += np.vecdot(block, block).sum(0, np.float64)
        self._mean = (sums / rows).astype(self._origin.dtype)
        variances = squares / rows - np.square(sums / rows).sum(1)
        for i in layers.usable:
            if not 0 < variances[i] < np.inf:
                fault = "is the same in every row" if variances[i] <= 0 else "holds NaN or infinity"
                raise DataError(f"{layers.name}: layer {layers.numbers[i]} {fault}")
        self._scale = (np.where(variances > 0, variances, 1) ** -0.5).astype(self._origin.dtype)

    def _offsets(self, rows: Ints) -> NDArray[Any]:
        block = self._layers.read(rows).astype(self._origin.dtype, copy=False)
        block -= self._origin
        return block

    def left(self, rows: Ints) -> Singles:
        """P for these rows, as (layers, rows, width + 2), scaled to a mean squared norm of 1."""
        n = self._layers.shape[0]
        factor = np.empty((self.depth, len(rows), self.width + 2), np.float32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            block = self._offsets(rows[start : start + _ROWS_AT_ONCE])
            block -= self._mean
            block *= self._scale[:, None]
            part = factor[:, start : start + _ROWS_AT_ONCE].transpose(1, 0, 2)
            part[..., :-2], part[..., -2], part[..., -1] = block, 0, 1
            if self._debiased:
                part[..., -2] = (np.vecdot(block, block) - n / (2 * (n - 1))) / (n - 2)
        return factor


def right(left: Singles) -> Singles:
    """Q, from P."""
    swapped = left.copy()
    swapped[..., -2:] = left[..., :-3:-1]
    return swapped


def diagonal(left: Singles) -> Doubles:
    """The diagonal of P Qᵀ."""
    vectors = left[..., :-2]
    return np.asarray(np.vecdot(vectors, vectors) + 2 * left[..., -2], np.float64)
