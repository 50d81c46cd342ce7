"""Inner products of centred Gram matrices K and L, by whichever of two routes is cheaper.

Both take the rows in a random order, so that rolling each block by one row shuffles them.
"""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ..records.grouping import group_by
from .layers import Centred, Doubles, Ints, Singles, diagonal, right
from .threads import in_threads

Pair = tuple[int, int]

_TILE = 256
_BLOCK = 4096
_GRAM_BYTES = 1.5e9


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
    a: Centred, b: Centred, pairs: Sequence[Pair], order: Ints, zero_diagonal: bool
) -> Products:
    n, widths = len(order), a.depth * a.width + b.depth * b.width
    by_rows = n * (widths + 4 * a.depth * b.depth)
    by_columns = 4 * len(pairs) * a.width * b.width + a.depth * a.width**2 + b.depth * b.width**2
    # Up to one block, the other route would also do all its work twice over.
    cheaper = by_rows <= by_columns * (1 + min(1, _BLOCK / n))
    fits = 4 * n * widths <= max(_GRAM_BYTES, 8 * max(a.width, b.width) ** 2)
    route = through_grams if cheaper and fits else through_features
    return route(a, b, pairs, order, zero_diagonal)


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
    a: Centred, b: Centred, pairs: Sequence[Pair], order: Ints, zero_diagonal: bool
) -> Products:
    """From PᵀP, which is as large as the widths. Linear in the rows, and in bounded memory."""
    blocks = np.array_split(order, -(-len(order) // _BLOCK))
    sample = blocks[0]

    def read(side: Centred, layer: int, rows: Ints) -> Singles:
        return np.asarray(side.left(rows, slice(layer, layer + 1))[0])

    def finish(cross: Doubles, p: Singles, q: Singles, on_diagonal: float) -> Doubles:
        """The total, its diagonal's part, and then the same two for each row of the sample."""
        total = _total(cross) - zero_diagonal * on_diagonal
        diagonals = diagonal(p) * diagonal(q)
        by_row = np.vecdot(right(p) @ cross.astype(np.float32), right(q))
        rows = [by_row - zero_diagonal * diagonals, diagonals]
        return np.column_stack([[total, on_diagonal], np.array(rows)])

    def with_itself(task: tuple[Centred, int]) -> Doubles:
        side, layer = task
        cross, on_diagonal = np.zeros((side.width + 2,) * 2), 0.0
        for rows in reversed(blocks):
            p = read(side, layer, rows)
            cross += p.T @ p
            on_diagonal += np.square(diagonal(p)).sum()
        return finish(cross, p, p, on_diagonal)

    def with_partners(task: list[Pair]) -> dict[Pair, tuple[Doubles, float]]:
        """One layer of the first side with each of its layers of the second, and then shuffled."""
        i = task[0][0]
        crosses = np.zeros((len(task), 2, a.width + 2, b.width + 2))
        sums = list(zip(task, crosses, np.zeros((len(task), 2)), strict=True))
        for rows in blocks:
            p = read(a, i, rows)
            both = np.stack([p, np.roll(p, -1, 0)])
            diagonals = diagonal(both)
            for (_, j), cross, on_diagonal in sums:
                q = read(b, j, rows)
                cross += both.mT @ q
                on_diagonal += diagonals @ diagonal(q)
        return {
            (i, j): (
                finish(cross[0], read(a, i, sample), read(b, j, sample), on_diagonal[0]),
                _total(cross[1]) - zero_diagonal * on_diagonal[1],
            )
            for (i, j), cross, on_diagonal in sums
        }

    layers = list(dict.fromkeys(each for i, j in pairs for each in ((a, i), (b, j))))
    own = dict(zip(layers, in_threads(with_itself, layers), strict=True))
    tasks = list(group_by(pairs, lambda pair: pair[0]).values())
    found = dict(ChainMap(*in_threads(with_partners, tasks)))
    shuffled = np.array([found[pair][1] for pair in pairs])
    whole, on = np.stack(
        [np.stack([found[i, j][0], own[a, i], own[b, j]], -1) for i, j in pairs], 1
    )
    return Products(whole[:, 0], shuffled, on[:, 0], whole[:, 1:], on[:, 1:])


def _total(cross: Doubles) -> float:
    """The sum of K times L, from the product of their P's. That of their Q's is a permutation."""
    rows, columns = ([*range(size - 2), size - 1, size - 2] for size in cross.shape)
    return float(np.vdot(cross, cross[np.ix_(rows, columns)]))


def _three(k: Doubles, m: Doubles) -> Doubles:
    return np.stack([k * m, k * k, m * m], -1)
