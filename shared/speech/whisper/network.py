"""Whisper's encoder and decoder, for inference alone."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ...encoders.weights import Weights
from ..audio import Samples
from .spectrogram import log_mel
from .thinning import kept_positions, with_stand_ins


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
        total = len(self._positions)
        return kept_positions(len(clip), total) if self._thin else total

    def _encode(self, clips: Sequence[Samples], kept: int) -> tuple[Tensor, Tensor]:
        (weight1, bias1), (weight2, bias2) = self._convolutions
        x = torch.stack([log_mel(clip, 2 * kept, self._bands) for clip in clips]).to(weight1)
        x = functional.gelu(functional.conv1d(x, weight1, bias1, padding=1))
        x = functional.gelu(functional.conv1d(x, weight2, bias2, stride=2, padding=1)).mT
        x, log_counts = with_stand_ins(x, self._positions)
        for block in self._blocks:
            query, key, value = block.split(block.self_qkv(block.self_norm(x)), 3)
            x += block.self_out(_attend(query, key, value, log_counts[None]))
            x += block.feed(x)
        return self._norm(x).to(weight1), log_counts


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
        root = replace(weights, prefix="")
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
