"""Pretrain SpeechT5 on speech and text that need not be each other's."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import transformers
from safetensors.torch import load_file, save_file

from ..batching import by_length
from ..encoders.loading import loading
from ..errors import DataError
from ..hub import ModelFiles
from ..progress import Progress, no_progress
from ..records import Record
from ..records.reports import signature
from ..records.source import Source
from ..training.batches import Data
from ..training.checkpoints import Metric
from ..training.corpus import Blocks, Corpus, Packer
from ..training.settings import Settings
from ..training.trainer import apply, train
from ..training.workspace import Workspace, digest
from . import clips, units
from .alphabets import missing_characters
from .clips import Utterance
from .corruption import Corrupter
from .objectives import Objectives
from .recipes import PRESETS, Pretraining
from .speecht5 import SpeechT5Learner
from .transcripts import tidy

HEADS = "pretraining.safetensors"
_LONGEST_SECONDS = 15.625
_MOST_CHARACTERS = 256
"""Rarer ones, such as a corpus's emoji, become the unknown token."""

Texts = Callable[[], Iterable[list[Record]]]


def pretrain(
    workspace: Workspace,
    source: Source,
    text: Source | None,
    start: ModelFiles | None,
    recipe: Pretraining,
    progress: Progress = no_progress,
) -> list[Record]:
    """Publish the model, and give a row for each evaluation. `text` defaults to the transcripts."""
    settings, records = recipe.settings, clips.read_untested(source)
    if start and start.read_json("config.json").get("model_type") != "speecht5":
        raise DataError(f"{start.name}: is no SpeechT5, the only kind that is pretrained here")
    transcripts = [record for record in records if record.get("text")]
    if not (text or transcripts):
        raise DataError("the clips have no transcripts; give unpaired text with --text FILE")
    utterances = clips.measure(records, source, workspace, progress)
    pieces = [piece for each in utterances for piece in _cut(each)]
    parts = clips.hold_out([p.record for p in pieces], None, recipe.held_out, settings.seed)

    transformers.logging.disable_progress_bar()
    transformers.set_seed(settings.seed)
    learner = SpeechT5Learner(start or PRESETS[recipe.preset].shape)
    texts: Texts = text.batches if text else lambda: [transcripts]
    corpus = _corpus(learner, texts, recipe.held_out, workspace, progress)

    audio, features = [p.clip for p in pieces], units.Features(recipe.units_from, settings.device)
    earlier = _earlier_heads(start)
    facts = {name: value for name, value in vars(recipe).items() if name != "settings"}
    data = digest([clips.describe(pieces), parts, corpus.digest])
    workspace.begin("speech", settings, start=start and start.revision, data=data, **facts)

    def find_centres() -> Any:
        own = [audio[n] for n in parts.train]
        return (
            earlier["centres"]
            if earlier
            else units.cluster(own, features, recipe.clusters, settings.seed)
        )

    labels = units.label(
        audio, features, find_centres, digest([workspace.identity]), workspace, progress
    )
    transformers.set_seed(settings.seed)
    network = Objectives(learner.model, labels.centres)
    if start and earlier:
        with loading(start):
            network.heads.load_state_dict(earlier)
    config = learner.model.config
    length = min(config.max_text_positions - 2, config.hidden_size)
    corrupt = Corrupter(audio, labels, Blocks(corpus.train, length), learner.processor, config)
    seconds = np.array([piece.seconds for piece in pieces])
    unseen = replace(corrupt, text=Blocks(corpus.held_out, length))
    metric = (
        _held_out(unseen, np.array(parts.held_out), seconds, settings) if parts.held_out else None
    )
    batches = Data(parts.train, corrupt, seconds[parts.train].tolist())
    outcome = train(workspace, network, batches, settings, metric, progress=progress)

    def save(folder: Path) -> Record:
        save_file(network.heads.state_dict(), folder / HEADS)
        return learner.save(folder) | {"preset": recipe.preset}

    sizes = {"train_hours": seconds[parts.train].sum() / 3600, "train_tokens": len(corpus.train)}
    workspace.publish(save, **sizes, best=outcome.best, history=outcome.history)
    stamp = signature(start=start and start.revision, data=data, seed=settings.seed)
    return outcome.report(workspace.output.name, stamp)


def _cut(utterance: Utterance) -> Iterator[Utterance]:
    """Equal pieces, as few as fit the paper's limit."""
    count = math.ceil(utterance.seconds / _LONGEST_SECONDS)
    seconds = utterance.seconds / count
    for start in utterance.clip.start + seconds * np.arange(count):
        times = {"start": float(start), "end": float(start + seconds)}
        yield Utterance(utterance.record | times, seconds)


def _earlier_heads(start: ModelFiles | None) -> dict[str, Any]:
    if start is None or not (start.folder / HEADS).exists():
        return {}
    with loading(start):
        return load_file(start.folder / HEADS)


def _corpus(
    learner: SpeechT5Learner,
    texts: Texts,
    held_out: float,
    workspace: Workspace,
    progress: Progress,
) -> Corpus:
    """Give the learner the text's characters, and then tokenise it."""
    counts: Counter[str] = Counter()
    for records in texts():
        counts.update("".join(tidy([record["text"] for record in records])).replace(" ", ""))
    common = dict(counts.most_common(_MOST_CHARACTERS))
    learner.add_characters(missing_characters(learner.processor.tokenizer, common))
    learner.add_controls(["<mask>"])
    learner.fit_vocabulary()
    tokenizer = learner.processor.tokenizer

    def encode(batch: list[str]) -> list[list[int]]:
        return list(tokenizer.sp_model.encode(tidy(batch)))

    packer = Packer(encode, tokenizer.eos_token_id, len(tokenizer), held_out)
    with progress("texts", None) as advance:
        return packer.corpus(texts(), None, workspace, advance)


def _held_out(corrupt: Corrupter, numbers: Any, seconds: Any, settings: Settings) -> Metric:
    """Each loss; and beside the units' accuracy, that of always naming the commonest of them."""
    budget = settings.batch_seconds or _LONGEST_SECONDS
    batches = [numbers[b] for b in by_length(seconds[numbers], budget, settings.batch_size)]

    def evaluate(network: Any) -> dict[str, float]:
        totals: Counter[str] = Counter()
        hidden: Counter[int] = Counter()
        for chosen in batches:
            batch = corrupt(chosen.tolist())
            wanted = batch["units"][batch["masked"]].tolist()
            hidden.update(wanted)
            totals.update({k: float(v) * len(wanted) for k, v in apply(network, batch).items()})
        totals["majority_accuracy"] = max(hidden.values())
        return {name: total / hidden.total() for name, total in totals.items()}

    return Metric(evaluate, at_start=True)
