"""How long, how fast and where to train."""

import os
from dataclasses import asdict, dataclass
from typing import Any

# These change how a run is carried out and not which run it is, so they may differ on resuming.
_INCIDENTAL = ("device", "precision", "workers", "checkpoint_every")
THREE_STAGE = "three-stage"


@dataclass(frozen=True)
class Settings:
    epochs: float = 3
    max_steps: int | None = None
    """Optimiser steps, in place of `epochs`."""
    batch_size: int = 32
    """In one forward pass of one process."""
    batch_seconds: float | None = None
    """Of audio, padding included, in one forward pass. `batch_size` is then a limit."""
    accumulate: int = 1
    learning_rate: float = 5e-5
    warmup: float = 0.06
    """A number of steps or, below 1, a share of them."""
    schedule: str = "linear"
    """`three-stage`, or one of transformers' names for a schedule."""
    weight_decay: float = 0.01
    betas: tuple[float, float] = (0.9, 0.999)
    clip: float = 1.0
    eval_every: int | None = None
    """Steps between evaluations; by default an epoch."""
    patience: int | None = None
    checkpoint_every: float = 5
    """Minutes. There is also a checkpoint after each evaluation."""
    seed: int = 0
    device: str = "auto"
    precision: str = "auto"
    workers: int | None = None
    """By default none beside a CPU that trains, and a few beside a GPU."""

    def identity(self) -> dict[str, Any]:
        chosen = {name: value for name, value in asdict(self).items() if name not in _INCIDENTAL}
        return chosen | {"processes": process_count()}


def process_count() -> int:
    """More than one under torchrun."""
    return int(os.environ.get("WORLD_SIZE", 1))


def process_rank() -> int:
    return int(os.environ.get("RANK", 0)) if process_count() > 1 else 0
