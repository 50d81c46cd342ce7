"""A head start for a small model's convolutions, which would need days of audio to find it.

The first layer starts as band-pass filters on the mel scale. Its activation rectifies them, and
the second layer averages each over 20 ms, which leaves a spectrogram. All of it is then trained.
"""

from typing import Any

import torch

from ..speech.audio import RATE

FILTER_BANK = {"conv_kernel": (160, 16, 3), "conv_stride": (20, 8, 2)}
_LOWEST_HERTZ, _HIGHEST_HERTZ = 100, 7000
_CYCLES = 3
"""A filter's window has a standard deviation of this many of its periods, where that fits."""


@torch.no_grad()
def start_as_filter_bank(feature_encoder: Any) -> None:
    first, second = (layer.conv.weight for layer in feature_encoder.conv_layers[:2])
    count, _, size = first.shape
    edges = torch.log1p(torch.tensor([_LOWEST_HERTZ, _HIGHEST_HERTZ]) / 700)
    hertz = 700 * torch.linspace(edges[0], edges[1], count).expm1()[:, None]
    cycles = hertz * (torch.arange(size) - size / 2) / RATE
    window = torch.exp(-((cycles / _CYCLES) ** 2) / 2) * torch.hann_window(size)
    first[:, 0] = window * torch.cos(2 * torch.pi * cycles)
    smoothing = torch.hann_window(second.shape[2])
    second[:] = torch.eye(count)[:, :, None] * smoothing / smoothing.sum()
