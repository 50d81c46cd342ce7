"""Rows of a dump as tensors, a few layers at a time, within a memory budget."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from ..encoders.references import Vectors
from ..errors import DataError
from ..scores import Ints

MEMORY = 1 << 30
_MOST_ON_A_GPU = 8 << 30  # It passes through the computer's own memory.


def memory_on(device: torch.device) -> int:
    if device.type != "cuda":
        return MEMORY
    return min(torch.cuda.mem_get_info(device)[0] // 4, _MOST_ON_A_GPU)


def layer_groups(vectors: Vectors, rows: int, classes: int, memory: int) -> list[slice]:
    """As many layers at a time as fit, with the logits and gradients that training adds."""
    _, layers, width = vectors.shape
    step = max(1, memory // (4 * rows * (width + 3 * classes)))
    return [slice(start, min(start + step, layers)) for start in range(0, layers, step)]


class Features:
    """Some rows of some layers. Where even one layer is too large, it is read again each pass."""

    def __init__(
        self, vectors: Vectors, rows: Ints, layers: slice, device: torch.device, memory: int
    ) -> None:
        self._vectors, self._rows, self._layers, self.device = vectors, rows, layers, device
        self.layers, self.width = layers.stop - layers.start, vectors.shape[2]
        self._step = max(1, memory // (4 * self.layers * self.width))
        self.in_memory = len(rows) <= self._step
        self._whole = self._read(rows) if self.in_memory else None

    def _read(self, rows: Ints) -> Tensor:
        # numpy asks for huge pages, which fill several times faster than torch's memory.
        out = torch.from_numpy(np.empty((self.layers, len(rows), self.width), np.float32))
        for start in range(0, len(rows), 64):
            piece = self._vectors.stored(rows[start : start + 64], self._layers)
            out[:, start : start + 64] = torch.from_numpy(piece).transpose(0, 1)
        if not out.sum().isfinite():
            raise DataError("the dump holds values that are not finite")
        return out.to(self.device)

    def chunks(self, start: int, stop: int) -> Iterator[tuple[slice, Tensor]]:
        """Spans of these positions, each with its (layers, rows, width) values."""
        for at in range(start, stop, self._step):
            span = slice(at, min(at + self._step, stop))
            yield (
                span,
                self._read(self._rows[span]) if self._whole is None else self._whole[:, span],
            )

    def predict(self, probe: Tensor, start: int, stop: int) -> Ints:
        """(layers, rows) classes."""
        parts = [logits(probe, x).argmax(1).cpu().numpy() for _, x in self.chunks(start, stop)]
        return np.concatenate(parts, axis=1)


def logits(probe: Tensor, x: Tensor) -> Tensor:
    """(layers, classes, rows). A probe is (layers, classes, width + 1), with the bias last."""
    return (x @ probe[:, :, :-1].contiguous().mT).mT.contiguous().add_(probe[:, :, -1:])
