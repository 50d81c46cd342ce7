"""Inner products of centred Gram matrices K and L, by whichever of two routes is cheaper.

Both take the rows in a random order, so that rolling each block by one row shuffles them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import chain
from typing import Any

import numpy as np

from .layers import Centred, Doubles, Ints, Singles, diagonal, right
from .threads import in_threads

Pair = tuple[int, int]
_Factors = tuple[Pair, Pair]
"""Two layers, each as a side and a position."""

_TILE = 256
_BLOCK = 4096
_GRAM_BYTES = 1_500_000_000
_HELD_BYTES = 600_000_000


@dataclass(frozen=True)
class Products:
    """The last axis of each array is KL, KK, LL; the first is the pair of layers."""

    totals: Doubles
    shuffled: Doubles
    """The total of KL alone, with L's rows shuffled."""
    diagonal_totals: Doubles
    by_row: Doubles
    """(pairs, rows, 3): each row's part of the total, for all rows or a random sample."""
    diagonal_by_row: Doubles


def products(
    a: Centred, b: Centred, pairs: Sequence[Pair], order: Ints, zero_diagonal: bool, device: str
) -> Products:
    n, widths = len(order), a.depth * a.width + b.depth * b.width
    by_rows = n * (widths + 4 * a.depth * b.depth)
    by_columns = 4 * len(pairs) * a.width * b.width + a.depth * a.width**2 + b.depth * b.width**2
    # Up to one block, the other route would also do all its work twice over.
    cheaper = by_rows <= by_columns * (1 + min(1, _BLOCK / n))
    fits = 4 * n * widths <= max(_GRAM_BYTES, 8 * max(a.width, b.width) ** 2)
    if cheaper and fits:
        return through_grams(a, b, pairs, order, zero_diagonal)
    return through_features(a, b, pairs, order, zero_diagonal, _gpu(device, n))


def _gpu(name: str, rows: int) -> Any:
    """None for the CPU. Importing torch to look for a GPU takes longer than a few blocks do."""
    if name == "cpu" or (name == "auto" and rows <= 4 * _BLOCK):
        return None
    from ..encoders.hardware import choose_device

    device = choose_device(name)
    return None if device.type == "cpu" else device


