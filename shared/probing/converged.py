"""L2-regularised logistic regression on standardised features, for many layers at once."""

from collections import deque
from collections.abc import Callable

import torch
from torch import Tensor

from .features import Features, logits

_SAMPLE, _DAMPING = 1536, 0.05
_HISTORY = 8
_MOST_STEPS = 300
_TOLERANCE = 1e-3


class Regression:
    """L-BFGS, preconditioned by each layer's covariance, which cuts its steps several times over.

    Weights are kept for standardised features and folded back for each pass, so that the features
    themselves are never rewritten.
    """

    def __init__(
        self, features: Features, labels: Tensor, classes: int, train: int, c: float
    ) -> None:
        self._features, self._labels = features, labels
        sample = next(features.chunks(0, train))[1]
        self._mean, self._c, self._curvature = sample.mean(1, keepdim=True), c, 0.5 / classes
        self._factors, scales = [], []
        self._solver = "cpu" if sample.is_mps else sample.device  # MPS cannot solve.
        for layer, mean in zip(sample, self._mean, strict=True):
            centred = layer - mean
            spread = centred.square().mean(0).sqrt()
            # A feature that is constant but for rounding must not be blown up into noise.
            scales.append(torch.where(spread > 1e-5 * mean[0].abs() + 1e-20, 1 / spread, 0))
            some = centred[:_SAMPLE] * scales[-1]  # Rows come shuffled.
            hessian = (some.T @ some).mul_(self._curvature / len(some)).to(self._solver)
            hessian.diagonal().add_(1 / (c * train) + _DAMPING * self._curvature)
            self._factors.append(torch.linalg.cholesky(hessian))
        self._scale = torch.stack(scales)[:, None]
        self._weights = self._mean.new_zeros(features.layers, classes, features.width + 1)
        prior = torch.bincount(labels[:train], minlength=classes) + 0.01
        self._weights[:, :, -1] = (prior / prior.sum()).log()

    def fit(self, rows: int) -> Tensor:
        """The probe for the first `rows` rows, starting from the last one fitted."""
        self._weights = _minimise(lambda w: self._loss(w, rows), self._precondition, self._weights)
        return self._probe(self._weights)

    def _probe(self, weights: Tensor) -> Tensor:
        slopes = weights[:, :, :-1] * self._scale
        return torch.cat([slopes, weights[:, :, -1:] - (slopes * self._mean).sum(2, True)], 2)

    def _loss(self, weights: Tensor, rows: int) -> tuple[Tensor, Tensor]:
        probe, slopes = self._probe(weights), weights[:, :, :-1]
        loss = slopes.square().sum((1, 2)) / (2 * self._c)
        by_slope, by_bias = torch.zeros_like(slopes), torch.zeros_like(weights[:, :, -1:])
        for span, x in self._features.chunks(0, rows):
            labels, columns = self._labels[span], torch.arange(x.shape[1], device=x.device)
            errors = logits(probe, x).log_softmax(1)
            loss -= errors[:, labels, columns].sum(1)
            errors.clamp_(min=-40).exp_()[:, labels, columns] -= 1  # Denormals are very slow.
            by_slope.baddbmm_(errors, x)
            by_bias += errors.sum(2, keepdim=True)
        by_slope = (by_slope - by_bias * self._mean) * self._scale + slopes / self._c
        return loss / rows, torch.cat([by_slope, by_bias], 2) / rows

    def _precondition(self, gradient: Tensor) -> Tensor:
        out = (gradient / self._curvature).to(self._solver)
        for layer, factor in zip(out, self._factors, strict=True):
            half = torch.linalg.solve_triangular(factor, layer[:, :-1].T, upper=False)
            layer[:, :-1] = (
                torch.linalg.solve_triangular(factor.T, half, upper=True).T * self._curvature
            )
        return out.to(gradient.device)


def _dot(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum((1, 2), keepdim=True)


def _minimise(
    objective: Callable[[Tensor], tuple[Tensor, Tensor]],
    precondition: Callable[[Tensor], Tensor],
    point: Tensor,
) -> Tensor:
    """One problem a layer. A step that fails to descend is tried again, shorter."""
    loss, gradient = objective(point)
    history: deque[tuple[Tensor, Tensor, Tensor]] = deque(maxlen=_HISTORY)
    length = stretch = torch.ones_like(point[:, :1, :1])
    for _ in range(_MOST_STEPS):
        direction, alphas = -gradient, []
        for step, change, weight in reversed(history):
            alphas.append(weight * _dot(step, direction))
            direction = direction.addcmul(alphas[-1], change, value=-1)
        direction = precondition(direction) * stretch
        for (step, change, weight), alpha in zip(history, reversed(alphas), strict=True):
            direction.addcmul_(alpha - weight * _dot(change, direction), step)
        promised = -_dot(gradient, direction)
        # What a full step promises estimates how far the loss is from its minimum.
        moving = promised > _TOLERANCE * loss.view_as(promised)
        if not moving.any():
            break
        step = direction * length * moving
        new_loss, new_gradient = objective(point + step)
        better = (new_loss <= loss).view_as(promised)
        change = new_gradient - gradient
        bend = _dot(step, change)
        usable = better & (bend > 1e-12)
        history.append((step, change, torch.where(usable, 1 / bend, 0)))
        stretch = torch.where(usable, bend / _dot(change, precondition(change)), stretch)
        length = torch.where(better, 1, length / 4)
        point = torch.where(better, point + step, point)
        gradient = torch.where(better, new_gradient, gradient)
        loss = torch.where(better.flatten(), new_loss, loss)
    return point
