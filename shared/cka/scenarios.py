"""A baseline and other models on parallel text, in the transfer paper's three scenarios."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..encoders.embedding import embedded
from ..encoders.encoder import Encoder
from ..encoders.pooling import Pooling
from ..errors import DataError
from ..hub import ModelFiles, known, locate
from ..places import MSA, Level, find_place
from ..progress import Progress
from ..records import Record
from .estimate import Method, Similarity, average, compare
from .files import sign
from .layers import Layers

SCENARIOS = {1: (True, True), 2: (False, False), 3: (False, True)}
"""Whether the baseline, and the other model, read the dialect and not the reference."""


@dataclass(frozen=True)
class Study:
    baseline: str
    models: tuple[str, ...]
    scenarios: tuple[int, ...] = tuple(SCENARIOS)
    reference: str = MSA
    level: Level = "country"
    native: bool = False
    pooling: Pooling = Pooling()  # noqa: RUF009 (frozen)
    device: str = "auto"
    precision: str = "auto"


def compare_models(
    texts: Mapping[str, list[Record]], study: Study, method: Method, progress: Progress
) -> list[Record]:
    baseline = locate(study.baseline)
    models = {files: _dialects(texts, files, study) for files in map(locate, study.models)}
    if not any(models.values()):
        raise DataError("--native: the text has none of the models' own dialects")

    def read_by(model: ModelFiles) -> dict[str, list[Record]]:
        needed = {
            variety
            for other, dialects in models.items()
            for readings in _readings(dialects, study).values()
            for reading in readings
            for reader, variety in zip((baseline, other), reading, strict=True)
            if reader == model
        }
        return {name: records for name, records in texts.items() if name in needed}

    rows: list[Record] = []
    with _embedding(baseline, read_by(baseline), study, progress) as first:
        for model, dialects in models.items():
            with ExitStack() as stack:
                second = first
                if dialects and model != baseline:
                    second = stack.enter_context(_embedding(model, read_by(model), study, progress))
                names = {"baseline": baseline.name, "model": model.name}
                rows += [names | row for row in _rows(first, second, dialects, study, method)]
    return rows


def _dialects(texts: Mapping[str, object], model: ModelFiles, study: Study) -> dict[str, list[str]]:
    """The varieties that this model is compared on, under the names that they are averaged to."""
    entry = known(model.name)
    own = entry.dialect if study.native and entry and entry.dialect != MSA else None
    dialects = defaultdict(list)
    for name in sorted(texts.keys() - {study.reference}):
        place = find_place(name)
        if own is None or (place and place.country == own):
            dialects[(place and place.at(study.level)) or name].append(name)
    return dict(sorted(dialects.items()))


def _readings(
    dialects: Mapping[str, list[str]], study: Study
) -> dict[tuple[int, str], list[tuple[str, ...]]]:
    """For each scenario and dialect, what the two models read."""
    return {
        (scenario, dialect): [
            tuple(name if reads else study.reference for reads in SCENARIOS[scenario])
            for name in varieties
        ]
        for scenario in study.scenarios
        for dialect, varieties in dialects.items()
    }


def _rows(
    first: Mapping[str, Layers],
    second: Mapping[str, Layers],
    dialects: Mapping[str, list[str]],
    study: Study,
    method: Method,
) -> Iterator[Record]:
    @cache
    def similarity(a: str, b: str) -> Similarity:
        return compare(first[a], second[b], method)

    for (scenario, dialect), readings in _readings(dialects, study).items():
        a, b = readings[0]
        about = {"scenario": scenario, "dialect": dialect}
        signed = {"varieties": len(readings), "signature": sign(first[a], second[b], method)}
        for row in average([similarity(*reading) for reading in readings]).rows():
            yield about | row | signed


@contextmanager
def _embedding(
    model: ModelFiles, texts: Mapping[str, Sequence[Record]], study: Study, progress: Progress
) -> Iterator[dict[str, Layers]]:
    """Each variety's vectors. Neighbouring cities share many sentences, which are embedded once."""
    distinct = {record["text"]: record for records in texts.values() for record in records}
    row_of = {text: row for row, text in enumerate(distinct)}
    with ExitStack() as stack:
        with progress("texts", len(distinct)) as advance:
            encoder = Encoder(model, study.device, study.precision)
            records = list(distinct.values())
            vectors = stack.enter_context(embedded(records, encoder, study.pooling, advance))
            del encoder
        every = Layers(model.name, vectors.shape, vectors.take, vectors.provenance)
        yield {
            name: every.select(
                np.array([row_of[r["text"]] for r in own]), f"{model.name} on {name}"
            )
            for name, own in texts.items()
        }
