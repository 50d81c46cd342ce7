"""Translate words by looking them up."""

import csv

from ..errors import DataError
from ..records.streams import read_lines
from ..text.letters import is_arabic
from ..text.normalize import preset

_ARTICLE = "\u0627\u0644"


class Lexicon:
    """Lines of an Arabic word, a tab or comma, and its translation. A word's first line counts."""

    def __init__(self, path: str) -> None:
        pairs = []
        for number, line in enumerate(read_lines(path), 1):
            if line.strip():
                cells = line.split("\t") if "\t" in line else next(csv.reader([line]))
                if len(cells) < 2 or not (cells[0].strip() and cells[1].strip()):
                    raise DataError(f"{path}:{number}: expected a word, a tab and its translation")
                pairs.append((cells[0].strip(), " ".join(cells[1].split())))
        pairs = [pair for pair in reversed(pairs) if any(map(is_arabic, pair[0]))]
        if not pairs:
            raise DataError(f"{path}: no Arabic word in the lexicon's first column")
        folded = preset("default")([word for word, _ in pairs])
        self._exact = dict(pairs)
        self._folded = dict(zip(folded, (french for _, french in pairs), strict=True))

    def __call__(self, words: list[str]) -> list[str | None]:
        """By the exact spelling, else the folded one, else that without its article."""
        return [
            self._exact.get(word)
            or self._folded.get(folded)
            or self._folded.get(folded.removeprefix(_ARTICLE))
            for word, folded in zip(words, preset("default")(words), strict=True)
        ]
