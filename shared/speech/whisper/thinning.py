"""Thin padding.

Whisper pads every clip to 30 seconds, and has learnt to lean on that padding: cutting it off
costs accuracy. But neighbouring positions of padding are almost the same vector, so one can stand
for several, provided that attention counts it that many times. Adding log(n) to its attention
logit does exactly that. A short clip then takes about a quarter of the 1,500 positions.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

from ..audio import RATE
from .spectrogram import HOP

_SAMPLES_A_POSITION = 2 * HOP
# Padding next to the speech is kept whole: between one and two of these steps (half a second).
_STEP = 25
_THINNING = 8


def seconds_of(positions: int) -> float:
    return positions * _SAMPLES_A_POSITION / RATE


def kept_positions(samples: int, total: int) -> int:
    """How many of the `total` positions are computed in full. It depends on no other clip."""
    return min((samples // (_SAMPLES_A_POSITION * _STEP) + 2) * _STEP, total)


def thin_length(kept: int, total: int) -> int:
    return kept + math.ceil((total - kept) / _THINNING)


def with_stand_ins(convolved: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
    """The first layer's input, from (clips, kept, width); and the log of each vector's count."""
    kept, total = convolved.shape[1], len(positions)
    index, log_counts = torch.arange(kept), torch.zeros(kept)
    if stand_ins := thin_length(kept, total) - kept:
        share = (total - kept) / stand_ins
        index = torch.cat([index, kept + ((torch.arange(stand_ins) + 0.5) * share).long()])
        log_counts = functional.pad(log_counts, (0, stand_ins), value=math.log(share))
        # The convolutions give the same for all padding but the last position, at their edge.
        padding = convolved[:, -2:-1].expand(-1, stand_ins + 1, -1)
        convolved = torch.cat([convolved[:, :-1], padding], dim=1)
    return (convolved + positions[index]).contiguous(), log_counts.to(convolved)
