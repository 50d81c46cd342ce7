"""Fine-tune a recogniser, choose its best weights by held-out WER, and publish it."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import transformers
from transformers.models.auto.modeling_auto import MODEL_FOR_CTC_MAPPING_NAMES

from ..errors import DataError
from ..hub import ModelFiles
from ..manifest import write_manifest
from ..progress import Progress, no_progress
from ..records import Record
from ..records.reports import signature
from ..records.source import Source
from ..speech.dialects import DialectTokens
from ..speech.loading import load_recognizer
from ..speech.settings import Decoding
from ..speech.transcribe import in_batches
from ..text.normalize import preset
from ..training.batches import Data
from ..training.checkpoints import Metric
from ..training.trainer import train
from ..training.workspace import Workspace, digest
from ..wer import counting
from . import clips, transcripts
from .clips import Utterance, samples_of
from .ctc import CtcLearner
from .learner import Learner
from .recipes import PRESETS, Tuning
from .speecht5 import SpeechT5Learner
from .transcripts import Example
from .whisper import WhisperLearner


def fine_tune(
    workspace: Workspace,
    source: Source,
    start: ModelFiles | None,
    tuning: Tuning,
    progress: Progress = no_progress,
) -> list[Record]:
    """Publish the model, and give a row for each evaluation. With no `start` it is a new one."""
    settings = tuning.settings
    records = transcripts.with_transcripts(clips.read_untested(source), tuning, source)
    utterances = clips.measure(records, source, workspace, progress)
    transformers.logging.disable_progress_bar()
    transformers.set_seed(settings.seed)
    learner = _learner(start, tuning)
    utterances = clips.sift(utterances, lambda each: _too_long(each, learner), source)

    records = [each.record for each in utterances]
    strata = [record["dialect"] for record in records]
    parts = clips.hold_out(records, strata, tuning.held_out, settings.seed)
    learning, held_out = ([utterances[n] for n in part] for part in (parts.train, parts.held_out))
    transcripts.cover_characters(learner, [u.record["text"] for u in learning], tuning, source)
    dialects = DialectTokens({})
    if tuning.dialect_tokens:
        known = DialectTokens.of(start) if start else dialects
        dialects = transcripts.add_dialects(learner, known, [str(strata[n]) for n in parts.train])
    learner.fit_vocabulary()
    examples = transcripts.as_examples(learner, learning, dialects, source)

    audio = clips.describe([*(each.utterance for each in examples), *held_out])
    data = digest([audio, *(each.ids for each in examples), *(u.record["text"] for u in held_out)])
    choices = {name: value for name, value in vars(tuning).items() if name != "settings"}
    workspace.begin("asr", settings, start=start and start.revision, data=data, **choices)

    def collate(batch: list[Example]) -> object:
        audio = [samples_of(each.utterance.clip) for each in batch]
        return learner.collate(audio, [each.ids for each in batch])

    def save(folder: Path) -> Record:
        return learner.save(folder) | {"preset": tuning.preset, "dialects": dialects.ids}

    def evaluate(_: object) -> dict[str, float]:
        return _score(save, workspace.folder / "scoring", held_out, tuning)

    metric = Metric(evaluate, "wer", ties=("cer", "train_loss"), at_start=start is not None)
    costs = [learner.cost(each.utterance.seconds) for each in examples]
    batches = Data(examples, collate, costs)
    outcome = train(
        workspace, learner, batches, settings, metric if held_out else None, progress=progress
    )
    hours = sum(each.utterance.seconds for each in examples) / 3600
    workspace.publish(save, train_hours=hours, best=outcome.best, history=outcome.history)
    stamp = signature(start=start and start.revision, data=data, seed=settings.seed)
    return outcome.report(workspace.output.name, stamp)


def _learner(start: ModelFiles | None, tuning: Tuning) -> Learner:
    kind = start.read_json("config.json").get("model_type") if start else "speecht5"
    if start is None:
        return SpeechT5Learner(PRESETS[tuning.preset].shape, tuning.ctc_weight)
    if kind == "speecht5":
        learner = SpeechT5Learner(start, tuning.ctc_weight)
        learner.model.freeze_feature_encoder()
        return learner
    if kind == "whisper":
        return WhisperLearner(start, tuning)
    if kind in MODEL_FOR_CTC_MAPPING_NAMES:
        return CtcLearner(start, tuning)
    raise DataError(f"{start.name}: its type is {kind}; SpeechT5, Whisper and CTC can be trained")


def _too_long(utterance: Utterance, learner: Learner) -> str | None:
    if utterance.seconds <= learner.longest_seconds:
        return None
    return (
        f"it lasts {utterance.seconds:.1f} s, and the limit is {learner.longest_seconds:g}; "
        "give each phrase a record with its start and end"
    )


def _score(
    save: Callable[[Path], Record], folder: Path, held_out: Sequence[Utterance], tuning: Tuning
) -> dict[str, float]:
    """Save the model and run it as ad-asr does, but with one beam and no guards."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    write_manifest(folder, "asr", **save(folder))
    decoding = Decoding(tuning.language, beams=1, device=tuning.settings.device)
    recognizer = load_recognizer(ModelFiles(str(folder), folder, ""), decoding)
    pairs = [
        (held_out[n].record, best)
        for batch in in_batches([each.seconds for each in held_out])
        for n, (best, *_) in zip(
            batch, recognizer.recognize([samples_of(held_out[n].clip) for n in batch]), strict=True
        )
    ]
    shutil.rmtree(folder)
    said, heard = map(preset("artst"), ([r["text"] for r, _ in pairs], [h.text for _, h in pairs]))
    counts = counting.count([said], heard).sum(0)
    scores = {
        "wer": counts[counting.ERRORS] / max(counts[counting.WORDS], 1),
        "cer": counts[counting.CHARACTER_ERRORS] / max(counts[counting.CHARACTERS], 1),
    }
    if tuning.dialect_tokens:
        right = sum(record["dialect"] == best.choice.dialect for record, best in pairs)
        scores["dialect_accuracy"] = right / len(pairs)
    return scores
