"""Probe every task with every model, from the records' dumps or by embedding their text."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial

from ..encoders.hardware import choose_device
from ..encoders.pooling import Pooling
from ..encoders.references import Vectors, gather
from ..errors import DataError, OptionError
from ..hub import DEFAULT_ENCODER, locate
from ..progress import Progress
from ..records import Record
from ..records.reports import signature
from ..scores import Tally, macro_f1, paired_interval
from .probe import Probing, probe_layers
from .tasks import Study

_VectorsOf = Callable[[list[Record]], AbstractContextManager[Vectors]]


@dataclass(frozen=True)
class Embedding:
    """How to embed text. With no models, the records' own dumps serve if they have any."""

    models: Sequence[str] = ()
    pool: str | None = None
    subword: str = "last"
    device: str = "auto"
    precision: str = "auto"


def run_study(
    study: Study, embedding: Embedding, probing: Probing, progress: Progress
) -> list[Record]:
    device, rows = choose_device(embedding.device), []
    labels = "predicted by ad-did, not gold" if study.predicted else "given"
    first: dict[int, tuple[str, Tally]] = {}
    for vectors_of in _sources(study, embedding, probing, progress):
        for number, task in enumerate(study.tasks):
            with (
                vectors_of(task.records) as vectors,
                progress("layers", vectors.shape[1]) as advance,
            ):
                made = vectors.provenance
                if made.pooling.startswith("per-word") != study.per_word:
                    need = "with" if study.per_word else "without"
                    raise DataError(f"probing `{study.target}` needs ad-embed {need} --per-word")
                scored, best = probe_layers(task, vectors, probing, device, advance)
            if number in first:
                lead = _lead(best, *first[number], probing.seed)
                scored = [row | lead if row["best"] else row for row in scored]
            first.setdefault(number, (made.model, best))
            about = {"model": made.model, "target": study.target, "target_source": labels}
            group = {} if task.group is None else {"group": task.group}
            signed = signature(
                model=f"{made.model}@{made.revision}",
                pooling=made.pooling,
                precision=made.precision,
                recipe=probing.recipe,
                sample=study.sample,
                seed=probing.seed,
            )
            rows += [about | group | row | {"signature": signed} for row in scored]
    return rows


def _lead(own: Tally, rival: str, theirs: Tally, seed: int) -> Record:
    low, high = paired_interval(theirs, own, seed)
    difference = float(macro_f1(own.counts()) - macro_f1(theirs.counts()))
    return {"versus": rival, "f1_diff": difference, "f1_diff_low": low, "f1_diff_high": high}


def _sources(
    study: Study, embedding: Embedding, probing: Probing, progress: Progress
) -> Iterator[_VectorsOf]:
    records = [record for task in study.tasks for record in task.records]
    dumped = [record for record in records if "embedding" in record]
    if dumped and not embedding.models:
        if len(dumped) < len(records):
            raise DataError(f"only {len(dumped)} of {len(records)} records have an embedding")
        if embedding.pool:
            raise OptionError("--pool: the records are already embedded; add -m to embed them anew")
        gather(dumped)  # Groups must not differ in model either.
        yield lambda some: nullcontext(gather(some))
        return
    from ..encoders.embedding import embedded
    from ..encoders.encoder import Encoder

    usual = "words" if probing.recipe == "paper" else "mean"
    pooling = Pooling(embedding.pool or usual, embedding.subword)
    if study.per_word:
        pooling = replace(pooling, pool="per-word")
    if blank := next((record for record in records if not pooling.text_of(record)), None):
        raise DataError(f"record {blank['id']} has no text to embed")
    # A mistyped second model should not wait for the first one's work.
    for files in [locate(name) for name in dict.fromkeys(embedding.models or [DEFAULT_ENCODER])]:
        encoder = Encoder(files, embedding.device, embedding.precision)
        with progress("texts", len(records)) as advance:
            yield partial(embedded, encoder=encoder, pooling=pooling, advance=advance)
