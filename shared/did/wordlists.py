"""The NADI 2020 paper's two uses of word lists: country names, and a lexicon of MSA."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..errors import OptionError
from ..places import MSA, find_place
from ..text.clean import Cleaner, Cleaning
from ..text.normalize import preset

_CLITICS = "[\u0648\u0641]?[\u0628\u0644]?"
"""And, so; in, to."""


class ArabicWords:
    """Texts as folded Arabic words and nothing else."""

    def __init__(self) -> None:
        self._clean = Cleaner(Cleaning("nadi", hashtags="split"))

    def __call__(self, texts: list[str]) -> list[str]:
        return preset("default")(self._clean(texts))


class CountryNames:
    def __init__(self, dialects: Sequence[str | None]) -> None:
        self._words, self._count = ArabicWords(), len(dialects)
        self._columns: dict[str, int] = {}
        for column, place in enumerate(map(find_place, dialects)):
            if place and place.level == "country" and place.code != MSA:
                for name in self._words(list(place.arabic)):
                    # After the preposition l-, the article loses its alef.
                    self._columns |= {name: column, re.sub("^ال", "لل", name): column}
        if not self._columns:
            raise OptionError("--country-names needs a model whose labels are countries or cities")
        self._pattern = re.compile(rf"(?<!\S){_CLITICS}({'|'.join(self._columns)})(?!\S)")

    def __call__(self, texts: list[str]) -> NDArray[np.bool_]:
        """(texts, dialects): which countries each text names."""
        named = np.zeros((len(texts), self._count), bool)
        for row, text in enumerate(self._words(texts)):
            for name in self._pattern.findall(text):
                named[row, self._columns[name]] = True
        return named


class Lexicon:
    def __init__(self, lines: Iterable[str]) -> None:
        self._words = ArabicWords()
        self.known = frozenset(" ".join(self._words(list(lines))).split())

    def shares(self, texts: list[str]) -> list[float | None]:
        """The share of each text's Arabic words that the lexicon has; None where it has none."""
        return [
            round(sum(map(self.known.__contains__, words)) / len(words), 4) if words else None
            for words in map(str.split, self._words(texts))
        ]
