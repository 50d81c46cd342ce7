"""The transfer paper's probe: one affine layer, Adam at 0.001, ten epochs, batches of 32."""

import torch
from torch import Tensor

from .features import Features

_EPOCHS, _BATCH, _RATE = 10, 32, 1e-3


def fit_adam(
    features: Features, labels: Tensor, classes: int, rows: int, seed: int, haste: int = 1
) -> Tensor:
    """All layers in one batched product, with the gradient written out.

    `haste` takes that many times fewer, larger and longer steps along about the same path.
    """
    generator = torch.Generator().manual_seed(seed)
    width, device = features.width, features.device
    start = (2 * torch.rand(classes, width + 1, generator=generator) - 1) / width**0.5
    slopes = start[:, :-1].to(device).repeat(features.layers, 1, 1)
    biases = start[:, -1:].to(device).repeat(features.layers, 1, 1)
    slopes.grad, biases.grad = by_slope, by_bias = (
        torch.zeros_like(slopes),
        torch.zeros_like(biases),
    )
    optimiser = torch.optim.Adam([slopes, biases], _RATE * haste**0.5, fused=True)
    identity = torch.eye(classes, device=device)
    for _ in range(_EPOCHS):
        for span, values in features.chunks(0, rows):
            order = torch.randperm(values.shape[1], generator=generator).to(device)
            for batch in order.split(_BATCH * haste):
                x = values.index_select(1, batch)
                errors = torch.baddbmm(biases, slopes, x.mT).softmax(1)
                errors.sub_(identity[:, labels[span][batch]]).div_(len(batch))
                torch.bmm(errors, x, out=by_slope)
                torch.sum(errors, 2, keepdim=True, out=by_bias)
                optimiser.step()
    return torch.cat([slopes, biases], 2)
