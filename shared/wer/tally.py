"""Score batches of utterances, and add the batches up."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..errors import DataError
from ..text.normalize import preset
from .counting import Counts, count
from .differences import confusions, marked
from .script_check import survey
from .utterances import Utterances


@dataclass
class Score:
    """One system's counts, and, where they were asked for, its errors in words."""

    counts: list[Counts] = field(default_factory=list)
    alignments: list[str] = field(default_factory=list)
    confusions: Counter[tuple[str, str]] = field(default_factory=Counter)


@dataclass
class Tally:
    """Everything that a report needs, in order of utterance. It keeps no transcripts."""

    ids: list[Any]
    keys: list[int]
    groups: list[str]
    seconds: list[float]
    skipped: int
    emptied: int
    references: int = 0
    scores: list[Score] = field(default_factory=list)
    scripts: list[Counter[str]] = field(default_factory=list)
    """A survey of each reference's script, then of each system's."""


@dataclass(frozen=True)
class Scoring:
    normalize: str = "artst"
    align: bool = False
    confusions: int = 0

    def tally(self, batch: Utterances) -> Tally:
        tally = Tally(
            batch.ids, batch.keys, batch.groups, batch.seconds, batch.skipped, batch.emptied
        )
        tally.references = len(batch.references)
        tally.scripts = list(map(survey, batch.references + batch.hypotheses))
        references = list(map(self._normalized, batch.references))
        for hypotheses in map(self._normalized, batch.hypotheses):
            score = Score([count(references, hypotheses)])
            if self.align:
                score.alignments += map(marked, references[0], hypotheses)
            for found in map(confusions, references[0], hypotheses) if self.confusions else ():
                score.confusions.update(found)
            tally.scores.append(score)
        return tally

    def _normalized(self, texts: Sequence[str]) -> list[str]:
        if self.normalize == "none":
            return [" ".join(text.split()) for text in texts]
        # An alef followed by a combining hamza is the same letter as the single code point.
        return preset(self.normalize)([unicodedata.normalize("NFC", text) for text in texts])


def add_up(tallies: Iterable[Tally]) -> Tally:
    total = Tally([], [], [], [], 0, 0)
    for tally in tallies:
        total.skipped += tally.skipped
        total.emptied += tally.emptied
        if not total.ids:
            total.references = tally.references
            total.scores = [Score() for _ in tally.scores]
            total.scripts = [Counter() for _ in tally.scripts]
        if not tally.ids:
            continue
        if tally.references != total.references:
            raise DataError(f"id {tally.ids[0]}: every utterance needs as many references")
        total.ids += tally.ids
        total.keys += tally.keys
        total.groups += tally.groups
        total.seconds += tally.seconds
        for script, more in zip(total.scripts, tally.scripts, strict=True):
            script.update(more)
        for score, batch in zip(total.scores, tally.scores, strict=True):
            score.counts += batch.counts
            score.alignments += batch.alignments
            score.confusions.update(batch.confusions)
    if not total.ids:
        raise DataError(
            "no id has both a reference and a hyp" if total.skipped else "no records in the input"
        )
    _, first, times = np.unique(total.keys, return_index=True, return_counts=True)
    if times.max() > 1:
        name = total.ids[first[times > 1].min()]
        raise DataError(
            f"the id {name} comes twice; give each test set its own file, and each system to "
            "compare its own --hyp"
        )
    return total
