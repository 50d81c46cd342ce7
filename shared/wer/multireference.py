"""MR-WER and AV-WER, counted exactly as the MGB challenge's scorer counts them (Ali et al., 2015).

That scorer charges 2 for a substitution, so its alignments are not those of plain WER.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

_INSERTED, _SUBSTITUTED, _CORRECT = range(3)


class MergedCounts(NamedTuple):
    """An utterance's counts against all of its references at once."""

    insertions: int
    deletions: int
    substitutions: int
    correct: int


@dataclass(frozen=True)
class Alignment:
    """The verdict on each hypothesis word, and how many of them precede each deletion."""

    verdicts: list[int]
    deletions: list[int]

    @property
    def errors(self) -> int:
        return len(self.verdicts) - self.verdicts.count(_CORRECT) + len(self.deletions)


def align(reference: Sequence[str], hypothesis: Sequence[str]) -> Alignment:
    """Trace back from the end, preferring the diagonal, then a deletion, then an insertion."""
    rows = _common_subsequence_rows(reference, hypothesis)

    def common(i: int, j: int) -> int:
        return j - (rows[i] & ((1 << j) - 1)).bit_count()

    verdicts, deletions = [_INSERTED] * len(hypothesis), []
    i, j = len(reference), len(hypothesis)
    while i:
        matches = j > 0 and reference[i - 1] == hypothesis[j - 1]
        if matches or (j > 0 and common(i - 1, j - 1) == common(i, j)):
            i, j = i - 1, j - 1
            verdicts[j] = _CORRECT if matches else _SUBSTITUTED
        elif common(i - 1, j) == common(i, j):
            i -= 1
            deletions.append(j)
        else:
            j -= 1
    return Alignment(verdicts, deletions[::-1])


def merge(alignments: Sequence[Alignment]) -> MergedCounts:
    """Each word gets its kindest verdict; a deletion counts if every reference has it."""
    verdicts = [max(word) for word in zip(*(a.verdicts for a in alignments), strict=True)]
    # The official scorer matches deletions by their place and by their rank in the utterance.
    deletions = set.intersection(*(set(enumerate(a.deletions)) for a in alignments))
    return MergedCounts(
        verdicts.count(_INSERTED),
        len(deletions),
        verdicts.count(_SUBSTITUTED),
        verdicts.count(_CORRECT),
    )


def _common_subsequence_rows(reference: Sequence[str], hypothesis: Sequence[str]) -> list[int]:
    """The table of longest common subsequences, a bit a cell: 0 where a row steps up.

    With a substitution at the price of a deletion and an insertion, the cheapest alignment is
    the one that keeps the longest common subsequence.
    """
    places: dict[str, int] = {}
    for j, word in enumerate(hypothesis):
        places[word] = places.get(word, 0) | 1 << j
    every = (1 << len(hypothesis)) - 1
    rows = [every]
    for word in reference:
        hits = rows[-1] & places.get(word, 0)
        rows.append(((rows[-1] + hits) | (rows[-1] - hits)) & every)
    return rows
