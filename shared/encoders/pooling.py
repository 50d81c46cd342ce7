"""Which tokens make up each row of a dump, and with what weight."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..records import Record

if TYPE_CHECKING:
    from .tokenizing import Ints, Text, Windows


@dataclass(frozen=True)
class Pooling:
    pool: str = "mean"
    """`mean`, `cls` or `max` of the tokens, `words` for the mean of the words, or `per-word`."""
    subword: str = "last"

    @property
    def per_word(self) -> bool:
        return self.pool == "per-word"

    @property
    def needs_words(self) -> bool:
        return self.pool in ("words", "per-word")

    def __str__(self) -> str:
        return f"{self.pool}-{self.subword}" if self.needs_words else self.pool

    @classmethod
    def parse(cls, name: str) -> "Pooling":
        return cls(*name.rsplit("-", 1))

    def text_of(self, record: Record) -> "Text":
        """What to encode; empty for blank text."""
        text: str = record.get("text", "")
        if not self.needs_words:
            return text if text.strip() else ""
        tokens = record.get("tokens")
        return tokens if isinstance(tokens, list) else text.split()

    def rows_of(self, text: "Text") -> int:
        return len(text) if self.per_word else int(bool(text))

    def count_rows(self, records: list[Record]) -> int:
        return sum(map(self.rows_of, map(self.text_of, records)))

    def shares(self, windows: "Windows") -> "tuple[Ints, NDArray[np.float32]]":
        """Each token's row and weight. A row is the weighted sum of its tokens, in any window."""
        rows = np.repeat(windows.texts, windows.lengths)
        words = windows.words
        weights = np.ones(len(rows))
        if self.pool == "cls":
            weights[:] = 0
            weights[np.cumsum(windows.lengths) - windows.lengths] = 1
        elif self.needs_words:
            inside = np.flatnonzero(words >= 0)
            owner = words[inside]
            weights[:] = 0
            weights[inside] = {
                "first": np.diff(owner, prepend=-1) != 0,
                "last": np.diff(owner, append=-1) != 0,
                "mean": 1 / np.bincount(owner)[owner],
            }[self.subword]
            if self.per_word:
                rows = np.maximum(words, 0)
        return rows, (weights / np.bincount(rows, weights)[rows]).astype(np.float32)
