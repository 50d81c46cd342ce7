"""BERT, RoBERTa and XLM-R without padding: all tokens of a batch are rows of one matrix."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from ..hub import ModelFiles
from .hardware import send
from .kernels import Attention, attention
from .loading import loading
from .weights import Layer, Weights, read_tensors

_FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert")


def supports(files: ModelFiles) -> bool:
    config = files.read_json("config.json")
    return (
        config.get("model_type") in _FAMILIES
        and config.get("position_embedding_type", "absolute") == "absolute"
        and config.get("hidden_act", "gelu") == "gelu"
        and not config.get("is_decoder")
        and not config.get("quantization_config")
    )


def read_weights(files: ModelFiles) -> dict[str, Tensor]:
    """Named as in a bare encoder saved today."""
    return {_modern(name): tensor for name, tensor in read_tensors(files.folder).items()}


def _modern(name: str) -> str:
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


class PackedBert:
    def __init__(self, files: ModelFiles, device: torch.device, dtype: torch.dtype) -> None:
        config = files.read_json("config.json")
        with loading(files):
            tensors, self._heads = read_weights(files), config["num_attention_heads"]
            self.weights = Weights(tensors, device, dtype, config.get("layer_norm_eps", 1e-12))
            embeddings = self.weights.under("embeddings")
            self._words = tensors["embeddings.word_embeddings.weight"].to(device)
            # RoBERTa counts positions from one past its padding id.
            skipped = 0 if config["model_type"] == "bert" else config.get("pad_token_id", 1) + 1
            self._places = embeddings.exact("position_embeddings.weight")[skipped:]
            self._places += embeddings.exact("token_type_embeddings.weight")[0]
            self._norm = embeddings.norm("LayerNorm")
            count = config["num_hidden_layers"]
            self.blocks = [Block(self.weights.under(f"encoder.layer.{i}")) for i in range(count)]
        self.depth, self.width, self.window = count + 1, self._words.shape[1], len(self._places)

    def states(self, ids: Tensor, lengths: Sequence[int]) -> Iterator[Tensor]:
        """Each layer's (tokens, width) output in turn, from the embeddings up."""
        places = np.arange(len(ids)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        hidden = self._norm(self._words[ids] + self._places[send(places, ids.device)])
        yield hidden
        within = attention(lengths, self.width // self._heads, ids.device, self.weights.dtype)
        for block in self.blocks:
            hidden = block(hidden, lambda qkv: within(qkv.view(len(ids), 3, self._heads, -1)))
            yield hidden


class Block:
    def __init__(self, weights: Weights) -> None:
        self._qkv = weights.under("attention.self").linear("query", "key", "value")
        self._mix = weights.linear("attention.output.dense")
        self._first_norm = weights.norm("attention.output.LayerNorm")
        self._up = weights.linear("intermediate.dense", gelu=True)
        self._down = weights.linear("output.dense")
        self._last_norm = weights.norm("output.LayerNorm")
        self.adapter: Layer | None = None
        """Reads the layer's usual output; what it gives is added before the last norm."""

    def __call__(self, hidden: Tensor, attend: Attention) -> Tensor:
        hidden = self._first_norm(_plus(self._mix(attend(self._qkv(hidden))), hidden))
        summed = _plus(self._down(self._up(hidden)), hidden)
        if self.adapter:
            summed += self.adapter(self._last_norm(summed))
        return self._last_norm(summed)


def _plus(change: Tensor, hidden: Tensor) -> Tensor:
    """In float32: in place on a CPU, and on a GPU in one pass over the memory."""
    return change.float().add_(hidden) if change.is_cpu else hidden + change
