"""The n-gram identifier: a linear model over hashed features, run with numpy alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .features import BITS, WORD, Hashes, Ints, Words, buckets
from .modelfile import ModelFile

Floats = NDArray[np.float32]

_MEMORY_BYTES, _MEMORY_BITS = 16 << 20, 20
_MOST_CHARACTERS = 1 << 18
_NEW_WORDS_AT_ONCE = 1024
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
        self._memory = _WordMemory(len(self.labels))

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
        """Each word's score from itself and its n-grams."""
        found = buckets(words.hashes, WORD)
        scores, missing = self._memory.recall(words.hashes, found)
        if len(missing):
            _, first, which = np.unique(words.hashes[missing], True, True)
            new = missing[first]
            pieces = np.array_split(new, 1 + len(new) // _NEW_WORDS_AT_ONCE)
            fresh = np.concatenate([self._ngram_scores(words, piece) for piece in pieces])
            fresh += self._weights_of(found[new])
            scores[missing] = fresh[which]
            self._memory.keep(words.hashes[new], found[new], fresh)
        return scores

    def _ngram_scores(self, words: Words, chosen: Ints) -> Floats:
        grams, _, counts = words.ngrams(chosen)
        sums = _sum_runs(self._weights_of(grams).astype(np.float32), counts)
        return sums * words.damping(chosen)[:, None]


class _WordMemory:
    """The scores of the words seen lately, which most words are. The oldest make room."""

    def __init__(self, classes: int) -> None:
        size = _MEMORY_BYTES // (4 * classes + 8)
        self._scores = np.zeros((size, classes), np.float32)
        self._hashes = np.zeros(size, np.uint64)
        self._places = np.zeros(1 << _MEMORY_BITS, np.int32)
        self._next = 0

    def recall(self, hashes: Hashes, found: Ints) -> tuple[Floats, Ints]:
        """Scores, and the positions at which they are wrong because the word is not held."""
        places = self._places.take(found >> (BITS - _MEMORY_BITS)).astype(np.int64)
        return self._scores.take(places, axis=0), np.flatnonzero(
            self._hashes.take(places) != hashes
        )

    def keep(self, hashes: Hashes, found: Ints, scores: Floats) -> None:
        count = min(len(hashes), len(self._hashes))
        start = self._next if self._next + count <= len(self._hashes) else 0
        self._next = start + count
        self._scores[start : self._next], self._hashes[start : self._next] = (
            scores[:count],
            hashes[:count],
        )
        self._places[found[:count] >> (BITS - _MEMORY_BITS)] = np.arange(start, self._next)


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
