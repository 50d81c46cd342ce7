"""Which device to compute on, and how to feed it without waiting or overfilling it."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from numpy.typing import NDArray
from torch import Tensor

from ..errors import OptionError
from ..records.parallel import allowed_cores

Result = TypeVar("Result")
DTYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}


def choose_device(name: str) -> torch.device:
    torch.set_num_threads(min(torch.get_num_threads(), allowed_cores()))
    present = {"cuda": torch.cuda.device_count(), "mps": torch.mps.is_available(), "cpu": 1}
    if name == "auto":
        name = next(kind for kind, count in present.items() if count)
    kind, _, index = name.partition(":")
    if kind not in present or not (index or "0").isdecimal():
        raise OptionError(f"--device {name}: expected auto, cpu, cuda, cuda:N or mps")
    if int(index or 0) >= present[kind]:
        raise OptionError(f"--device {name}: torch finds no such device on this machine")
    if kind == "cuda":
        torch.cuda.set_device(int(index or os.environ.get("LOCAL_RANK", "0")) % present[kind])
        # cuDNN would plan anew for each shape, and our shapes change at every step.
        torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device(name)


def send(array: NDArray[Any], device: torch.device) -> Tensor:
    """To the device. From pinned memory, the copy need not wait for the GPU's earlier work."""
    tensor = torch.from_numpy(array)
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def fetch(*tensors: Tensor) -> Callable[[], list[NDArray[Any]]]:
    """Start copying these from their device. The function that is returned waits for them."""
    if not tensors[0].is_cuda:
        arrays = [each.cpu().numpy() for each in tensors]
        return lambda: arrays
    copies = [torch.empty(each.shape, dtype=each.dtype, pin_memory=True) for each in tensors]
    for copy, each in zip(copies, tensors, strict=True):
        copy.copy_(each, non_blocking=True)
    copied = torch.cuda.current_stream(tensors[0].device).record_event()

    def wait() -> list[NDArray[Any]]:
        copied.synchronize()
        return [copy.numpy() for copy in copies]

    return wait


@dataclass
class Budget:
    """How much to take on at once. It is halved, for good, whenever the GPU's memory runs out."""

    size: int

    def run(self, work: Callable[[int], Result]) -> Result:
        while True:
            try:
                return work(self.size)
            except torch.OutOfMemoryError:
                if self.size <= 1:
                    raise
            self.size //= 2
            torch.cuda.empty_cache()  # Only here has the failed attempt let go of its tensors.
