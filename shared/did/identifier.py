"""What every kind of dialect identifier offers."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

OTHER = "other"
"""The label of a class for text that is not Arabic. Its `dialect` is null."""


class Identifier(Protocol):
    @property
    def labels(self) -> Sequence[str]:
        """As the model was trained with them: places in any spelling, or anything else."""

    @property
    def forks(self) -> bool:
        """Whether batches may run in forked workers; false where it uses the cores itself."""

    @property
    def coarse_first(self) -> bool:
        """Whether the likeliest region decides, then its likeliest country, then city.

        That suits filtering, so published models use it. A model that the user trained answers
        with its likeliest label, which scores best at the level that it was trained for.
        """

    def probabilities(self, texts: list[str]) -> NDArray[np.float32]:
        """(texts, labels), for raw texts that are not blank. A row of zeros gives no answer."""
