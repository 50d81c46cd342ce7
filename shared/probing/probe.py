"""Train a task's probes on every layer, and score them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch

from .. import scores
from ..encoders.hardware import Budget
from ..encoders.references import Vectors
from ..errors import DataError
from ..progress import Advance
from ..records import Record
from ..scores import Ints, Tally
from .converged import Regression
from .features import Features, layer_groups, memory_on
from .paper import PAPER, SHORT, fit_adam
from .tasks import DEV, MOST_CLASSES, TEST, TRAIN, Task

# scikit-learn's C on standardised features. Rare classes, as in a tag set, need more freedom.
_FEW_CLASSES_C, _MANY_CLASSES_C, _WORD_C = 0.025, 0.08, 0.15
_FEW_CLASSES = 8


@dataclass(frozen=True)
class Probing:
    recipe: str = "converged"
    control: bool = False
    seed: int = 0


class Probed(NamedTuple):
    rows: list[Record]
    best: Tally
    """The best layer's answers on the test part."""


class _Layout:
    """A task's rows in the order that they are loaded: training, shuffled, then dev, then test."""

    def __init__(self, task: Task, vectors: Vectors, seed: int) -> None:
        counts = np.array([len(each) for each in task.labels])
        if len(wrong := np.flatnonzero(counts != vectors.counts)):
            raise DataError(
                f"record {task.records[wrong[0]]['id']}: {counts[wrong[0]]} labels for "
                f"{vectors.counts[wrong[0]]} rows of its dump"
            )
        self.names, classes = np.unique(list(chain.from_iterable(task.labels)), return_inverse=True)
        if len(self.names) > MOST_CLASSES:
            raise DataError(f"the target has {len(self.names)} tags; the limit is {MOST_CLASSES}")
        parts = np.repeat(task.parts, counts)
        self.rng = np.random.default_rng(seed)
        train, dev, test = (np.flatnonzero(parts == part) for part in (TRAIN, DEV, TEST))
        self.rows = np.concatenate([self.rng.permutation(train), dev, test])
        self.classes: Ints = classes[self.rows]
        self.dev, self.test = len(train), len(train) + len(dev)
        """Where those parts start."""
        self.final = self.test if task.own_dev else self.dev
        """How many rows the reported probe learns from."""
        self.units = np.repeat(np.arange(len(counts)), counts)[test] if counts.max() > 1 else None


def probe_layers(
    task: Task,
    vectors: Vectors,
    probing: Probing,
    device: torch.device,
    advance: Advance,
) -> Probed:
    """A row of scores for each layer. `best` is decided on the dev part alone."""
    layout = _Layout(task, vectors, probing.seed)
    control = _control_classes(task, layout) if probing.control else None
    tallies: dict[int, Tally] = {}
    gold = layout.classes[layout.test :]

    def score_group(layers: slice, memory: int) -> Iterator[Record]:
        features = Features(vectors, layout.rows, layers, device, memory)
        on_dev, on_test = _predict(features, layout.classes, layout, probing)
        on_control = None if control is None else _predict(features, control, layout, probing)[1]
        for i, number in enumerate(vectors.provenance.layers[layers]):
            tallies[number] = Tally(gold, on_test[i], len(layout.names), layout.units)
            row = {"layer": number, **_scores(layout, on_dev[i], tallies[number], probing.seed)}
            if control is not None and on_control is not None:
                row["control_accuracy"] = float(np.mean(on_control[i] == control[layout.test :]))
                row["selectivity"] = row["accuracy"] - row["control_accuracy"]
            yield row
        advance(features.layers)

    def score_all(memory: int) -> list[Record]:
        groups = layer_groups(vectors, len(layout.rows), len(layout.names), memory)
        return [row for layers in groups for row in score_group(layers, memory)]

    rows = Budget(memory_on(device)).run(score_all)
    best = max(rows, key=lambda row: row["dev_f1"])
    commonest = np.bincount(layout.classes[: layout.final]).argmax()
    majority = Tally(gold, np.full_like(gold, commonest), len(layout.names)).counts()
    shared = {
        "majority_f1": float(scores.macro_f1(majority)),
        "majority_accuracy": float(scores.accuracy(majority)),
        "classes": len(layout.names),
        "n_train": layout.final,
        "n_dev": layout.test - layout.dev,
        "n_test": len(gold),
    }
    return Probed([row | {"best": row is best} | shared for row in rows], tallies[best["layer"]])


@torch.inference_mode()
def _predict(
    features: Features, classes: Ints, layout: _Layout, probing: Probing
) -> tuple[Ints, Ints]:
    """Predictions for the dev part, by a probe that never saw it, and for the test part."""
    labels, count = torch.from_numpy(classes).to(features.device), len(layout.names)
    refits = layout.final > layout.dev
    if probing.recipe == "paper":
        final = fit_adam(features, labels, count, layout.final, PAPER, probing.seed)
        first = (
            fit_adam(features, labels, count, layout.dev, SHORT, probing.seed) if refits else final
        )
    else:
        c = _FEW_CLASSES_C if count <= _FEW_CLASSES else _MANY_CLASSES_C
        c = c if layout.units is None else _WORD_C
        regression = Regression(features, labels, count, layout.dev, c)
        first = regression.fit(layout.dev)
        final = regression.fit(layout.final) if refits else first
    on_dev = features.predict(first, layout.dev, layout.test)
    return on_dev, features.predict(final, layout.test, len(classes))


def _control_classes(task: Task, layout: _Layout) -> Ints:
    """Hewitt and Liang's control: each word type, or text, gets one label at random."""

    def types() -> Iterator[str]:
        for number, (record, labels) in enumerate(zip(task.records, task.labels, strict=True)):
            words = record.get("tokens") or record.get("text", "").split()
            whole = record.get("text") or str(number)
            yield from (
                words
                if layout.units is not None and len(words) == len(labels)
                else [whole] * len(labels)
            )

    distinct, kinds = np.unique(np.array(list(types()), object), return_inverse=True)
    drawn = layout.rng.choice(layout.classes[: layout.dev], len(distinct))
    classes: Ints = drawn[kinds[layout.rows]]
    return classes


def _scores(layout: _Layout, on_dev: Ints, tally: Tally, seed: int) -> Record:
    low, high = scores.interval(scores.macro_f1(tally.resampled(seed)))
    row = {
        "f1": float(scores.macro_f1(tally.counts())),
        "f1_low": low,
        "f1_high": high,
        "accuracy": float(scores.accuracy(tally.counts())),
    }
    if layout.units is not None and scores.has_spans(layout.names.tolist()):
        cuts = np.flatnonzero(np.diff(layout.units)) + 1
        sentences = [
            [s.tolist() for s in np.split(layout.names[side], cuts)]
            for side in (tally.gold, tally.predicted)
        ]
        row["span_f1"] = float(scores.micro_f1(scores.span_tally(*sentences)[0].counts()))
    dev = Tally(layout.classes[layout.dev : layout.test], on_dev, tally.classes)
    return row | {"dev_f1": float(scores.macro_f1(dev.counts()))}
