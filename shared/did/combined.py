"""NADI 2020's network: a BiLSTM-CNN, character TF-IDF and topics, into two dense layers."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..encoders.hardware import choose_device
from .combined_features import CHARACTERS, TOPICS, WORD_WIDTH, Encoded, Features, prepare
from .modelfile import ModelFile
from .ngram import Floats, calibrated

NETWORK = "network."
"""Opens the names of the network's arrays in a model file."""
_LETTER_WIDTH, _CELLS, _FIRST, _SECOND, _DROPOUT = 30, 500, 1200, 800, 0.5
_BATCH = 128


class Network(nn.Module):
    def __init__(self, grams: int, classes: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(CHARACTERS, _LETTER_WIDTH, padding_idx=0)
        self.filters = nn.Conv1d(_LETTER_WIDTH, _LETTER_WIDTH, 3, padding=1)
        # Two one-way layers never read padding, and unlike packed input they use the fast kernels.
        self.directions = nn.ModuleList(
            nn.LSTM(WORD_WIDTH + _LETTER_WIDTH, _CELLS, batch_first=True) for _ in range(2)
        )
        # The first dense layer, in two parts because its TF-IDF input is sparse.
        self.first = nn.Linear(2 * _CELLS + TOPICS, _FIRST)
        self.first_grams = nn.EmbeddingBag(grams, _FIRST, mode="sum")
        nn.init.normal_(self.first_grams.weight, std=0.01)
        self.drop = nn.Dropout(_DROPOUT)
        self.second, self.output = nn.Linear(_FIRST, _SECOND), nn.Linear(_SECOND, classes)

    def forward(
        self,
        vectors: Tensor,
        spellings: Tensor,
        lengths: Tensor,
        grams: Tensor,
        gram_weights: Tensor,
        gram_starts: Tensor,
        topics: Tensor,
        labels: Tensor | None = None,
    ) -> dict[str, Tensor]:
        shapes = self.filters(self.letters(spellings.flatten(0, 1)).transpose(1, 2)).amax(2)
        words = self.drop(torch.cat([vectors, shapes.unflatten(0, vectors.shape[:2])], 2))
        hidden = self.first(torch.cat([self.drop(self._read(words, lengths)), topics], 1))
        hidden = hidden + self.first_grams(grams, gram_starts, gram_weights)
        logits = self.output(self.second(self.drop(hidden.relu())).relu()).float()
        if labels is None:
            return {"logits": logits}
        return {"loss": functional.cross_entropy(logits, labels)}

    def _read(self, words: Tensor, lengths: Tensor) -> Tensor:
        """Each direction's state once it has read the whole text."""
        texts, places = (torch.arange(size, device=words.device) for size in words.shape[:2])
        backwards = words[texts[:, None], (lengths[:, None] - 1 - places).clamp(min=0)]
        both = zip(self.directions, (words, backwards), strict=True)
        return torch.cat([lstm(given)[0][texts, lengths - 1] for lstm, given in both], 1)

    @torch.no_grad()
    def logits(self, encoded: Encoded, chosen: Sequence[int]) -> Floats:
        result = np.zeros((len(chosen), self.output.out_features), np.float32)
        order = np.argsort([len(encoded.sentences[i]) for i in chosen], kind="stable")
        for rows in np.split(order, range(_BATCH, len(order), _BATCH)):
            batch = encoded.batch([chosen[row] for row in rows])
            inputs = {name: value.to(self.output.weight.device) for name, value in batch.items()}
            result[rows] = self(**inputs)["logits"].cpu().numpy()
        return result


class CombinedIdentifier:
    forks = coarse_first = False

    def __init__(self, model: ModelFile, device: str = "auto") -> None:
        self.labels, self._settings = model.labels, model.settings
        self._features = Features(model.arrays)
        weights = {
            name.removeprefix(NETWORK): torch.from_numpy(array.astype(np.float32))
            for name, array in model.arrays.items()
            if name.startswith(NETWORK)
        }
        with torch.device("meta"):
            self._network = Network(len(model.arrays["idf"]), len(self.labels))
        self._network.load_state_dict(weights, assign=True)
        self._network.to(choose_device(device)).eval()

    def probabilities(self, texts: list[str]) -> Floats:
        prepared = prepare(texts)
        probabilities = np.zeros((len(texts), len(self.labels)), np.float32)
        if worded := [i for i, text in enumerate(prepared) if text.strip()]:
            encoded = self._features.encode([prepared[i] for i in worded])
            logits = self._network.logits(encoded, range(len(worded)))
            words = np.array(list(map(len, encoded.sentences)))
            probabilities[worded] = calibrated(logits, words, self._settings)
        return probabilities
