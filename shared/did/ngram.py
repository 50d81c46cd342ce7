"""The n-gram identifier: a linear model over hashed features, run with numpy alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .features import BITS, WORD, Ints, Words, buckets
from .modelfile import ModelFile

Floats = NDArray[np.float32]

_CACHE_BYTES = 1 << 24
_MOST_CHARACTERS = 1 << 18
_FOREIGN_TO_ARABIC_WORDS = 24
"""Letters of other scripts for each Arabic word, past which a text is in another language."""


class NgramIdentifier:
    """Arrays: `buckets`, and their rows of int8 `weights`. `settings` has the calibration."""

    forks = True

    def __init__(self, model: ModelFile) -> None:
        self.labels, self._settings = model.labels, model.settings
        self.coarse_first = bool(model.settings.get("coarse_first"))
        # Row 0 is for features that training never saw.
        self._weights = np.pad(model.arrays["weights"], ((1, 0), (0, 0)))
        self._rows = np.zeros(1 << BITS, np.int32)
        self._rows[model.arrays["buckets"]] = np.arange(1, len(self._weights))
        # Most words are ones seen a moment ago, so each word's own score is remembered.
        slots = 1 << (_CACHE_BYTES // (4 * len(self.labels))).bit_length()
        self._cached_hashes = np.zeros(slots, np.uint64)
        self._cached_scores = np.zeros((slots, len(self.labels)), np.float32)

    def probabilities(self, texts: list[str]) -> Floats:
        scores, words = self.scores(texts)
        return calibrated(scores, words, self._settings) * (words > 0)[:, None]

    def scores(self, texts: list[str]) -> tuple[Floats, Ints]:
        """Each text's raw scores, and the number of words that they rest on."""
        if len(texts) > 1 and sum(map(len, texts)) > _MOST_CHARACTERS:
            halves = map(self.scores, (texts[: len(texts) // 2], texts[len(texts) // 2 :]))
            scores, counts = map(np.concatenate, zip(*halves, strict=True))
            return scores, counts
        # Nothing past this much of one text would change its answer.
        words = Words([texts[0][:_MOST_CHARACTERS], *texts[1:]], self._settings["letters_only"])
        each = self._own_scores(words)
        for _, found in words.contexts():
            each += self._weights_of(found)
        scores = np.zeros((len(texts), len(self.labels)), np.float32)
        scores[words.counts > 0] = _sum_runs(each, words.counts[words.counts > 0])
        arabic = words.foreign_letters() <= _FOREIGN_TO_ARABIC_WORDS * words.counts
        return scores * np.float32(self._settings["scale"]), words.counts * arabic

    def _weights_of(self, found: Ints) -> NDArray[np.int8]:
        return self._weights.take(self._rows.take(found), axis=0)

    def _own_scores(self, words: Words) -> Floats:
        found = buckets(words.hashes, WORD)
        slots = found & (len(self._cached_hashes) - 1)
        scores = self._cached_scores.take(slots, axis=0)
        missing = np.flatnonzero(self._cached_hashes.take(slots) != words.hashes)
        if len(missing):
            _, first, which = np.unique(words.hashes[missing], True, True)
            new = missing[first]
            grams, _, counts = words.ngrams(new)
            fresh = _sum_runs(self._weights_of(grams).astype(np.float32), counts)
            fresh = fresh * words.damping(new)[:, None] + self._weights_of(found[new])
            scores[missing] = fresh[which]
            _, keep = np.unique(slots[new], return_index=True)
            self._cached_hashes[slots[new[keep]]] = words.hashes[new[keep]]
            self._cached_scores[slots[new[keep]]] = fresh[keep]
        return scores


def _sum_runs(rows: Floats, counts: Ints) -> Floats:
    """The sum of each run of rows; no run is empty."""
    return np.add.reduceat(rows, np.cumsum(counts) - counts, axis=0) if len(counts) else rows


def calibrated(scores: Floats, words: Ints, settings: dict[str, Any]) -> Floats:
    """Softmax at a temperature that grows with length, as a text's words are not independent."""
    heat = settings["temperature"] * np.maximum(words, 1) ** settings["length_power"]
    logits = scores / heat[:, None].astype(np.float32) + np.float32(settings["bias"])
    odds = np.exp(logits - logits.max(1, keepdims=True))
    result: Floats = odds / odds.sum(1, keepdims=True)
    return result
