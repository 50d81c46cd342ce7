"""CKA for pairs of layers, with a shuffled-rows baseline and a jackknife interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import DataError
from ..records import Record
from .layers import Centred, Doubles, Layers
from .products import Pair, products
from .threads import in_threads

FEWEST_ROWS = 4
_Z_95 = 1.959964
_NEGLIGIBLE = 1e-6


@dataclass(frozen=True)
class Method:
    estimator: str = "debiased"
    all_pairs: bool = False
    sample: int | None = None
    seed: int = 0
    device: str = "cpu"


@dataclass(frozen=True)
class Similarity:
    pairs: list[Pair]
    """Layer numbers."""
    cka: Doubles
    shuffled: Doubles
    leaving_one_out: Doubles
    """(pairs, rows): CKA without each row. Past a few thousand rows, without each of a sample."""
    n: int

    def rows(self) -> list[Record]:
        margins = _Z_95 * np.sqrt((self.n - 1) * self.leaving_one_out.var(1))
        columns = (self.cka.tolist(), margins.tolist(), self.shuffled.tolist())
        return [
            {
                "layer_a": a,
                "layer_b": b,
                "cka": cka,
                "cka_low": max(-1.0, cka - margin) if np.isfinite(margin) else None,
                "cka_high": min(1.0, cka + margin) if np.isfinite(margin) else None,
                "shuffled": shuffled,
                "n": self.n,
            }
            for (a, b), cka, margin, shuffled in zip(self.pairs, *columns, strict=True)
        ]


def average(parts: Sequence[Similarity]) -> Similarity:
    """Of comparisons on the same ids with the same seed, which therefore leave out the same."""
    cka, shuffled, without = (
        np.mean([getattr(part, name) for part in parts], 0)
        for name in ("cka", "shuffled", "leaving_one_out")
    )
    return Similarity(parts[0].pairs, cka, shuffled, without, parts[0].n)


def pair_layers(a: Layers, b: Layers, all_pairs: bool) -> list[Pair]:
    """Positions: layers of one number, or where whole models differ, of nearest relative depth."""
    every = [(i, j) for i in a.usable for j in b.usable]
    if not every:
        raise DataError("layer 0 of the first token is the same for every text; dump more layers")
    same = [(i, j) for i, j in every if a.numbers[i] == b.numbers[j]]
    whole = all(list(side.numbers) == list(range(side.shape[1])) for side in (a, b))
    if all_pairs or (same and not whole):
        return every if all_pairs else same
    steps = np.linspace(0, 1, max(a.shape[1], b.shape[1]))
    first, second = (np.rint(steps * (side.shape[1] - 1)).astype(int).tolist() for side in (a, b))
    return [pair for pair in zip(first, second, strict=True) if pair in every]


@np.errstate(all="ignore")
def compare(a: Layers, b: Layers, method: Method) -> Similarity:
    """Row i of each side must be about the same thing."""
    n, random = a.shape[0], np.random.default_rng(method.seed)
    if n != b.shape[0]:
        raise DataError(f"{a.name} has {n} rows and {b.name} has {b.shape[0]}; they must match")
    if n < FEWEST_ROWS:
        raise DataError(f"{n} rows are too few: CKA needs at least {FEWEST_ROWS}")
    if method.sample and method.sample < n:
        chosen = np.sort(random.choice(n, method.sample, replace=False))
        a, b, n = a.select(chosen), b.select(chosen), method.sample
    debiased = method.estimator == "debiased"
    pairs = pair_layers(a, b, method.all_pairs)
    first, second = in_threads(lambda side: Centred(side, debiased), [a, b])
    sums = products(first, second, pairs, random.permutation(n), debiased, method.device)
    for pair, side in np.argwhere(~(sums.totals > _NEGLIGIBLE * sums.diagonal_totals)[:, 1:]):
        layers = (a, b)[side]
        number = layers.numbers[pairs[pair][side]]
        raise DataError(f"{layers.name}: layer {number} is all but constant apart from one row")

    # Centring again without a row changes each total by a multiple of that row's own sums.
    if debiased:
        changes = -2 * (n - 2) / (n - 3) * sums.by_row
    else:
        changes = (n / (n - 1)) ** 2 * sums.diagonal_by_row - 2 * n / (n - 1) * sums.by_row
    without = sums.totals[:, None] + changes
    without[without[..., 1:].min(-1) < _NEGLIGIBLE * sums.totals[:, None, 1:].min(-1)] = np.nan
    shuffled = np.c_[sums.shuffled, sums.totals[:, 1:]]
    numbers = [(a.numbers[i], b.numbers[j]) for i, j in pairs]
    cka, shuffled, without = map(_normalised, (sums.totals, shuffled, without))
    return Similarity(numbers, cka, shuffled, without, n)


def _normalised(sums: Doubles) -> Doubles:
    return np.asarray(np.clip(sums[..., 0] / np.sqrt(sums[..., 1] * sums[..., 2]), -1, 1))
