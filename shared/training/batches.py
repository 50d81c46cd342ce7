"""Batches that depend on the seed and the step alone, so that a run can resume at any step."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

import numpy as np
from torch.utils.data import DataLoader, Dataset
from transformers import set_seed

from ..batching import by_length
from .settings import Settings, process_count, process_rank

Collate = Callable[[list[Any]], Any]
"""From examples to a model's keyword arguments. It may draw on the global random generators."""

# Sorting this many batches together leaves little padding, and batches that differ by epoch.
_SORTED_TOGETHER = 50
# Clips whose lengths are within this ratio count as equal, and may swap batches.
_ALIKE = 1.1


@dataclass(frozen=True)
class Data:
    examples: Sequence[Any]
    """Shuffled each epoch, and indexed only when a batch is made."""
    collate: Collate
    lengths: Sequence[float] | None = None
    """Given these, a batch holds examples of about one length. `batch_seconds` needs them."""

    def steps_per_epoch(self, settings: Settings) -> int:
        batches = sum(1 for _ in self._shuffled(settings, 0))
        return -(-batches // (settings.accumulate * process_count()))

    def loader(self, settings: Settings, first_step: int, workers: int = 0) -> DataLoader[Any]:
        """This process's batches from `first_step` on, without end."""
        numbered = enumerate(
            batch for epoch in count() for batch in self._shuffled(settings, epoch)
        )
        first = first_step * settings.accumulate * process_count() + process_rank()
        own = islice(numbered, first, None, process_count())
        maker = _Maker(self, settings.seed)  # It holds closures, which only forking can pass on.
        return DataLoader(
            maker,
            batch_size=None,
            sampler=own,
            collate_fn=dict,
            num_workers=workers,
            multiprocessing_context="fork" if workers else None,
        )

    def _shuffled(self, settings: Settings, epoch: int) -> Iterator[list[int]]:
        """Every epoch has as many batches."""
        random, size = np.random.default_rng([settings.seed, epoch]), settings.batch_size
        order = random.permutation(len(self.examples))
        lengths = None if self.lengths is None else np.asarray(self.lengths)[order]
        if lengths is not None and settings.batch_seconds:
            rounded = _ALIKE ** np.ceil(np.log(lengths) / np.log(_ALIKE))
            batches = [order[batch] for batch in by_length(rounded, settings.batch_seconds, size)]
        else:
            if lengths is not None:
                pools = np.arange(len(order)) // (size * _SORTED_TOGETHER)
                order = order[np.lexsort((lengths, pools))]
            batches = [order[start : start + size] for start in range(0, len(order), size)]
        return (batches[number].tolist() for number in random.permutation(len(batches)))


@dataclass(frozen=True)
class _Maker(Dataset[Any]):
    data: Data
    seed: int

    def __getitem__(self, planned: tuple[int, list[int]]) -> Any:
        number, items = planned
        reseed(self.seed, 0, number)
        return self.data.collate([self.data.examples[i] for i in items])


def reseed(*parts: int) -> None:
    """Set Python's, numpy's and torch's generators from these numbers."""
    set_seed(int(np.random.SeedSequence(parts).generate_state(1)[0]))
