"""Train NADI 2020's network, with upsampling and early stopping."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from transformers import set_seed

from .. import scores
from ..errors import DataError
from ..progress import Note, Progress, no_progress
from ..records import Record
from ..records.source import Source
from ..splitting.sampling import upsample
from ..tagging.recipes import Recipe
from ..tagging.tagmap import TagMap
from ..tagging.task import read_task
from ..training.batches import Data
from ..training.checkpoints import Metric
from ..training.settings import Settings, process_count
from ..training.trainer import train
from ..training.workspace import Workspace, digest
from .combined import NETWORK, Network
from .combined_features import Features, fit_features, prepare
from .modelfile import ModelFile
from .ngram_training import fit_temperature

_LEAST_TO_CALIBRATE = 30


@dataclass(frozen=True)
class Combining:
    settings: Settings
    target: str | None = None
    unlabelled: Sequence[str] = ()
    max_features: int = 20_000
    held_out: float = 0.1
    upsample: bool = True


@dataclass(frozen=True)
class _Sentences:
    """The training texts, then the unlabelled files, streamed anew for each pass."""

    texts: list[str]
    files: Sequence[str]

    def __iter__(self) -> Iterator[list[str]]:
        yield from map(str.split, self.texts)
        for batch in Source(self.files).batches():
            yield from map(str.split, prepare([record["text"] for record in batch]))


def train_combined(
    workspace: Workspace,
    records: Iterable[Record],
    combining: Combining,
    note: Note,
    progress: Progress = no_progress,
) -> None:
    settings, records = combining.settings, list(records)
    spelt = prepare([record["text"] for record in records])
    if not any(spelt):
        raise DataError("no Arabic words in the input, and combined reads nothing else")
    prepared = [record | {"text": text} for record, text in zip(records, spelt, strict=True)]
    recipe = Recipe(settings, words=False, held_out=combining.held_out)
    task = read_task(prepared, combining.target, recipe, TagMap(), note)
    texts, gold = list(map(str, task.texts)), np.array(task.gold)[:, 0]
    learning, held = task.parts.train, task.parts.held_out
    own = [texts[i] for i in learning]
    sentences = _Sentences(own, combining.unlabelled)
    # This first pass also finds a bad line, which would hang gensim in a later one.
    data = digest([digest(sentences), texts, task.gold, task.labels, task.parts])
    workspace.begin(
        "combined", settings, data=data, features=combining.max_features, up=combining.upsample
    )
    arrays = fit_features(own, sentences, combining.max_features, settings.seed)
    encoded = Features(arrays).encode(texts)
    words = np.array(list(map(len, encoded.sentences)))

    def collate(chosen: list[int]) -> dict[str, Any]:
        return encoded.batch(chosen) | {"labels": torch.from_numpy(gold[chosen])}

    def evaluate(network: Network) -> dict[str, float]:
        tally = scores.Tally(gold[held], network.logits(encoded, held).argmax(1), len(task.labels))
        return {"f1": float(scores.macro_f1(tally.counts()))}

    if combining.upsample:
        # Repeats make an epoch several times longer, and the best weights come early in one.
        per_step = settings.batch_size * settings.accumulate * process_count()
        every = settings.eval_every or max(20, len(learning) // per_step)
        settings = replace(settings, eval_every=every)
        learning = [learning[i] for i in upsample(gold[learning].tolist(), settings.seed)]
    set_seed(settings.seed)
    network = Network(len(arrays["idf"]), task.learnt)
    metric = Metric(evaluate, "f1", higher_is_better=True) if held else None
    examples = Data(learning, collate, words[learning].tolist())
    outcome = train(workspace, network, examples, settings, metric, progress=progress)

    about: dict[str, Any] = {"temperature": 1.0, "length_power": 0.0, "bias": 0.0}
    if len(known := [i for i in held if gold[i] < task.learnt]) >= _LEAST_TO_CALIBRATE:
        about |= fit_temperature(network.logits(encoded, known), words[known], gold[known])
    arrays |= {NETWORK + n: w.cpu().half().numpy() for n, w in network.state_dict().items()}
    about |= {"history": outcome.history}
    model = ModelFile("combined", task.labels[: task.learnt], about, arrays)
    workspace.publish_path(lambda path: path.write_bytes(model.to_bytes()))
