"""Hashed words, word pairs and character n-grams of a whole block of texts at once."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..text.charmap import CharMap, join, limit_repeats
from ..text.clean import remove_noise
from ..text.letters import compatible, is_arabic, is_invisible, is_presentation_form
from ..text.normalize import fold_character
from ..text.rules import PRESETS

Hashes = NDArray[np.uint64]
Ints = NDArray[np.int64]

BITS = 23
LONGEST_NGRAM = 5
LONGEST_WORD = 30
"""Only this much of a word gives n-grams."""
# Kinds of feature besides n-grams, whose kind is their length.
WORD, PAIR, JUNCTION = 0, 8, 9

_BASE = 0x9E3779B97F4A7C15
_MIX = np.uint64(0xD6E8FEB86659FD93)
_SPACE = 32
_FOREIGN = "\x01"
"""Stands for a letter of another script: it parts words as a space does, and can be counted."""
_fold = fold_character([*PRESETS["default"], "hamza"])


def _arabic_letters(char: str) -> str:
    if is_presentation_form(char):
        return "".join(map(_plain_letter, _fold(compatible(char).lstrip())))
    return "" if is_invisible(char) else _plain_letter(char)


def _plain_letter(char: str) -> str:
    if is_arabic(char) or not _fold(char):
        return _fold(char)
    return _FOREIGN if char.isalpha() else " "


@cache
def _characters(letters_only: bool) -> CharMap:
    return CharMap(
        _arabic_letters if letters_only else lambda char: " " if char.isspace() else char
    )


@cache
def _powers(base: int, bits: int) -> Hashes:
    return np.cumprod(np.full(1 << bits, base, np.uint64), dtype=np.uint64)


class Words:
    """The words of some texts, without links and mentions; `letters_only` keeps folded Arabic.

    One running sum gives the hash of any stretch of characters in constant time.
    """

    def __init__(self, texts: list[str], letters_only: bool) -> None:
        block = remove_noise(join(texts), "urls", "mentions")
        codes, _ = _characters(letters_only)(block)
        if letters_only:
            codes = limit_repeats(codes, 2)
        self._codes, self._breaks = codes, np.append(np.flatnonzero(codes == 0), len(codes))
        padded = np.full(len(codes) + 2, _SPACE, np.uint32)
        np.maximum(codes, _SPACE, out=padded[1:-1])
        inside = padded != _SPACE
        edges = np.flatnonzero(inside[1:] != inside[:-1])
        # A word's stretch takes in the space on each side.
        self.starts, self.stops = edges[::2].copy(), edges[1::2] + 2
        self.counts = np.diff(np.searchsorted(self.starts, self._breaks), prepend=0)
        """Words in each text."""
        bits = max(len(padded).bit_length(), 12)
        self._sums = np.zeros(len(padded) + 1, np.uint64)
        np.multiply(padded, _powers(_BASE, bits)[: len(padded)], out=self._sums[1:])
        np.cumsum(self._sums, out=self._sums)
        self._inverses = _powers(pow(_BASE, -1, 1 << 64), bits)
        self.hashes = self._stretch(self.starts, self.stops)

    def _stretch(self, starts: Ints, stops: Ints) -> Hashes:
        return (self._sums.take(stops) - self._sums.take(starts)) * self._inverses.take(starts)

    def ngrams(self, words: Ints) -> tuple[Ints, Ints, Ints]:
        """The buckets and lengths of these words' n-grams, in order, and each word's count."""
        orders = np.arange(1, LONGEST_NGRAM + 1)
        sizes = (self.stops[words] - self.starts[words])[:, None]
        counts = np.clip(sizes - orders + 1, 0, LONGEST_WORD)
        runs = counts.ravel()
        firsts = np.repeat(self.starts[words], LONGEST_NGRAM) - (np.cumsum(runs) - runs)
        at = np.repeat(firsts, runs) + np.arange(runs.sum())
        lengths = np.repeat(np.tile(orders, len(words)), runs)
        return buckets(self._stretch(at, at + lengths), lengths), lengths, counts.sum(1)

    def damping(self, words: Ints) -> NDArray[np.float32]:
        """A long word's n-grams overlap, so each counts for less."""
        letters = np.minimum(self.stops[words] - self.starts[words] - 2, LONGEST_WORD)
        damped: NDArray[np.float32] = np.sqrt(4.5 / (letters + 0.5), dtype=np.float32)
        return damped

    def contexts(self) -> Iterator[tuple[int, Ints]]:
        """A bucket for each word with the one before it: whole, and just where they meet."""
        firsts = (np.cumsum(self.counts) - self.counts)[self.counts > 0]
        heads = self._stretch(self.starts, self.starts + 3)
        tails = self._stretch(self.stops - 3, self.stops)
        for kind, left, right in ((PAIR, self.hashes, self.hashes), (JUNCTION, tails, heads)):
            before = np.roll(left, 1)
            before[firsts] = 0
            yield kind, buckets(before * _MIX + right, kind)

    def foreign_letters(self) -> Ints:
        """Letters of other scripts in each text, where only Arabic letters were kept."""
        foreign = np.flatnonzero(self._codes == ord(_FOREIGN))
        return np.diff(np.searchsorted(foreign, self._breaks), prepend=0)


def buckets(hashes: Hashes, kinds: int | Ints) -> Ints:
    mixed = (hashes ^ (hashes >> np.uint64(32)) ^ np.asarray(kinds).view(np.uint64)) * _MIX
    return (mixed >> np.uint64(64 - BITS)).view(np.int64)
