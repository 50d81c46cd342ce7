"""Precision, recall and F1 of labels and of spans, from counts that a bootstrap can resample."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

RESAMPLES = 1000
_UNITS_AT_ONCE = 1024
_SPAN_TAG = re.compile(r"([BIES])[-_](.+)")


@dataclass(frozen=True)
class Tally:
    """Pairs of a gold and a predicted class, numbered from 0; -1 stands for no class.

    Pairs of one unit, such as the words of a sentence, lie side by side and are resampled together.
    """

    gold: Ints
    predicted: Ints
    classes: int
    units: Ints | None = None

    def counts(self) -> Floats:
        """(3, classes): how often each class is right, predicted, and gold."""
        sides = (self.gold[self.gold == self.predicted], self.predicted, self.gold)
        return np.array([np.bincount(s[s >= 0], minlength=self.classes) for s in sides], float)

    def resampled(self, seed: int) -> Floats:
        """(RESAMPLES, 3, classes): the counts of Bayesian bootstrap samples.

        These weight units where the plain bootstrap redraws them, so that no rare class drops out
        of a sample and lifts its macro average.
        """
        rng = np.random.default_rng(seed)
        kinds, kind = np.unique(
            (self.gold + 1) * (self.classes + 1) + self.predicted + 1, return_inverse=True
        )
        if self.units is None:  # Equal pairs can be weighted as one.
            times = rng.gamma(np.bincount(kind), size=(RESAMPLES, len(kinds)))
        else:
            times = np.zeros((RESAMPLES, len(kinds)))
            unit = np.cumsum(np.diff(self.units, prepend=self.units[:1]) != 0)
            cuts = np.searchsorted(unit, range(_UNITS_AT_ONCE, unit[-1] + 1, _UNITS_AT_ONCE))
            for some, theirs in zip(np.split(unit, cuts), np.split(kind, cuts), strict=True):
                pairs = np.zeros((some[-1] - some[0] + 1, len(kinds)), np.float32)
                np.add.at(pairs, (some - some[0], theirs), 1)
                times += rng.standard_exponential((RESAMPLES, len(pairs)), np.float32) @ pairs
        gold, predicted = np.array(np.divmod(kinds, self.classes + 1)) - 1
        sides = np.stack([np.where(gold == predicted, gold, -1), predicted, gold])
        member = sides[:, :, None] == np.arange(self.classes)
        counts: Floats = (times @ member.astype(float)).transpose(1, 0, 2)
        return counts


def _ratio(top: Any, bottom: Any) -> Floats:
    result: Floats = top / np.where(bottom > 0, bottom, 1)
    return result


def per_class(counts: Floats) -> tuple[Floats, Floats, Floats]:
    """Precision, recall and F1; 0 where there is nothing to divide by."""
    right, predicted, gold = np.moveaxis(counts, -2, 0)
    return _ratio(right, predicted), _ratio(right, gold), _ratio(2 * right, predicted + gold)


def macro_f1(counts: Floats) -> Floats:
    """The mean over the classes that are gold or predicted at least once, as in scikit-learn."""
    return _ratio(per_class(counts)[2].sum(-1), (counts.sum(-2) > 0).sum(-1))


def micro_f1(counts: Floats) -> Floats:
    return per_class(counts.sum(-1, keepdims=True))[2][..., 0]


def accuracy(counts: Floats) -> Floats:
    return _ratio(counts[..., 0, :].sum(-1), counts[..., 2, :].sum(-1))


def balanced_accuracy(counts: Floats) -> Floats:
    """The mean recall of the gold classes."""
    return _ratio(per_class(counts)[1].sum(-1), (counts[..., 2, :] > 0).sum(-1))


def interval(resampled_scores: Floats) -> tuple[float, float]:
    """The middle 95%."""
    low, high = np.percentile(resampled_scores, [2.5, 97.5])
    return float(low), float(high)


def paired_interval(first: Tally, second: Tally, seed: int) -> tuple[float, float]:
    """Of the second's macro-F1 less the first's, where both are of the same test pairs."""
    # Given units, a seed weights them alike whatever was predicted.
    units = np.arange(len(first.gold)) if first.units is None else first.units
    before, after = (macro_f1(replace(t, units=units).resampled(seed)) for t in (first, second))
    return interval(after - before)


def has_spans(tags: Sequence[str]) -> bool:
    """Whether this is a BIO or BIOES tag set, allowing for a few slips."""
    marked = sum(tag == "O" or bool(_SPAN_TAG.fullmatch(tag)) for tag in tags)
    return 2 * marked > len(tags) and any(map(_SPAN_TAG.fullmatch, tags))


def spans(tags: Sequence[str]) -> list[tuple[int, int, str]]:
    """Start, stop and type, as conlleval and seqeval read them: a stray I- opens a span."""
    found: list[tuple[int, int, str]] = []
    closed = True
    for i, tag in enumerate(tags):
        match = tag != "O" and _SPAN_TAG.fullmatch(tag)
        if match and (closed or match[1] in "BS" or match[2] != found[-1][2]):
            found.append((i, i + 1, match[2]))
        elif match:
            found[-1] = (found[-1][0], i + 1, match[2])
        closed = not match or match[1] in "ES"
    return found


def span_tally(
    gold: Sequence[Sequence[str]], predicted: Sequence[Sequence[str]]
) -> tuple[Tally, list[str]]:
    """Each span that either side has in these sentences, and the names of the span types."""
    types: dict[str, int] = {}
    rows = []
    for unit, sides in enumerate(zip(gold, predicted, strict=True)):
        true, guessed = (set(spans(tags)) for tags in sides)
        rows.append((-1, -1, unit))  # A sentence with no spans can be drawn too.
        for span in sorted(true | guessed):
            kind = types.setdefault(span[2], len(types))
            rows.append((kind if span in true else -1, kind if span in guessed else -1, unit))
    true_types, guessed_types, units = np.array(rows, np.int64).reshape(-1, 3).T
    return Tally(true_types, guessed_types, len(types), units), list(types)
