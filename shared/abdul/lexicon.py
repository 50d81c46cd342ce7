"""Translate words by looking them up."""

import csv

from ..errors import DataError
from ..records.streams import read_lines
from ..text.letters import is_arabic
from ..text.normalize import preset

_ARTICLE = "\u0627\u0644"


class Lexicon:
    """Two columns, in either order: Arabic words and translations. A word's first line counts."""

    def __init__(self, path: str) -> None:
        pairs = []
        for number, line in enumerate(read_lines(path), 1):
            if line.strip():
                delimiter = next((each for each in "\t;" if each in line), ",")
                row = next(csv.reader([line], delimiter=delimiter))
                cells = [" ".join(cell.split()) for cell in row[:2]]
                if len(cells) < 2 or not all(cells):
                    raise DataError(f"{path}:{number}: expected a word, a tab and its translation")
                french, word = sorted(cells, key=_in_arabic)
                if _in_arabic(word) and not _in_arabic(french):  # Not so a header.
                    pairs.append((word, french))
        if not pairs:
            raise DataError(f"{path}: no Arabic word with a translation in the lexicon")
        pairs.reverse()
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


def _in_arabic(text: str) -> bool:
    return any(map(is_arabic, text))
