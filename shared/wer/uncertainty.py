"""How far an error rate can be trusted, by resampling utterances."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.integer]

_RESAMPLES = 2000
# More utterances than this are pooled at random into this many blocks, which vary as they do.
_MOST_BLOCKS = 1000


def interval(errors: Column, sizes: Column, seed: int) -> tuple[float, float] | tuple[None, None]:
    """The 95% bootstrap interval of sum(errors) / sum(sizes). One utterance gives none."""
    if len(sizes) < 2 or not sizes.any():
        return None, None
    errors_drawn, sizes_drawn = (
        _draws(min(len(sizes), _MOST_BLOCKS), seed) @ _blocks(column, seed)
        for column in (errors, sizes)
    )
    defined = sizes_drawn > 0
    low, high = np.quantile(errors_drawn[defined] / sizes_drawn[defined], [0.025, 0.975])
    return float(low), float(high)


def paired_p(differences: Column, seed: int) -> float:
    """The two-sided chance of so large a total if each utterance's two systems were swappable."""
    blocks = _blocks(differences[differences != 0], seed)
    signs = np.random.default_rng(seed).integers(2, size=(_RESAMPLES, len(blocks))) * 2.0 - 1
    as_large = np.count_nonzero(np.abs(signs @ blocks) >= abs(blocks.sum()))
    return (int(as_large) + 1) / (_RESAMPLES + 1)


def _blocks(column: Column, seed: int) -> NDArray[np.float64]:
    if len(column) <= _MOST_BLOCKS:
        return column.astype(np.float64)
    return np.bincount(_block_numbers(len(column), seed), column).astype(np.float64)


@lru_cache(maxsize=1)
def _block_numbers(count: int, seed: int) -> Column:
    return np.random.default_rng(seed).permutation(count) % _MOST_BLOCKS


@lru_cache(maxsize=1)
def _draws(count: int, seed: int) -> NDArray[np.float64]:
    """How often each resample draws each of `count` blocks."""
    picks = np.random.default_rng(seed).integers(count, size=(_RESAMPLES, count))
    return np.array([np.bincount(row, minlength=count) for row in picks], np.float64)
