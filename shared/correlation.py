"""Spearman's correlation, plain or partial, with a two-sided permutation test."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]

LARGEST_EXACT = 9
_DRAWS = 99_999
_TINY = 1e-9


def ranks(values: Sequence[float]) -> Doubles:
    """From 1; ties share their mean rank. Rounding keeps equal means equal."""
    rounded = [float(f"{value:.12g}") for value in values]
    _, which, counts = np.unique(rounded, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[which])


def spearman(
    scores: Sequence[float],
    against: Sequence[float],
    given: Sequence[float] | None = None,
    seed: int = 0,
) -> tuple[float | None, float | None]:
    """The correlation and its p; None for too few points, or where a side does not vary.

    With `given`, both lose what its ranks explain, and the scores' residuals are what is permuted
    (Freedman and Lane).
    """
    n = len(scores)
    if n < 3 + (given is not None):
        return None, None
    control = np.zeros(n) if given is None else ranks(given) - (n + 1) / 2
    control /= np.linalg.norm(control) or 1

    def residual(values: Doubles) -> Doubles:
        centred = values - values.mean(-1, keepdims=True)
        return np.asarray(centred - (centred @ control)[..., None] * control)

    x, y = residual(ranks(scores)), residual(ranks(against))
    if min(x @ x, y @ y) < _TINY:
        return None, None

    def correlation(values: Doubles) -> Doubles:
        spread = np.maximum(np.vecdot(values, values) * (y @ y), _TINY)
        return np.asarray(np.clip(values @ y / np.sqrt(spread), -1, 1))

    rho = float(correlation(x))
    as_large = np.concatenate(
        [abs(correlation(residual(each))) >= abs(rho) - _TINY for each in _orderings(x, seed)]
    )
    return rho, float(as_large.mean())


def _orderings(values: Doubles, seed: int) -> Iterator[Doubles]:
    """Every one, or the observed one and a random sample."""
    if len(values) <= LARGEST_EXACT:
        yield np.fromiter(permutations(values.tolist()), (float, len(values)))
        return
    yield values[None]
    random = np.random.default_rng(seed)
    for _ in range(9):
        yield random.permuted(np.tile(values, (_DRAWS // 9, 1)), axis=1)
