"""A tally as report rows: rates by group, utterance by utterance, or the commonest confusions."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from ..errors import DataError
from ..records import Record
from . import counting
from .counting import CHARACTER_ERRORS, CHARACTERS, ERRORS, WORDS, Counts
from .tally import Score, Scoring, Tally
from .uncertainty import interval, paired_p

_UNGROUPED = "unknown"
_RATES = {"wer": (ERRORS, WORDS), "cer": (CHARACTER_ERRORS, CHARACTERS)}
_MERGED = ("mr_insertions", "mr_deletions", "mr_substitutions", "mr_correct")

FOR_PROGRAMS = ("cer_low", "cer_high", "cer_diff_low", "cer_diff_high", "characters", *_MERGED)
"""The fields that a table for people leaves out, to fit a terminal."""
OF_TOTALS = ("wer_low", "wer_high", "utterances", "hours")
"""What it also leaves out beside alignments, which are then its last column."""


def rows(
    tally: Tally, systems: Sequence[str], scoring: Scoring, by: str | None, seed: int
) -> list[Record]:
    """Each system's rows. The errors that were asked for come first, and the totals last."""
    found = []
    for number, score in enumerate(tally.scores):
        details = _utterance_rows(tally, number) if scoring.align else []
        details += _confusion_rows(score, scoring.confusions)
        totals = _group_rows(tally, number, by, seed)
        if details:
            totals = [row | {"summary": True} for row in totals]
        name = {"system": systems[number]} if len(systems) > 1 else {}
        found += [name | row for row in details + totals]
    return found


def _group_rows(tally: Tally, system: int, by: str | None, seed: int) -> list[Record]:
    """A row a group, their macro average, then all. Later systems are tested against the first."""
    counts, baseline = (np.concatenate(tally.scores[n].counts) for n in (system, 0))
    seconds = np.array(tally.seconds)

    def row(group: str, members: Any) -> Record:
        own, hours = counts[members], float(seconds[members].sum()) / 3600
        return {
            "group": group,
            **_figures(own, seed),
            "utterances": len(own),
            "hours": None if math.isnan(hours) else hours,
            **(_comparison(own, baseline[members], seed) if system else {}),
        }

    rows = [row(*group) for group in _groups(tally, by).items()] if by else []
    if rows:
        rows.append({"group": "macro", **_macro(rows), "summary": True})
    return [*rows, row("all", slice(None)) | {"summary": True}]


def _utterance_rows(tally: Tally, system: int) -> list[Record]:
    score = tally.scores[system]
    rows = zip(tally.ids, tally.groups, np.concatenate(score.counts), score.alignments, strict=True)
    return [
        {
            "id": name,
            "group": group or None,
            **_figures(own[None], 0),
            "alignment": a,
        }
        for name, group, own, a in rows
    ]


def _confusion_rows(score: Score, most: int) -> list[Record]:
    # Among equals, substitutions tell most.
    ranked = sorted(score.confusions.items(), key=lambda item: (-item[1], "" in item[0], item[0]))
    return [
        {
            "count": times,
            "error": "substitution" if said and heard else "deletion" if said else "insertion",
            "ref": said,
            "hyp": heard,
        }
        for (said, heard), times in ranked[:most]
    ]


def _groups(tally: Tally, by: str) -> dict[str, list[int]]:
    if not any(tally.groups):
        raise DataError(f"--by {by}: no record has this field")
    members = defaultdict(list)
    for number, group in enumerate(tally.groups):
        members[group or _UNGROUPED].append(number)
    return dict(sorted(members.items()))


def _figures(counts: Counts, seed: int) -> Record:
    totals: list[int] = counts.sum(axis=0).tolist()
    figures: Record = {}
    for name, (errors, size) in _RATES.items():
        figures[name] = _rate(totals[errors], totals[size])
        if len(counts) > 1:
            bounds = interval(counts[:, errors], counts[:, size], seed)
            figures[f"{name}_low"], figures[f"{name}_high"] = bounds
    if merged := totals[counting.MERGED]:
        insertions, deletions, substitutions, correct = merged
        each = list(map(_rate, totals[counting.ERRORS_OF_EACH], totals[counting.WORDS_OF_EACH]))
        figures["av_wer"] = _mean(each)
        wrong = substitutions + deletions
        figures["mr_wer"] = _rate(wrong + insertions, wrong + correct)
        figures |= zip(_MERGED, merged, strict=True)
    return figures | {
        "substitutions": totals[counting.SUBSTITUTIONS],
        "deletions": totals[counting.DELETIONS],
        "insertions": totals[counting.INSERTIONS],
        "words": totals[WORDS],
        "characters": totals[CHARACTERS],
    }


def _comparison(counts: Counts, baseline: Counts, seed: int) -> Record:
    figures: Record = {}
    for name, (errors, size) in _RATES.items():
        more = counts[:, errors] - baseline[:, errors]
        figures[f"{name}_diff"] = _rate(int(more.sum()), int(counts[:, size].sum()))
        bounds = interval(more, counts[:, size], seed)
        figures[f"{name}_diff_low"], figures[f"{name}_diff_high"] = bounds
        figures[f"{name}_p"] = paired_p(more, seed)
    return figures


def _macro(rows: Sequence[Record]) -> Record:
    """Utterances with no group are not a group of their own."""
    rows = [row for row in rows if row["group"] != _UNGROUPED]
    names = ("wer", "cer", "av_wer", "mr_wer", "wer_diff", "cer_diff")
    return {n: _mean([row[n] for row in rows]) for n in names if any(n in row for row in rows)}


def _mean(rates: Sequence[float | None]) -> float | None:
    defined = [rate for rate in rates if rate is not None]
    return fmean(defined) if defined else None


def _rate(errors: int, size: int) -> float | None:
    """With no reference words there is no rate, though the insertions still count elsewhere."""
    return errors / size if size else None
