"""BERT, RoBERTa and XLM-R without padding: all tokens of a batch are rows of one matrix."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from ..hub import ModelFiles
from .hardware import linear
from .loading import loading

Function = Callable[[Tensor], Tensor]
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
    """Memory-mapped, and named as in a bare encoder saved today."""
    weights: dict[str, Tensor] = {}
    for path in sorted(files.folder.glob("model*.safetensors")):
        weights |= load_file(path)
    for path in [] if weights else sorted(files.folder.glob("pytorch_model*.bin")):
        weights |= torch.load(path, map_location="cpu", weights_only=True)
    if not weights:
        raise FileNotFoundError("no model.safetensors or pytorch_model.bin")
    return {_modern(name): tensor for name, tensor in weights.items()}


def _modern(name: str) -> str:
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


class PackedBert:
    def __init__(self, files: ModelFiles, device: torch.device, dtype: torch.dtype) -> None:
        self.device, self.dtype = device, dtype
        self.config: dict[str, Any] = files.read_json("config.json")
        with loading(files):
            self.weights = read_weights(files)
            self._words = self.weights["embeddings.word_embeddings.weight"].to(device)
            # RoBERTa counts positions from one past its padding id.
            roberta = self.config["model_type"] != "bert"
            skipped = self.config.get("pad_token_id", 1) + 1 if roberta else 0
            places = self.weights["embeddings.position_embeddings.weight"][skipped:].float()
            segment = self.weights["embeddings.token_type_embeddings.weight"][0].float()
            self._places = (places + segment).to(device)
            self._norm = self.norm("embeddings.LayerNorm")
            count = self.config["num_hidden_layers"]
            self.layers = [Layer(self, f"encoder.layer.{i}.") for i in range(count)]
        self.depth, self.width, self.window = count + 1, self._words.shape[1], len(places)

    def dense(self, *names: str, gelu: bool = False) -> Function:
        """The linear layers of these names, side by side as one."""
        weight, bias = (
            torch.cat([self.weights[f"{name}.{part}"] for name in names]).to(
                self.device, self.dtype
            )
            for part in ("weight", "bias")
        )
        apply = linear(weight, bias, gelu)
        return lambda x: apply(x.to(self.dtype))

    def norm(self, name: str) -> Function:
        """In fp32 at any precision, as are the sums between layers: that is where error builds."""
        weight, bias = (
            self.weights[f"{name}.{p}"].to(self.device).float() for p in ("weight", "bias")
        )
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        return lambda x: functional.layer_norm(x, weight.shape, weight, bias, epsilon)

    def states(self, ids: Tensor, lengths: Sequence[int]) -> Iterator[Tensor]:
        """Each layer's (tokens, width) output in turn, from the embeddings up."""
        runs = [(len(list(same)), length) for length, same in groupby(lengths)]
        places = torch.cat([torch.arange(length).repeat(count) for count, length in runs])
        hidden = self._norm(self._words[ids].float() + self._places[places.to(self.device)])
        yield hidden
        for layer in self.layers:
            hidden = layer(hidden, runs)
            yield hidden


class Layer:
    def __init__(self, model: PackedBert, name: str) -> None:
        self._heads = model.config["num_attention_heads"]
        self._qkv = model.dense(*(f"{name}attention.self.{p}" for p in ("query", "key", "value")))
        self._mix = model.dense(f"{name}attention.output.dense")
        self._first_norm = model.norm(f"{name}attention.output.LayerNorm")
        self._up = model.dense(f"{name}intermediate.dense", gelu=True)
        self._down = model.dense(f"{name}output.dense")
        self._last_norm = model.norm(f"{name}output.LayerNorm")
        self.adapter: Function | None = None
        """Reads the layer's usual output; what it gives is added before the last norm."""

    def __call__(self, hidden: Tensor, runs: list[tuple[int, int]]) -> Tensor:
        attended = self._mix(self._attend(self._qkv(hidden), runs))
        hidden = self._first_norm(attended.float().add_(hidden))
        summed = self._down(self._up(hidden)).float().add_(hidden)
        if self.adapter:
            summed += self.adapter(self._last_norm(summed))
        return self._last_norm(summed)

    def _attend(self, qkv: Tensor, runs: list[tuple[int, int]]) -> Tensor:
        """Neighbouring texts of one length form a batch that needs no mask."""
        outputs = []
        pieces = qkv.split([count * length for count, length in runs])
        for piece, (count, length) in zip(pieces, runs, strict=True):
            query, key, value = piece.view(count, length, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
            mixed = functional.scaled_dot_product_attention(query, key, value)
            outputs.append(mixed.transpose(1, 2).reshape(count * length, -1))
        return outputs[0] if len(outputs) == 1 else torch.cat(outputs)
