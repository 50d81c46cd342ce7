"""A checkpoint's tensors, and the layers made of them, without importing transformers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from .kernels import linear

Layer = Callable[[Tensor], Tensor]


def read_tensors(folder: Path) -> dict[str, Tensor]:
    """Every weight, from one file or from shards; memory-mapped where the format allows."""
    if files := _shards(folder, "model", "safetensors"):
        shards = [load_file(file) for file in files]
    elif files := _shards(folder, "pytorch_model", "bin"):
        shards = [torch.load(file, map_location="cpu", weights_only=True) for file in files]
    else:
        raise FileNotFoundError("no model.safetensors or pytorch_model.bin")
    return {name: tensor for shard in shards for name, tensor in shard.items()}


def _shards(folder: Path, stem: str, suffix: str) -> list[Path]:
    return [*folder.glob(f"{stem}.{suffix}")] or sorted(folder.glob(f"{stem}-*-of-*.{suffix}"))


@dataclass(frozen=True)
class Weights:
    """The tensors under one prefix of a checkpoint, and where they are to run."""

    tensors: Mapping[str, Tensor]
    device: torch.device
    dtype: torch.dtype
    epsilon: float = 1e-5
    prefix: str = ""

    def __getitem__(self, name: str) -> Tensor:
        return self.tensors[self.prefix + name].to(self.device, self.dtype)

    def exact(self, name: str) -> Tensor:
        """In float32, whatever the working precision."""
        return self.tensors[self.prefix + name].to(self.device, torch.float32, copy=True)

    def under(self, name: str) -> "Weights":
        return replace(self, prefix=f"{self.prefix}{name}.")

    def linear(self, *names: str, gelu: bool = False) -> Layer:
        """The named layers side by side, as one product in the working precision."""
        weights = [self[f"{name}.weight"] for name in names]
        biases = [
            self[f"{name}.bias"]
            if f"{self.prefix}{name}.bias" in self.tensors
            else weight.new_zeros(len(weight))
            for name, weight in zip(names, weights, strict=True)
        ]
        apply, dtype = linear(torch.cat(weights), torch.cat(biases), gelu), self.dtype
        return lambda x: apply(x.to(dtype))

    def norm(self, name: str) -> Layer:
        """In float32, as the sums between layers are: that is where error builds."""
        weight, bias = self.exact(f"{name}.weight"), self.exact(f"{name}.bias")
        epsilon = self.epsilon
        return lambda x: functional.layer_norm(x, weight.shape, weight, bias, epsilon)
