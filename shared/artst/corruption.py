"""A batch for pretraining: speech with spans masked, and text with spans taken out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..encoders.tokenizing import Ints
from ..speech.audio import RATE, Clip
from ..speech.whisper.spectrogram import HOP, log_mel
from ..training.corpus import Blocks
from .clips import samples_of
from .learner import padded
from .speecht5 import count_frames
from .units import Units

# SpeechT5's figures: spans of ten frames start at 8% of them; spans of text cover 30% of it.
_SPAN_STARTS, _SPAN_FRAMES = 0.08, 10
_TEXT_SHARE, _MEAN_TEXT_SPAN = 0.3, 3.5
_TOKENS_A_SECOND = 50
"""A step takes this much text for each second of speech, which costs the encoder as much."""


@dataclass(frozen=True)
class Corrupter:
    clips: Sequence[Clip]
    units: Units
    text: Blocks
    processor: Any
    config: Any

    def __call__(self, numbers: list[int]) -> dict[str, Tensor]:
        speech = self._speech(numbers)
        tokens = _TOKENS_A_SECOND * speech["audio"].numel() / RATE
        chosen = np.random.randint(len(self.text), size=max(1, round(tokens / self.text.size)))
        return speech | self._text([self.text[int(n)] for n in chosen])

    def _speech(self, numbers: list[int]) -> dict[str, Tensor]:
        """Each clip is cut, at a random place, to the shortest, so that none needs padding."""
        whole = [samples_of(self.clips[n]) for n in numbers]
        size = min(map(len, whole))
        frames, audio, units = count_frames(self.config, size), [], []
        for number, samples in zip(numbers, whole, strict=True):
            start, own = np.random.randint(len(samples) - size + 1), self.units[number]
            audio.append(samples[start : start + size])
            middles = start + (np.arange(frames) + 0.5) * size / frames
            units.append(own[(middles * len(own) / len(samples)).astype(int)].astype(np.int64))
        inputs = self.processor.feature_extractor(audio, sampling_rate=RATE, return_tensors="pt")
        bands, together = self.config.num_mel_bins, self.config.reduction_factor
        mel = torch.stack([log_mel(each, -(-size // HOP), bands).T for each in audio])
        return {
            "audio": inputs["input_values"],
            "masked": mask_spans(len(audio), frames),
            "units": torch.from_numpy(np.stack(units)),
            "mel": mel[:, : mel.shape[1] // together * together],
        }

    def _text(self, blocks: list[Ints]) -> dict[str, Tensor]:
        tokenizer = self.processor.tokenizer
        noisy = [infill(block, tokenizer.convert_tokens_to_ids("<mask>")) for block in blocks]
        return {
            "noisy": padded(noisy, tokenizer.pad_token_id),
            "text": torch.from_numpy(np.stack(blocks)),
        }


def mask_spans(clips: int, frames: int) -> Tensor:
    """Spans may overlap, and each clip has at least one."""
    count = max(1, int(_SPAN_STARTS * frames + np.random.rand()))
    firsts = torch.rand(clips, max(1, frames - _SPAN_FRAMES + 1)).argsort(1)[:, :count]
    starts = functional.pad(
        torch.zeros(clips, frames).scatter_(1, firsts, 1), (_SPAN_FRAMES - 1, 0)
    )
    return functional.max_pool1d(starts, _SPAN_FRAMES, 1).bool()


def infill(ids: Ints, mask: int) -> list[int]:
    """BART's text infilling: one mask stands for a span, whose length it does not show."""
    hidden = np.zeros(len(ids), bool)
    while hidden.mean() < _TEXT_SHARE:
        start = np.random.randint(len(ids))
        hidden[start : start + np.random.poisson(_MEAN_TEXT_SPAN)] = True
    shown = ~hidden | (np.diff(hidden, prepend=False) & hidden)
    return list(np.where(hidden, mask, ids)[shown].tolist())
