"""The engine under every text rule: one table look-up for each character of a block of texts.

A block is many texts joined by NUL, so that a regex or a numpy call runs once for them all.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint32]
Step = Callable[[list[str]], tuple[list[str], list[int]]]
"""Rewrites texts, and gives the indices of those that need another look."""

SEPARATOR = "\0"
_SPACE = 32
# A table entry is a code point, or carries one of these marks above it.
_CODE = (1 << 21) - 1
_DELETED, _WATCHED, _SEVERAL, _UNKNOWN = 1 << 21, 1 << 22, 1 << 23, 1 << 24
_ROUNDS = 10
_LONG_RUN = re.compile(r"(?<=\W{32})(\W{32})")


def join(texts: Sequence[str]) -> str:
    """A NUL inside a text means nothing, and becomes a space."""
    block = SEPARATOR.join(texts)
    if block.count(SEPARATOR) >= len(texts):
        block = SEPARATOR.join(text.replace(SEPARATOR, " ") for text in texts)
    return block


def to_codes(block: str) -> Codes:
    return np.frombuffer(block.encode("utf-32-le", "replace"), dtype="<u4")


def to_block(codes: Codes) -> str:
    return str(codes.data, "utf-32-le")


class CharMap:
    """Applies `rule` to every character, calling it once for each distinct one.

    `watch` picks characters whose handling depends on their neighbours.
    """

    def __init__(
        self, rule: Callable[[str], str], watch: Callable[[str], bool] = lambda _: False
    ) -> None:
        self._rule, self._watch = rule, watch
        self._table = np.full(0x110000, _UNKNOWN, dtype="<u4")
        self._table[0] = 0
        self._expansions: list[Codes] = []

    def __call__(self, block: str) -> tuple[Codes, list[int]]:
        """The new characters, and the indices of the texts that hold a watched one."""
        codes = to_codes(block)
        entries = self._table.take(codes)
        marked = np.flatnonzero(entries > _CODE)
        if not len(marked):
            return entries, []
        if len(unknown := marked[entries[marked] == _UNKNOWN]):
            self._learn(set(codes[unknown].tolist()))
            entries[unknown] = self._table.take(codes[unknown])
        marks = entries[marked]
        watched = marked[marks & _WATCHED > 0]
        texts = np.searchsorted(np.flatnonzero(codes == 0), watched) if len(watched) else watched
        entries[marked] &= ~np.uint32(_WATCHED)
        if len(several := marked[marks & _SEVERAL > 0]):
            pieces = [entries] * (2 * len(several) + 1)
            edges = zip([0, *(several + 1).tolist()], [*several.tolist(), None], strict=True)
            pieces[::2] = [entries[start:stop] for start, stop in edges]
            pieces[1::2] = [self._expansions[i] for i in (entries[several] & _CODE).tolist()]
            entries = np.concatenate(pieces)
        return entries[entries != _DELETED], list(dict.fromkeys(texts.tolist()))

    def _learn(self, codes: Iterable[int]) -> None:
        for code in codes:
            result = self._rule(chr(code))
            if len(result) > 1:
                entry = _SEVERAL | len(self._expansions)
                self._expansions.append(to_codes(result))
            else:
                entry = ord(result) if result else _DELETED
            self._table[code] = entry | _WATCHED * self._watch(chr(code))


def squeeze(codes: Codes) -> Codes:
    """Single spaces between words and none at either end of a text."""
    if not len(codes):
        return codes
    space = codes == _SPACE
    drop = space.copy()
    drop[:-1] &= space[1:] | (codes[1:] == 0)
    codes = codes[~drop]
    starts = np.flatnonzero(codes[:-1] == 0) + 1
    starts = np.append(starts, 0) if len(codes) else starts
    leading = starts[codes[starts] == _SPACE]
    return np.delete(codes, leading) if len(leading) else codes


def limit_repeats(codes: Codes, most: int) -> Codes:
    """Cut each run of one Arabic letter to `most`."""
    same = codes[most:] == codes[:-most]
    for step in range(1, most):
        same &= codes[most:] == codes[step : step - most]
    extra = np.flatnonzero(same) + most
    letters = codes[extra]
    arabic = ((letters > 0x620) & (letters < 0x64B)) | ((letters > 0x66D) & (letters < 0x6D4))
    return np.delete(codes, extra[arabic]) if arabic.any() else codes


def _in_pieces(compose: Callable[[str], str], text: str) -> str:
    """Keeps Unicode normalisation linear: it sorts a run of marks in quadratic time."""
    return compose(text) if len(text) < 1024 else "".join(map(compose, _LONG_RUN.split(text)))


def combines(char: str) -> bool:
    """Whether the character may merge with the one before it. Arabic's short vowels never do."""
    if "\u064b" <= char <= "\u0652" or char == "\u0670" or "\ufe00" <= char <= "\ufe0f":
        return False
    return unicodedata.category(char) in ("Mn", "Mc") or "\u1160" <= char <= "\u11ff"


def settle(step: Step, texts: list[str], compose: Callable[[str], str]) -> list[str]:
    """Compose and rewrite until nothing changes, since a removal can bring new neighbours."""
    texts, active = list(texts), list(range(len(texts)))
    for _ in range(_ROUNDS):
        if not active:
            break
        before = [texts[i] for i in active]
        after, watched = step([_in_pieces(compose, text) for text in before])
        for i, text in zip(active, after, strict=True):
            texts[i] = text
        active = [active[k] for k in watched if before[k] != after[k]]
    return texts
