"""A model and its tokenizer: texts in, pooled vectors of any layers out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from ..batching import by_length
from ..errors import DataError, OptionError
from ..hub import ModelFiles, locate
from . import packed
from .adapters import add_adapters, base_of
from .hardware import DTYPES, Budget, choose_device, fetch, send
from .loading import load_model
from .padded import Padded
from .pooling import Pooling
from .tokenizing import Ints, Text, Tokenizer, Windows

Compute = Callable[[Tensor, Sequence[int]], Iterable[Tensor]]
"""From a batch's token ids and lengths to some (tokens, width) matrices."""

# On a CPU, a batch's activations should stay in cache; a GPU needs far more to be busy.
_BATCH_TOKENS = {"cpu": 2048, "mps": 8192, "cuda": 32768}
TEXTS_A_TURN = {"cuda": 512}
"""A GPU works on at least so many while the next are tokenised."""
_LONGEST_WINDOW = 8192


class Encoder:
    """`auto` names the transformers class for architectures without a packed path."""

    def __init__(
        self,
        model: str | ModelFiles,
        device: str = "auto",
        precision: str = "auto",
        auto: str = "AutoModel",
    ) -> None:
        self.device = choose_device(device)
        self.files = locate(model) if isinstance(model, str) else model
        base = base_of(self.files)
        self.tokenizer, fast = Tokenizer(base), packed.supports(base)
        if precision == "auto":  # Some other architectures overflow in fp16.
            precision = "fp16" if fast and self.device.type == "cuda" else "fp32"
        self.precision = precision
        self.network: packed.PackedBert | Padded
        if fast:
            self.network = packed.PackedBert(base, self.device, DTYPES[precision])
            if base is not self.files:
                add_adapters(self.network, self.files)
        else:
            loaded = load_model(self.files, auto, fresh=["pooler."] * (auto == "AutoModel"))
            self.network = Padded(loaded, self.files.name, self.device, DTYPES[precision])
        self.window = min(self.network.window, self.tokenizer.limit, _LONGEST_WINDOW)
        self._budget = Budget(_BATCH_TOKENS[self.device.type])

    def layer_numbers(self, wanted: Sequence[int] | None) -> list[int]:
        """Sorted and without repeats; 0 is the embeddings and -1 the last layer."""
        depth = self.network.depth
        for layer in wanted or ():
            if not -depth <= layer < depth:
                raise OptionError(f"--layers {layer}: {self.files.name} has 0 to {depth - 1}")
        return sorted({layer % depth for layer in wanted or range(depth)})

    def embed(
        self, texts: Sequence[Text], pooling: Pooling, layers: Sequence[int] | None = None
    ) -> NDArray[np.float32]:
        """(rows, layers, width) for texts that are not blank, as `pooling.text_of` gives them."""
        return self.fetch(self.vectors(texts, pooling, layers))()

    def vectors(
        self, texts: Sequence[Text], pooling: Pooling, layers: Sequence[int] | None = None
    ) -> Tensor:
        """The same on the device, which may still be computing them."""
        chosen = self.layer_numbers(layers)

        def compute(ids: Tensor, lengths: Sequence[int]) -> Iterator[Tensor]:
            states = islice(self.network.states(ids, lengths), chosen[-1] + 1)
            return (state for number, state in enumerate(states) if number in chosen)

        return self.pool(texts, pooling, compute, (len(chosen), self.network.width))

    def fetch(self, values: Tensor) -> Callable[[], NDArray[Any]]:
        """Start copying from the device. The function that is returned waits, and checks them."""
        copied = fetch(values, values.sum(dtype=torch.float32))

        def wait() -> NDArray[Any]:
            array, total = copied()
            if not np.isfinite(total):
                raise DataError(
                    f"{self.files.name}: gives values that are not finite in {self.precision}"
                )
            return array

        return wait

    @torch.inference_mode()
    def pool(
        self, texts: Sequence[Text], pooling: Pooling, compute: Compute, shape: tuple[int, int]
    ) -> Tensor:
        """Pool each matrix that `compute` gives, into (rows, *shape)."""
        parts = [torch.empty(0, *shape, device=self.device)]
        turns = max(1, len(texts) // TEXTS_A_TURN.get(self.device.type, 1 << 30))
        step = max(1, -(-len(texts) // turns))
        for turn in (texts[start : start + step] for start in range(0, len(texts), step)):
            windows = self.tokenizer.windows(turn, self.window)
            size = (sum(map(pooling.rows_of, turn)), *shape)
            parts.append(self._budget.run(partial(self._pool, windows, pooling, compute, size)))
        return parts[1] if len(parts) == 2 else torch.cat(parts)

    def _pool(
        self, windows: Windows, pooling: Pooling, compute: Compute, size: Sequence[int], budget: int
    ) -> Tensor:
        maximum = pooling.pool == "max"
        out = torch.full(size, -torch.inf if maximum else 0.0, device=self.device)
        rows, weights = pooling.shares(windows)
        for tokens, lengths in self._batches(windows, budget):
            used = np.flatnonzero(weights[tokens])
            if not len(used):
                continue
            owners = rows[tokens[used]]
            starts = np.flatnonzero(np.diff(owners, prepend=-1))
            arrays = (windows.ids[tokens], used, starts, weights[tokens[used]], owners[starts])
            ids, members, offsets, shares, targets = (send(each, self.device) for each in arrays)
            how: Any = {"mode": "max"} if maximum else {"mode": "sum", "per_sample_weights": shares}
            bag = partial(functional.embedding_bag, members, offsets=offsets, **how)
            pooled = torch.stack(list(map(bag, compute(ids, lengths))), dim=1)
            if maximum:
                out.scatter_reduce_(0, targets.view(-1, 1, 1).expand_as(pooled), pooled, "amax")
            else:
                out.index_add_(0, targets, pooled)
        return out

    def _batches(self, windows: Windows, budget: int) -> Iterator[tuple[Ints, list[int]]]:
        """Positions of tokens and lengths of windows, longest first, within a token budget."""
        lengths, starts = windows.lengths, np.cumsum(windows.lengths) - windows.lengths
        for batch in by_length(lengths, budget, padded=isinstance(self.network, Padded)):
            sizes = lengths[batch]
            shift = np.repeat(starts[batch] - (np.cumsum(sizes) - sizes), sizes)
            yield np.arange(len(shift)) + shift, sizes.tolist()
