"""NADI 2022's fingerprints: character patterns common in one dialect and absent from many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from ..splitting.parts import assign_parts
from ..text.charmap import SEPARATOR, join, to_codes
from ..text.clean import remove_noise
from ..text.normalize import Normalizer
from .abstaining import only_worded
from .features import Hashes, Ints
from .modelfile import ModelFile
from .ngram import Floats, calibrated

LONGEST = 7
_BASE = np.uint64(0x9E3779B97F4A7C15)
_MOST_CHARACTERS = 1 << 14
"""Nothing past this much of one text would change its answer."""
_BLOCK = 512
_SMOOTHING = 1.0
_LEAST_TO_CALIBRATE = 30


@dataclass(frozen=True)
class Fingerprinting:
    tf: int = 3
    """A dialect's pattern occurs in it more often than this,"""
    k: int | None = None
    """and not at all in this many dialects: the paper's 9, or half where there are under 18."""
    seed: int = 0


@cache
def _transliteration() -> Normalizer:
    """Buckwalter's, after look-alike letters are made one. The paper does not name its scheme."""
    rules = ("unicode", "invisible", "diacritics", "marks", "tatweel", "persian", "spaces")
    return Normalizer(rules, target="buckwalter")


def patterns(texts: Sequence[str]) -> Iterator[tuple[Hashes, Ints]]:
    """For each length up to `LONGEST`, a hash of every pattern, and the text that it is in."""
    block = join([text[:_MOST_CHARACTERS] for text in texts])
    block = remove_noise(block, "urls", "mentions")
    spelt = _transliteration()(block.split(SEPARATOR))
    codes = to_codes(join([f" {text} " if text else "" for text in spelt])).astype(np.uint64)
    owners, hashes = np.cumsum(codes == 0), np.zeros(len(codes), np.uint64)
    whole = np.ones(len(codes), bool)
    for offset in range(LONGEST):
        last = codes[offset:]
        hashes, whole = (hashes[: len(last)] + last) * _BASE, whole[: len(last)] & (last != 0)
        yield hashes[whole], owners[: len(last)][whole]


class FingerprintIdentifier:
    """Arrays: sorted `patterns`, and each one's log `likelihoods` under every dialect."""

    forks, coarse_first = True, False

    def __init__(self, model: ModelFile) -> None:
        self.labels, self._settings = model.labels, model.settings
        self._patterns, self._likelihoods = model.arrays["patterns"], model.arrays["likelihoods"]

    def probabilities(self, texts: list[str]) -> Floats:
        scores, matches = self.scores(texts)
        return only_worded(texts, calibrated(scores, matches, self._settings))

    def scores(self, texts: list[str]) -> tuple[Floats, Ints]:
        """Each text's log likelihoods, and the number of patterns that they rest on."""
        scores = np.zeros((len(texts), len(self.labels)), np.float32)
        matches = np.zeros(len(texts), np.int64)
        for start in range(0, len(texts), _BLOCK):
            for hashes, owners in patterns(texts[start : start + _BLOCK]):
                rows = np.searchsorted(self._patterns, hashes) % len(self._patterns)
                found = np.flatnonzero(self._patterns[rows] == hashes)
                own, firsts, counts = np.unique(owners[found] + start, True, return_counts=True)
                weights = self._likelihoods[rows[found]].astype(np.float32)
                scores[own] += np.add.reduceat(weights, firsts, axis=0)
                matches[own] += counts
        return scores, matches


def train_fingerprints(
    texts: Sequence[str], labels: Sequence[str], training: Fingerprinting
) -> ModelFile:
    """Calibrate on a tenth held out from a first fit, then fit on everything."""
    from .ngram_training import fit_temperature

    names, classes = np.unique(labels, return_inverse=True)
    k = min(9, len(names) // 2) if training.k is None else training.k
    if k >= len(names):
        raise DataError(f"--k {k}: there are only {len(names)} classes")

    def fit(rows: NDArray[np.bool_]) -> ModelFile:
        documents = [list(compress(texts, rows & (classes == each))) for each in range(len(names))]
        shares = np.array([len(each) + 1 for each in documents]) / (rows.sum() + len(names))
        settings = {"tf": training.tf, "k": k, "temperature": 2.0, "length_power": 0.5}
        # So small that it decides only a text with no pattern, for the commonest dialect.
        bias = {"bias": (0.01 * np.log(shares)).round(4).tolist()}
        arrays = _fingerprints(documents, training.tf, k)
        return ModelFile("fingerprint", names.tolist(), settings | bias, arrays)

    model = fit(np.ones(len(texts), bool))
    if not len(model.arrays["patterns"]):
        raise DataError(f"no pattern occurs over {training.tf} times; lower --tf or --k")
    held = np.array(assign_parts(texts, (9, 1), labels, training.seed)) == 1
    if held.sum() >= _LEAST_TO_CALIBRATE and len((first := fit(~held)).arrays["patterns"]):
        scored = FingerprintIdentifier(first).scores(list(compress(texts, held)))
        model.settings.update(fit_temperature(*scored, classes[held]))
    return model


def _fingerprints(documents: list[list[str]], tf: int, k: int) -> dict[str, NDArray[np.generic]]:
    """All of a dialect's texts are one document."""
    tallies = [
        np.unique(np.concatenate([hashes for hashes, _ in patterns(texts)]), return_counts=True)
        for texts in documents
    ]
    frequent = np.unique(np.concatenate([hashes[counts > tf] for hashes, counts in tallies]))
    table = np.zeros((len(frequent), len(documents)), np.float32)
    for column, (hashes, counts) in zip(table.T, tallies, strict=True):
        _, rows, own = np.intersect1d(frequent, hashes, assume_unique=True, return_indices=True)
        column[rows] = counts[own]
    rare = (table == 0).sum(1) >= k
    smoothed = table[rare] + _SMOOTHING
    likelihoods = np.log(smoothed / smoothed.sum(0))
    likelihoods -= likelihoods.mean(1, keepdims=True)  # Small numbers keep more of their digits.
    return {"patterns": frequent[rare], "likelihoods": likelihoods.astype(np.float16)}
