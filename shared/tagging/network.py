"""An encoder with a head to train: transformers' own, or ours with pooling and adapters."""

from collections import OrderedDict
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from ..encoders import packed
from ..encoders.adapters import ADAPTERS, weights_mark
from ..encoders.hardware import choose_device
from ..encoders.heads import HEAD
from ..encoders.loading import load_model, load_tokenizer
from ..errors import DataError, OptionError
from ..hub import ModelFiles
from .recipes import Recipe

UNSCORED = -100
_REDUCTION = 16
"""Pfeiffer's ratio of a layer's width to its bottleneck's."""
_HEADS = ("classif", "pooler", "score", "head.", "sequence_summary", "logits_proj")
_DROPOUTS = ("hidden_dropout_prob", "attention_probs_dropout_prob", "dropout", "attention_dropout")


class Network(nn.Module):
    def __init__(self, files: ModelFiles, labels: list[str], words: bool, recipe: Recipe) -> None:
        super().__init__()
        if recipe.adapter and not packed.supports(files):
            raise OptionError(f"--adapter needs a BERT, RoBERTa or XLM-R, unlike {files.name}")
        self._files, self._pool = files, "per-word" if words else recipe.pool
        own_head = recipe.adapter or self._pool in ("max", "mean")
        task = "ForTokenClassification" if words else "ForSequenceClassification"
        self.model = _load(files, "" if own_head else task, labels, recipe.dropout)
        if choose_device(recipe.settings.device).type == "cpu":
            # On sentences, the fused kernel's backward pass takes as long as all the rest.
            self.model.set_attn_implementation("eager")
        width = self.model.config.hidden_size
        self.head = _head(width, len(labels), words, recipe.dropout) if own_head else None
        self.adapters = nn.ModuleList()
        if recipe.adapter:
            self.model.requires_grad_(False)
            for layer in self.model.encoder.layer[:-1]:
                self.adapters.append(_bottleneck(width))
                layer.output.LayerNorm.register_forward_pre_hook(partial(_adapt, self.adapters[-1]))
        self.offsets: Tensor
        """Added to the logits in the loss alone, to favour rare classes."""
        self.register_buffer("offsets", torch.zeros(len(labels)), persistent=False)

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor | None = None
    ) -> dict[str, Tensor]:
        output = self.model(input_ids=input_ids, attention_mask=attention_mask)
        if self.head is None:
            logits = output.logits
        else:
            logits = self.head(self._pooled(output.last_hidden_state, attention_mask[..., None]))
        if labels is None:
            return {"logits": logits}
        shifted = (logits.float() + self.offsets).flatten(0, -2)
        total = functional.cross_entropy(shifted, labels.flatten(), reduction="sum")
        return {"loss": total / (labels != UNSCORED).sum().clamp(min=1)}

    def _pooled(self, states: Tensor, mask: Tensor) -> Tensor:
        if self._pool == "max":
            return states.masked_fill(mask == 0, -torch.inf).amax(1)
        if self._pool == "mean":
            return (states * mask).sum(1) / mask.sum(1)
        return states[:, 0] if self._pool == "cls" else states

    def narrow_embeddings(self, ids: Tensor) -> None:
        """Train only the rows of these tokens, since no other row has a gradient.

        A multilingual table is most of its model, and stepping it most of a CPU's time.
        """
        table = self.model.get_input_embeddings()
        if type(table) is nn.Embedding and not (
            self.adapters or self.model.config.is_encoder_decoder
        ):
            self.model.set_input_embeddings(_SomeRows(table, ids.unique()))

    def save(self, folder: Path) -> dict[str, Any] | None:
        """Returns what the manifest must say of a head that is not transformers' own."""
        if isinstance(table := self.model.get_input_embeddings(), _SomeRows):
            self.model.set_input_embeddings(table.widened())
        base = None
        if self.adapters:
            self.model.config.save_pretrained(folder)
            save_file(self.adapters.state_dict(), folder / ADAPTERS)
            files = self._files
            local = Path(files.name).expanduser() == files.folder
            name = str(files.folder.resolve()) if local else files.name
            base = {"name": name, "weights": weights_mark(files)}
        else:
            self.model.save_pretrained(folder)
            load_tokenizer(self._files).save_pretrained(folder)
        if self.head is None:
            return None
        save_file(self.head.state_dict(), folder / HEAD)
        return {"pool": self._pool, "base": base}


def _load(files: ModelFiles, task: str, labels: list[str], dropout: float | None) -> Any:
    config = files.read_json("config.json")
    if (files.folder / ADAPTERS).exists():
        raise DataError(f"{files.name}: holds only adapters; train from the encoder under them")
    rates = {name: dropout for name in _DROPOUTS if name in config and dropout is not None}
    model = load_model(
        files,
        f"AutoModel{task}",
        fresh=_HEADS,
        id2label=dict(enumerate(labels)),
        label2id={label: number for number, label in enumerate(labels)},
        problem_type=None,
        ignore_mismatched_sizes=True,
        **rates,
    )
    # A head from earlier training gives its outputs other meanings, even where it fits.
    inner = set(model.base_model.modules())
    for layer in model.modules():
        if (
            isinstance(layer, nn.Linear)
            and layer not in inner
            and layer.out_features == len(labels)
        ):
            nn.init.normal_(layer.weight, std=0.02)
    return model


def _head(width: int, classes: int, words: bool, dropout: float | None) -> nn.Sequential:
    hidden = [] if words else [nn.Linear(width, width), nn.Tanh()]
    drop = nn.Dropout(0.1 if dropout is None else dropout)
    return nn.Sequential(*hidden, drop, nn.Linear(width, classes))


def _bottleneck(width: int) -> nn.Sequential:
    """It starts as nothing, so that training starts from the encoder as it was."""
    narrow = max(1, width // _REDUCTION)
    down, up = nn.Linear(width, narrow), nn.Linear(narrow, width)
    nn.init.zeros_(up.weight)
    nn.init.zeros_(up.bias)
    return nn.Sequential(OrderedDict(down=down, relu=nn.ReLU(), up=up))


def _adapt(adapter: nn.Module, norm: nn.Module, inputs: tuple[Tensor]) -> Any:
    (summed,) = inputs
    return summed + adapter(norm.forward(summed))


class _SomeRows(nn.Embedding):
    """Some rows of an embedding table, looked up by their ids in the whole."""

    def __init__(self, whole: nn.Embedding, ids: Tensor) -> None:
        super().__init__(len(ids), whole.embedding_dim, _weight=whole.weight.data[ids])
        self._whole, self._ids = [whole], ids  # In a list, it is neither trained nor moved.
        self.rows: Tensor
        rows = torch.searchsorted(ids, torch.arange(whole.num_embeddings))
        self.register_buffer("rows", rows, persistent=False)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(self.rows[input])

    def widened(self) -> nn.Embedding:
        (whole,) = self._whole
        whole.weight.data[self._ids] = self.weight.data.cpu()
        return whole
