"""Whisper's input: a log-mel spectrogram at 100 frames a second."""

from functools import cache

import numpy as np
import torch

from ..audio import RATE, Samples

HOP = 160
_FFT = 400


def log_mel(clip: Samples, frames: int, bands: int) -> torch.Tensor:
    """The (bands, frames) spectrogram of the clip followed by silence."""
    padded = torch.from_numpy(np.pad(clip, (0, frames * HOP - len(clip))))
    spectrum = torch.stft(padded, _FFT, HOP, window=torch.hann_window(_FFT), return_complex=True)
    level = (_filters(bands) @ spectrum[:, :-1].abs().square()).clamp(min=1e-10).log10()
    return (level.clamp(min=level.max() - 8) + 4) / 4


@cache
def _filters(bands: int) -> torch.Tensor:
    """Triangles of equal area on Slaney's mel scale: linear to 1 kHz, logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * step))
    bins = np.fft.rfftfreq(_FFT, 1 / RATE)
    corners = zip(edges, edges[1:], edges[2:], strict=False)
    triangles = [np.interp(bins, (a, b, c), (0, 2 / (c - a), 0)) for a, b, c in corners]
    return torch.from_numpy(np.array(triangles, np.float32))
