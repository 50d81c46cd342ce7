"""Folders that hold only bottleneck adapters, and name the frozen encoder under them."""

import hashlib
from dataclasses import replace

from safetensors.torch import load_file

from ..errors import DataError
from ..hub import ModelFiles, locate
from ..manifest import read_manifest
from .loading import loading
from .packed import PackedBert, read_weights
from .weights import Layer

ADAPTERS = "adapters.safetensors"


def weights_mark(files: ModelFiles) -> str:
    """Tells an adapter's base from any other. A revision also changes when a model's card does."""
    with loading(files):
        weight = read_weights(files)["encoder.layer.0.output.dense.weight"]
    return hashlib.sha256(weight.float().numpy().tobytes()).hexdigest()[:16]


def base_of(files: ModelFiles) -> ModelFiles:
    """Where the encoder's own weights and tokenizer are: for most models, the same place."""
    base = (read_manifest(files).get("head") or {}).get("base")
    if not base:
        return files
    try:
        frozen = locate(base["name"])
    except DataError as error:
        raise DataError(f"{files.name}: holds only adapters, which need {error}") from error
    if weights_mark(frozen) != base["weights"]:
        raise DataError(
            f"{files.name}: {frozen.name} has changed since these adapters were trained"
        )
    return frozen


def add_adapters(network: PackedBert, files: ModelFiles) -> None:
    def bottleneck(number: int) -> Layer:
        down, up = adapters.linear(f"{number}.down"), adapters.linear(f"{number}.up")
        return lambda x: up(down(x).relu_())

    with loading(files):
        adapters = replace(network.weights, tensors=load_file(files.folder / ADAPTERS))
        for number, block in enumerate(network.blocks[:-1]):
            block.adapter = bottleneck(number)
