"""The transfer paper's probe: one affine layer, trained by Adam with no scaling or penalty."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.optim.adam import adam

from ..encoders.kernels import cpu_has_bf16
from .features import Features


class Schedule(NamedTuple):
    epochs: int
    batch: int
    rate: float


PAPER = Schedule(10, 32, 1e-3)
SHORT = Schedule(3, 64, 3e-3)
"""For the probe that only ranks the layers, which the paper does not train."""

_CLASSES_FOR_BF16 = 24
# The optimiser class's defaults. Its own bookkeeping would take a good part of so small a step.
_ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0}
_ADAM |= {"amsgrad": False, "maximize": False, "fused": True}


def fit_adam(
    features: Features, labels: Tensor, classes: int, rows: int, schedule: Schedule, seed: int
) -> Tensor:
    """All layers in one batched product, with the gradient written out."""
    generator = torch.Generator().manual_seed(seed)
    width, device = features.width, features.device
    start = (2 * torch.rand(classes, width + 1, generator=generator) - 1) / width**0.5
    slopes = start[:, :-1].to(device).repeat(features.layers, 1, 1)
    biases = start[:, -1:].to(device).repeat(features.layers, 1, 1)
    weights = [slopes, biases]
    gradients, means, squares = ([*map(torch.zeros_like, weights)] for _ in range(3))
    by_slope, by_bias = gradients
    steps = [slopes.new_zeros(()) for _ in weights]
    identity = torch.eye(classes, device=device)
    # With many tags the two products are most of the work. The weights and Adam stay in fp32.
    halves = device.type == "cpu" and classes >= _CLASSES_FOR_BF16 and cpu_has_bf16()
    dtype = torch.bfloat16 if halves else torch.float32

    def chunks() -> Iterator[tuple[Tensor, Tensor]]:
        # Contiguous, or index_select would copy every row for each batch.
        return ((x.to(dtype).contiguous(), labels[span]) for span, x in features.chunks(0, rows))

    kept = list(chunks()) if features.in_memory else []
    for _ in range(schedule.epochs):
        for values, gold in kept or chunks():
            order = torch.randperm(len(gold), generator=generator).to(device)
            batches = zip(
                order.split(schedule.batch), gold[order].split(schedule.batch), strict=True
            )
            for batch, answers in batches:
                x = values.index_select(1, batch)
                errors = (slopes.to(dtype) @ x.mT).float().add_(biases).softmax(1)
                errors.sub_(identity.index_select(1, answers)).div_(len(batch))
                by_slope.copy_(errors.to(dtype) @ x)
                torch.sum(errors, 2, keepdim=True, out=by_bias)
                adam(weights, gradients, means, squares, [], steps, lr=schedule.rate, **_ADAM)
    return torch.cat([slopes, biases], 2)
