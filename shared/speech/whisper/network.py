"""Whisper's encoder and decoder, for inference alone.

Whisper pads every clip to 30 seconds, and has learnt to lean on that padding: cutting it off
costs accuracy. But neighbouring positions of padding are almost the same vector, so one can stand
for several, provided that attention counts it that many times. Adding log(n) to its attention
logit does exactly that. A short clip then takes about a quarter of the 1,500 positions.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ...encoders.hardware import linear
from ..audio import Samples
from .spectrogram import HOP, log_mel

Layer = Callable[[Tensor], Tensor]

_SAMPLES_A_POSITION = 2 * HOP
# Padding next to the speech is kept whole: between one and two of these steps (half a second).
_STEP = 25
_THINNING = 8


@dataclass(frozen=True)
class Weights:
    """The tensors under one prefix of a checkpoint, and where they are to run."""

    tensors: Mapping[str, Tensor]
    device: torch.device
    dtype: torch.dtype
    prefix: str = ""

    def __getitem__(self, name: str) -> Tensor:
        return self.tensors[self.prefix + name].to(self.device, self.dtype)

    def exact(self, name: str) -> Tensor:
        """In float32, whatever the working precision."""
        return self.tensors[self.prefix + name].to(self.device, torch.float32, copy=True)

    def under(self, name: str) -> "Weights":
        return Weights(self.tensors, self.device, self.dtype, f"{self.prefix}{name}.")

    def linear(self, *names: str, gelu: bool = False) -> Layer:
        """The named layers side by side, as one product."""
        weights = [self[f"{name}.weight"] for name in names]
        biases = [
            self[f"{name}.bias"]
            if f"{self.prefix}{name}.bias" in self.tensors
            else weight.new_zeros(len(weight))
            for name, weight in zip(names, weights, strict=True)
        ]
        return linear(torch.cat(weights), torch.cat(biases), gelu)

    def norm(self, name: str) -> Layer:
        """A layer norm from the float32 residual stream to the working precision."""
        weight, bias = self.exact(f"{name}.weight"), self.exact(f"{name}.bias")
        dtype = self.dtype
        return lambda x: functional.layer_norm(x, weight.shape, weight, bias).to(dtype)


class _Block:
    """What encoder and decoder layers have in common."""

    def __init__(self, weights: Weights, heads: int) -> None:
        self.heads = heads
        self.self_norm = weights.norm("self_attn_layer_norm")
        self.self_qkv = weights.under("self_attn").linear("q_proj", "k_proj", "v_proj")
        self.self_out = weights.linear("self_attn.out_proj")
        self.feed_norm = weights.norm("final_layer_norm")
        self.expand = weights.linear("fc1", gelu=True)
        self.contract = weights.linear("fc2")

    def split(self, x: Tensor, parts: int) -> Tensor:
        """(clips, length, parts * width) to (parts, clips, heads, length, head width)."""
        return x.view(*x.shape[:2], parts, self.heads, -1).permute(2, 0, 3, 1, 4)

    def feed(self, x: Tensor) -> Tensor:
        return self.contract(self.expand(self.feed_norm(x)))


class _DecoderBlock(_Block):
    def __init__(self, weights: Weights, heads: int) -> None:
        super().__init__(weights, heads)
        self.cross_norm = weights.norm("encoder_attn_layer_norm")
        self.cross_q = weights.linear("encoder_attn.q_proj")
        self.cross_kv = weights.under("encoder_attn").linear("k_proj", "v_proj")
        self.cross_out = weights.linear("encoder_attn.out_proj")


def _attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
    mixed = functional.scaled_dot_product_attention(query, key, value, mask)
    return mixed.transpose(1, 2).flatten(2)


class Encoder:
    """Audio to one vector a position."""

    def __init__(self, weights: Weights, config: Mapping[str, Any], *, thin: bool) -> None:
        self._thin = thin
        self._bands: int = config["num_mel_bins"]
        self._convolutions = [(weights[f"conv{n}.weight"], weights[f"conv{n}.bias"]) for n in "12"]
        self._positions = weights.exact("embed_positions.weight")
        self._blocks = [
            _Block(weights.under(f"layers.{n}"), config["encoder_attention_heads"])
            for n in range(config["encoder_layers"])
        ]
        self._norm = weights.norm("layer_norm")

    def __call__(self, clips: Sequence[Samples]) -> Iterator[tuple[Tensor, Tensor]]:
        """Each clip's vectors, and the log of how many positions each vector stands for."""
        # A CPU is fastest on what fits in its cache; a GPU wants all that it can get.
        together = 1 if self._positions.is_cpu else len(clips)
        for kept, run in groupby(clips, self._kept):
            alike = list(run)
            for first in range(0, len(alike), together):
                states, log_counts = self._encode(alike[first : first + together], kept)
                yield from ((state, log_counts) for state in states)

    def _kept(self, clip: Samples) -> int:
        """How many positions are computed in full. It depends on no other clip."""
        kept = (len(clip) // (_SAMPLES_A_POSITION * _STEP) + 2) * _STEP
        return min(kept, len(self._positions)) if self._thin else len(self._positions)

    def _encode(self, clips: Sequence[Samples], kept: int) -> tuple[Tensor, Tensor]:
        (weight1, bias1), (weight2, bias2) = self._convolutions
        x = torch.stack([log_mel(clip, 2 * kept, self._bands) for clip in clips]).to(weight1)
        x = functional.gelu(functional.conv1d(x, weight1, bias1, padding=1))
        x = functional.gelu(functional.conv1d(x, weight2, bias2, stride=2, padding=1)).mT

        total = len(self._positions)
        index = torch.arange(kept)
        log_counts = torch.zeros(kept)
        if stand_ins := math.ceil((total - kept) / _THINNING):
            share = (total - kept) / stand_ins
            index = torch.cat([index, kept + ((torch.arange(stand_ins) + 0.5) * share).long()])
            log_counts = functional.pad(log_counts, (0, stand_ins), value=math.log(share))
            # The convolutions give the same for all padding but the last position, at their edge.
            x = torch.cat([x[:, :-1], x[:, -2:-1].expand(-1, stand_ins + 1, -1)], dim=1)
        log_counts = log_counts.to(weight1)

        x = (x + self._positions[index]).contiguous()
        for block in self._blocks:
            query, key, value = block.split(block.self_qkv(block.self_norm(x)), 3)
            x += block.self_out(_attend(query, key, value, log_counts[None]))
            x += block.feed(x)
        return self._norm(x), log_counts


@dataclass
class Memory:
    """The keys and values of a batch, each (layers, 2, clips, heads, length, head width).

    A clip's beams share its row. Their tokens are appended side by side and never reordered:
    a mask shows each beam its own ancestors.
    """

    audio: Tensor
    audio_bias: Tensor
    text: Tensor
    length: int = 0

    def move(self, source: int, target: int) -> None:
        """Overwrite one clip's row with another's."""
        self.audio[:, :, target] = self.audio[:, :, source]
        self.audio_bias[target] = self.audio_bias[source]
        self.text[:, :, target, :, : self.length] = self.text[:, :, source, :, : self.length]


class Decoder:
    """Encoded audio and the tokens so far to the scores of the next token."""

    def __init__(self, weights: Weights, config: Mapping[str, Any]) -> None:
        self._heads: int = config["decoder_attention_heads"]
        self._heard: int = config["max_source_positions"]
        self._tokens = weights["embed_tokens.weight"]
        self._positions = weights.exact("embed_positions.weight")
        self._blocks = [
            _DecoderBlock(weights.under(f"layers.{n}"), self._heads)
            for n in range(config["decoder_layers"])
        ]
        self._norm = weights.norm("layer_norm")
        tied = config.get("tie_word_embeddings", True)
        root = Weights(weights.tensors, weights.device, weights.dtype)
        self._project = weights.linear("embed_tokens") if tied else root.linear("proj_out")

    def most_clips(self, slots: int) -> int:
        """How many clips' keys and values fit in a quarter of a GPU, or in 2 GB elsewhere."""
        table = self._tokens
        room = torch.cuda.mem_get_info(table.device)[1] // 4 if table.is_cuda else 2 << 30
        return max(1, room // (2 * len(self._blocks) * (self._heard + slots) * table[0].nbytes))

    def remember(self, encoded: Sequence[tuple[Tensor, Tensor]], slots: int) -> Memory:
        """Start a batch, with room for `slots` tokens a clip."""
        longest = max(len(states) for states, _ in encoded)
        rows = (len(self._blocks), 2, len(encoded), self._heads)
        head_width = self._tokens.shape[1] // self._heads
        audio = self._tokens.new_empty(*rows, longest, head_width)
        bias = self._tokens.new_full((len(encoded), 1, 1, longest), -math.inf)
        for row, (states, log_counts) in enumerate(encoded):
            bias[row, ..., : len(states)] = log_counts
            audio[:, :, row, :, len(states) :] = 0
            for layer, block in zip(audio, self._blocks, strict=True):
                layer[:, row, :, : len(states)] = block.split(block.cross_kv(states[None]), 2)[:, 0]
        return Memory(audio, bias, self._tokens.new_empty(*rows, slots, head_width))

    def read(self, memory: Memory, tokens: Tensor, positions: Tensor, visible: Tensor) -> Tensor:
        """Append (clips, n) tokens to the first rows of `memory`, and return their states.

        `visible` is (clips, n, slots in use): the slots that each new token may attend to.
        """
        clips, start = len(tokens), memory.length
        memory.length += tokens.shape[1]
        x = self._tokens[tokens] + self._positions[positions]
        mask = torch.where(visible[:, None], 0.0, -math.inf).to(self._tokens)
        texts, audios = memory.text[:, :, :clips, :, : memory.length], memory.audio[:, :, :clips]
        for block, text, audio in zip(self._blocks, texts, audios, strict=True):
            qkv = block.split(block.self_qkv(block.self_norm(x)), 3)
            text[:, :, :, start:] = qkv[1:]
            x += block.self_out(_attend(qkv[0], text[0], text[1], mask))
            query = block.split(block.cross_q(block.cross_norm(x)), 1)[0]
            x += block.cross_out(_attend(query, audio[0], audio[1], memory.audio_bias[:clips]))
            x += block.feed(x)
        return x

    def logits(self, states: Tensor) -> Tensor:
        return self._project(self._norm(states)).float()
