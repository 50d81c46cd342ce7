"""What training needs of each family of recognisers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..errors import OptionError
from ..speech.audio import Samples
from ..speech.pretrained import at_model_rate
from .alphabets import add_controls

UNSCORED = -100


class Learner(nn.Module, ABC):
    """A transformers model with its processor. Calling it on a batch gives the loss."""

    model: Any
    processor: Any
    longest_seconds = 80.0
    builds_alphabet = False
    """Whether its vocabulary is new, and so takes any character."""

    def add_characters(self, characters: Sequence[str]) -> None:
        raise OptionError("--add-characters: this model's tokens are not characters")

    def add_controls(self, tokens: Sequence[str]) -> list[int]:
        return add_controls(self.processor.tokenizer, tokens)

    @abstractmethod
    def fit_vocabulary(self) -> None:
        """Give the network a row for each token that was added."""

    def encode(self, texts: list[str]) -> list[list[int]]:
        return list(self.processor.tokenizer(texts, add_special_tokens=False)["input_ids"])

    @abstractmethod
    def too_long(self, ids: Sequence[int], seconds: float) -> str | None:
        """Why the model cannot learn so many tokens from so long a clip."""

    def cost(self, seconds: float) -> float:
        """The seconds that a clip takes up in a batch."""
        return seconds

    def collate(self, clips: Sequence[Samples], labels: Sequence[list[int]]) -> dict[str, Tensor]:
        audio, rate = at_model_rate(clips, self.processor)
        inputs = self.processor.feature_extractor(
            audio, sampling_rate=rate, padding=True, return_tensors="pt"
        )
        return {**inputs, "labels": padded(labels, UNSCORED)}

    def save(self, folder: Path) -> dict[str, Any]:
        """Returns what the manifest must say for the model to be run as it was trained."""
        self.model.save_pretrained(folder)
        self.processor.save_pretrained(folder)
        return {}


def padded(rows: Sequence[Sequence[int]], filler: int) -> Tensor:
    return pad_sequence([torch.tensor(row, dtype=torch.long) for row in rows], True, filler)


def widened(layer: nn.Linear, rows: int) -> nn.Linear:
    """The same layer with more outputs, which start as unlikely as its least likely one."""
    if layer.out_features >= rows:
        return layer
    wider = nn.Linear(layer.in_features, rows)
    wider.weight.data[:] = layer.weight.data.mean(0)
    wider.bias.data[:] = layer.bias.data.min()
    wider.weight.data[: layer.out_features] = layer.weight.data
    wider.bias.data[: layer.out_features] = layer.bias.data
    return wider


def over_limit(ids: Sequence[int], limit: int) -> str | None:
    if len(ids) <= limit:
        return None
    return f"its transcript has {len(ids)} tokens, and the model's limit is {limit}"


def over_frames(ids: Sequence[int], seconds: float, frames_a_second: float) -> str | None:
    """CTC needs a frame for each token, and a blank one between a token and its repeat."""
    if len(ids) + sum(a == b for a, b in pairwise(ids)) <= seconds * frames_a_second:
        return None
    return f"its transcript has {len(ids)} tokens, too many for {seconds:.1f} s of audio"