def through_grams(
    a: Centred, b: Centred, pairs: Sequence[Pair], order: Ints, zero_diagonal: bool
) -> Products:
    """Each layer's Gram matrix once, a tile of its upper half at a time. Quadratic in the rows."""
    n = len(order)
    edges = np.linspace(0, n, -(-n // _TILE) + 1).astype(int)
    spans = list(map(slice, edges, edges[1:]))
    left_a, left_b = in_threads(lambda side: side.left(order), [a, b])

    def strip(number: int) -> list[Doubles]:
        kl, shuffled = np.zeros((n, a.depth, b.depth)), np.zeros((a.depth, b.depth))
        kk, ll = np.zeros((a.depth, n)), np.zeros((b.depth, n))

        def add_rows(rows: slice, k: Singles, m: Singles) -> None:
            kl[rows] += k.transpose(1, 0, 2) @ m.transpose(1, 2, 0)
            kk[:, rows] += np.vecdot(k, k)
            ll[:, rows] += np.vecdot(m, m)

        rows = spans[number]
        right_a, right_b = right(left_a[:, rows]), right(left_b[:, rows])
        for columns in spans[number:]:
            k, m = right_a @ left_a[:, columns].mT, right_b @ left_b[:, columns].mT
            if rows != columns:
                add_rows(columns, k.mT.copy(), m.mT.copy())
            elif zero_diagonal:
                np.einsum("lii->li", k)[:] = np.einsum("lii->li", m)[:] = 0
            add_rows(rows, k, m)
            rolled = k.transpose(1, 0, 2) @ np.roll(m, 1, (1, 2)).transpose(1, 2, 0)
            shuffled += rolled.sum(0, np.float64) * (1 if rows == columns else 2)
        return [kl, kk, ll, shuffled]

    strips = in_threads(strip, range(len(spans)))
    kl, kk, ll, shuffled = reduce(lambda sums, more: list(map(np.add, sums, more)), strips)
    i, j = np.array(pairs).T
    by_row = np.stack([kl[:, i, j].T, kk[i], ll[j]], -1)
    diagonals = _three(diagonal(left_a)[i], diagonal(left_b)[j])
    return Products(by_row.sum(1), shuffled[i, j], diagonals.sum(1), by_row, diagonals)


def through_features(
    a: Centred, b: Centred, pairs: Sequence[Pair], order: Ints, zero_diagonal: bool, gpu: Any = None
) -> Products:
    """From PᵀP, which is as large as the widths. Linear in the rows, and in bounded memory."""
    width = max(a.width, b.width) + 2
    most_rows = max(_TILE, _HELD_BYTES // (4 * width * (a.depth + b.depth)))
    blocks = np.array_split(order, -(-len(order) // min(_BLOCK, most_rows)))
    triples = [(((0, i), (1, j)), ((0, i), (0, i)), ((1, j), (1, j))) for i, j in pairs]
    wanted = list(dict.fromkeys(chain.from_iterable(triples)))
    step = max(1, _HELD_BYTES // (16 * width**2))
    found: dict[_Factors, Doubles] = {}
    for start in range(0, len(wanted), step):
        crosses = [_Cross(each, zero_diagonal) for each in wanted[start : start + step]]
        for rows in blocks:
            sides = list(in_threads(partial(Centred.left, rows=rows), [a, b]))
            placed = _on(gpu, sides) if gpu else sides
            list(in_threads(partial(_Cross.add, sides=sides, placed=placed), crosses))
        sums = in_threads(partial(_Cross.sums, sides=sides), crosses)
        found |= zip((cross.factors for cross in crosses), sums, strict=True)
    whole, on = np.array([[found[each] for each in triple] for triple in triples]).transpose(
        2, 0, 3, 1
    )
    return Products(whole[:, 0], whole[:, 1, 0], on[:, 0], whole[:, 2:], on[:, 2:])


def _on(device: Any, sides: Sequence[Singles]) -> list[Any]:
    import torch

    return [torch.from_numpy(side).to(device) for side in sides]


class _Cross:
    """The product of two layers' P, summed over the blocks; across sides, also one shuffled."""

    def __init__(self, factors: _Factors, zero_diagonal: bool) -> None:
        self.factors, self._zero_diagonal = factors, zero_diagonal
        self._products: list[Doubles] = []
        self._diagonals = np.zeros(2)

    def add(self, sides: Sequence[Singles], placed: Sequence[Any]) -> None:
        """`placed` has the same values, as the arrays or the GPU's tensors to multiply."""
        p, q = (placed[side][layer] for side, layer in self.factors)
        found = [p.T @ q]
        if self.factors[0] != self.factors[1]:
            found.append(p[1:].T @ q[:-1] + p[:1].T @ q[-1:])
        self._products = self._products or [np.zeros(each.shape) for each in found]
        own, other = (diagonal(sides[side][layer]) for side, layer in self.factors)
        for number, each in enumerate(found):
            self._products[number] += each if isinstance(each, np.ndarray) else each.cpu().numpy()
            self._diagonals[number] += np.roll(own, -number) @ other

    def sums(self, sides: Sequence[Singles]) -> Doubles:
        """The total, the shuffled total and each of these rows' part; below, their diagonals."""
        p, q = (sides[side][layer] for side, layer in self.factors)
        totals = [_total(self._products[0]), _total(self._products[-1])]
        by_row = np.vecdot(right(p) @ self._products[0].astype(np.float32), right(q))
        diagonals = np.r_[self._diagonals, diagonal(p) * diagonal(q)]
        return np.stack([np.r_[totals, by_row] - self._zero_diagonal * diagonals, diagonals])


def _total(cross: Doubles) -> float:
    """The sum of K times L, from the product of their P's. That of their Q's is a permutation."""
    rows, columns = ([*range(size - 2), size - 1, size - 2] for size in cross.shape)
    return float(np.vdot(cross, cross[np.ix_(rows, columns)]))


def _three(k: Doubles, m: Doubles) -> Doubles:
    return np.stack([k * m, k * k, m * m], -1)
