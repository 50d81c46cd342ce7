"""A model and its tokenizer: texts in, pooled vectors of any layers out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from ..errors import DataError, OptionError
from ..hub import ModelFiles, locate
from . import packed
from .hardware import DTYPES, choose_device
from .loading import load_model
from .padded import Padded
from .pooling import Pooling
from .tokenizing import Ints, Text, Tokenizer, Windows

Compute = Callable[[Tensor, Sequence[int]], Iterable[Tensor]]
"""From a batch's token ids and lengths to some (tokens, width) matrices."""

# On a CPU, a batch's activations should stay in cache; a GPU needs far more to be busy.
_BATCH_TOKENS = {"cpu": 2048, "mps": 8192, "cuda": 32768}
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
        self.tokenizer = Tokenizer(self.files)
        fast = packed.supports(self.files)
        if precision == "auto":  # Some other architectures overflow in fp16.
            precision = "fp16" if fast and self.device.type == "cuda" else "fp32"
        self.precision = precision
        self.network: packed.PackedBert | Padded
        if fast:
            self.network = packed.PackedBert(self.files, self.device, DTYPES[precision])
        else:
            loaded = load_model(self.files, auto, fresh=["pooler."] * (auto == "AutoModel"))
            self.network = Padded(loaded, self.files.name, self.device, DTYPES[precision])
        self.window = min(self.network.window, self.tokenizer.limit, _LONGEST_WINDOW)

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
        chosen = self.layer_numbers(layers)

        def compute(ids: Tensor, lengths: Sequence[int]) -> Iterator[Tensor]:
            states = islice(self.network.states(ids, lengths), chosen[-1] + 1)
            return (state for number, state in enumerate(states) if number in chosen)

        return self.pool(texts, pooling, compute, (len(chosen), self.network.width))

    @torch.inference_mode()
    def pool(
        self, texts: Sequence[Text], pooling: Pooling, compute: Compute, shape: tuple[int, int]
    ) -> NDArray[np.float32]:
        """Pool each matrix that `compute` gives, into an array of (rows, *shape)."""
        maximum = pooling.pool == "max"
        count = sum(map(pooling.rows_of, texts))
        out = torch.full((count, *shape), -torch.inf if maximum else 0.0, device=self.device)
        if not count:
            return out.cpu().numpy()
        windows = self.tokenizer.windows(texts, self.window)
        rows, weights = pooling.shares(windows)
        for tokens, lengths in self._batches(windows):
            used = np.flatnonzero(weights[tokens])
            if not len(used):
                continue
            starts = np.flatnonzero(np.diff(rows[tokens[used]], prepend=-1))
            arrays = (windows.ids[tokens], used, starts, weights[tokens[used]], rows[tokens[used]])
            ids, members, offsets, shares, owners = (
                torch.from_numpy(each).to(self.device) for each in arrays
            )
            pooled = torch.stack(
                [
                    functional.embedding_bag(members, state, offsets, mode="max")
                    if maximum
                    else functional.embedding_bag(
                        members, state, offsets, mode="sum", per_sample_weights=shares
                    )
                    for state in compute(ids, lengths)
                ],
                dim=1,
            )
            if maximum:
                targets = owners[offsets].view(-1, 1, 1).expand_as(pooled)
                out.scatter_reduce_(0, targets, pooled, "amax")
            else:
                out.index_add_(0, owners[offsets], pooled)
        if not out.sum().isfinite():
            raise DataError(
                f"{self.files.name}: gives values that are not finite in {self.precision}"
            )
        return out.cpu().numpy()

    def _batches(self, windows: Windows) -> Iterator[tuple[Ints, list[int]]]:
        """Positions of tokens and lengths of windows, longest first, within a token budget."""
        lengths, starts = windows.lengths, np.cumsum(windows.lengths) - windows.lengths
        order = np.argsort(-lengths, kind="stable")
        budget, pads = _BATCH_TOKENS[self.device.type], isinstance(self.network, Padded)
        while len(order):
            ahead = lengths[order[:budget]]
            count = (
                budget // ahead[0] if pads else np.searchsorted(np.cumsum(ahead), budget, "right")
            )
            batch, order = np.split(order, [max(1, int(count))])
            sizes = lengths[batch]
            shift = np.repeat(starts[batch] - (np.cumsum(sizes) - sizes), sizes)
            yield np.arange(len(shift)) + shift, sizes.tolist()
