"""A part of a task as windows of token ids, and a network's scores on it."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from .. import scores
from ..encoders.tokenizing import Tokenizer
from ..training.batches import Data
from ..training.trainer import apply
from .network import UNSCORED
from .task import Task


class Examples:
    """A text longer than `window` becomes several examples. A word is tagged at its first token."""

    def __init__(
        self, task: Task, part: Sequence[int], tokenizer: Tokenizer, window: int, pad: int
    ) -> None:
        self._task, self._pad = task, pad
        self._sizes = [len(task.gold[i]) for i in part]
        self.gold = np.fromiter(chain.from_iterable(task.gold[i] for i in part), np.int64)
        windows = tokenizer.windows([task.texts[i] for i in part], window)
        self.ids, self._lengths = torch.from_numpy(windows.ids), windows.lengths
        self._inputs = self.ids.split(windows.lengths.tolist())
        # For each token or window, the place in `gold` of what it predicts; -1 for none.
        rows, sizes = windows.texts, [1] * len(windows.texts)
        if task.words:
            seen = np.maximum.accumulate(np.append(-1, windows.words[:-1]))
            rows, sizes = (
                np.where(windows.words > seen, windows.words, -1),
                windows.lengths.tolist(),
            )
        self._rows = torch.from_numpy(rows).split(sizes)
        self._targets = torch.from_numpy(np.append(self.gold, UNSCORED))

    def data(self) -> Data:
        def collate(chosen: list[int]) -> dict[str, Tensor]:
            return self._batch(chosen) | {"labels": self._targets[self._rows_of(chosen)]}

        return Data(range(len(self._inputs)), collate, self._lengths.tolist())

    def score(self, network: nn.Module, batch_size: int) -> dict[str, float]:
        totals = torch.zeros(len(self.gold) + 1, self._task.learnt)
        order = np.argsort(self._lengths, kind="stable").tolist()
        for start in range(0, len(order), batch_size):
            chosen = order[start : start + batch_size]
            logits = apply(network, self._batch(chosen))["logits"].float().cpu().flatten(0, -2)
            totals.index_put_((self._rows_of(chosen).flatten(),), logits, accumulate=True)
        predicted, labels = totals[:-1].argmax(1).numpy(), self._task.labels
        counts = scores.Tally(self.gold, predicted, len(labels)).counts()
        result = {
            "f1": scores.macro_f1(counts),
            "accuracy": scores.accuracy(counts),
            "balanced_accuracy": scores.balanced_accuracy(counts),
        }
        if self._task.words and scores.has_spans(labels):
            names, edges = np.array(labels), np.cumsum(self._sizes)[:-1]
            gold, guessed = (
                [tags.tolist() for tags in np.split(names[side], edges)]
                for side in (self.gold, predicted)
            )
            result["span_f1"] = scores.micro_f1(scores.span_tally(gold, guessed)[0].counts())
        return {name: float(value) for name, value in result.items()}

    def _batch(self, chosen: list[int]) -> dict[str, Tensor]:
        ids = pad_sequence([self._inputs[i] for i in chosen], True, self._pad)
        mask = torch.arange(ids.shape[1]) < torch.from_numpy(self._lengths[chosen])[:, None]
        return {"input_ids": ids, "attention_mask": mask.long()}

    def _rows_of(self, chosen: list[int]) -> Tensor:
        return pad_sequence([self._rows[i] for i in chosen], True, -1)
