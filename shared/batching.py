"""The one way in which things of unequal length are put into batches."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray


def by_length(
    lengths: ArrayLike, budget: float, most: int | None = None, *, padded: bool = True
) -> Iterator[NDArray[np.int64]]:
    """Positions, longest first, in batches of at most `most` whose lengths add up to `budget`.

    Where a batch is `padded`, each member counts as its longest. One that is over the budget by
    itself goes alone. Equal lengths keep their order.
    """
    sizes = np.asarray(lengths)
    order = np.argsort(-sizes, kind="stable")
    totals, start = np.cumsum(sizes[order]), 0
    while start < len(order):
        longest = sizes[order[start]]
        if padded:
            count = budget // longest
        else:
            count = np.searchsorted(totals, totals[start] - longest + budget, "right") - start
        stop = start + max(1, int(min(count, most or count)))
        yield order[start:stop]
        start = stop
