"""Sentence classifiers and word taggers: an encoder with the head that its files hold."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from ..errors import DataError
from ..hub import ModelFiles
from ..manifest import read_manifest
from .encoder import Encoder
from .loading import loading
from .packed import PackedBert
from .padded import Padded
from .pooling import Pooling
from .tokenizing import Text
from .weights import Weights

HEAD = "head.safetensors"
"""What `ad-train text` saves where transformers has no class for the result."""

_TAGGER, _CLASSIFIER = "ForTokenClassification", "ForSequenceClassification"
# A head's linear layers, with tanh between them.
_BERT_HEAD, _ROBERTA_HEAD = (
    ("pooler.dense", "classifier"),
    ("classifier.dense", "classifier.out_proj"),
)


class Predictor:
    def __init__(self, files: ModelFiles, device: str = "auto", precision: str = "auto") -> None:
        self.files, config = files, files.read_json("config.json")
        own = read_manifest(files).get("head")
        with loading(files):
            task = None if own else _task(files, config)
            pool = own["pool"] if own else "per-word" if task == _TAGGER else "cls"
            self.pooling = Pooling(pool, "first")
            self.encoder = Encoder(files, device, precision, f"AutoModel{task or ''}")
            self._head = self._read_head(task, config)
            count = len(self._head[-1][1]) if self._head else self._padded.model.config.num_labels
            names = config.get("id2label") or {str(i): f"LABEL_{i}" for i in range(count)}
            self.labels = [str(names[str(number)]) for number in range(count)]
        if count < 2:
            raise DataError(f"{files.name}: predicts a number, not a label")
        self._independent = config.get("problem_type") == "multi_label_classification"

    def probabilities(self, texts: Sequence[Text]) -> NDArray[np.float32]:
        """A row for each text, or for each word, of texts as `pooling.text_of` gives them."""
        width = self.encoder.network.width if self._head else len(self.labels)
        compute = self._last_state if self._head else self._logits
        pooled = self.encoder.pool(texts, self.pooling, compute, (1, width))
        values = pooled[:, 0]
        for number, (weight, bias) in enumerate(self._head):
            values = functional.linear(values.tanh() if number else values, weight, bias)
        return self.encoder.fetch(values.sigmoid() if self._independent else values.softmax(-1))()

    def _read_head(self, task: str | None, config: dict[str, Any]) -> list[tuple[Tensor, Tensor]]:
        """Empty where transformers applies the head."""
        network = self.encoder.network
        names: Sequence[str]
        weights: Mapping[str, Tensor]
        if task is None:
            weights = load_file(self.files.folder / HEAD)
            names = sorted({name.partition(".")[0] for name in weights})
        elif isinstance(network, PackedBert):
            weights = network.weights.tensors
            names = _BERT_HEAD if config["model_type"] == "bert" else _ROBERTA_HEAD
            names = ["classifier"] if task == _TAGGER else names
        else:
            return []
        exact = Weights(weights, self.encoder.device, torch.float32)
        return [(exact[f"{name}.weight"], exact[f"{name}.bias"]) for name in names]

    @property
    def _padded(self) -> Padded:
        assert isinstance(self.encoder.network, Padded)
        return self.encoder.network

    def _last_state(self, ids: Tensor, lengths: Sequence[int]) -> deque[Tensor]:
        return deque(self.encoder.network.states(ids, lengths), maxlen=1)

    def _logits(self, ids: Tensor, lengths: Sequence[int]) -> list[Tensor]:
        inputs = self._padded.pad(ids, lengths)
        logits, mask = self._padded.model(**inputs).logits.float(), inputs["attention_mask"].bool()
        each_token = logits if logits.ndim == 3 else logits[:, None].expand(*mask.shape, -1)
        return [each_token[mask]]


def _task(files: ModelFiles, config: Mapping[str, Any]) -> str:
    kinds = config.get("architectures") or ["an encoder with no head"]
    for task in (_TAGGER, _CLASSIFIER):
        if any(kind.endswith(task) for kind in kinds):
            return task
    raise DataError(
        f"{files.name}: is {kinds[0]}, not a classifier or a tagger; ad-train text makes one of it"
    )
