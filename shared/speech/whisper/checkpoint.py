"""Read a Whisper folder in the layout of transformers, without the cost of importing it."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer

from ...encoders.loading import load_tokenizer
from ...errors import DataError
from ...hub import ModelFiles


def read_tensors(folder: Path) -> dict[str, torch.Tensor]:
    """Every weight, from one file or from shards."""
    if files := _shards(folder, "model", "safetensors"):
        shards = [load_file(file) for file in files]
    elif files := _shards(folder, "pytorch_model", "bin"):
        shards = [torch.load(file, map_location="cpu", weights_only=True) for file in files]
    else:
        raise DataError(f"{folder}: holds no model.safetensors or pytorch_model.bin")
    return {name: tensor for shard in shards for name, tensor in shard.items()}


def read_tokenizer(files: ModelFiles) -> Tokenizer:
    file = files.folder / "tokenizer.json"
    # Many fine-tuned models have only the older vocabulary files, which transformers converts.
    return (
        Tokenizer.from_file(str(file)) if file.exists() else load_tokenizer(files).backend_tokenizer
    )


def fingerprint(tensors: Mapping[str, torch.Tensor]) -> str:
    """Names the weights wherever they are kept. Tuning any layer changes it."""
    digest = hashlib.sha256()
    for name in sorted(tensors.keys() - {"proj_out.weight"}):
        digest.update(tensors[name].flatten()[:256].float().numpy().tobytes())
    return digest.hexdigest()[:16]


def _shards(folder: Path, stem: str, suffix: str) -> list[Path]:
    return [*folder.glob(f"{stem}.{suffix}")] or sorted(folder.glob(f"{stem}-*-of-*.{suffix}"))
