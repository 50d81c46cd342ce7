"""Any sentence classifier as an identifier: CAMeLBERT's, other people's, or `ad-train text`'s."""

from collections.abc import Callable

from ..encoders.heads import Predictor
from ..errors import DataError
from ..hub import ModelFiles
from ..manifest import read_manifest
from ..places import MSA, places
from ..text.charmap import SEPARATOR, join
from ..text.clean import remove_noise
from ..text.normalize import Normalizer
from .abstaining import only_arabic, only_worded
from .ngram import Floats

Prepare = Callable[[list[str]], list[str]]


class TransformerIdentifier:
    forks = False

    def __init__(self, files: ModelFiles, device: str, precision: str) -> None:
        self._predictor = Predictor(files, device, precision)
        if self._predictor.pooling.per_word:
            raise DataError(f"{files.name}: tags words, not sentences; run it with ad-tag")
        self.labels = self._predictor.labels
        self._published = self.coarse_first = not read_manifest(files)
        self._prepare = _preparation(set(self.labels)) if self._published else list

    def probabilities(self, texts: list[str]) -> Floats:
        prepared = self._prepare(texts)
        if self._published:
            return only_arabic(prepared, self._predictor.probabilities, len(self.labels))
        return only_worded(texts, self._predictor.probabilities(prepared))


def _preparation(labels: set[str]) -> Prepare:
    """What CAMeLBERT's identifiers saw in training. Their labels tell them, even in a copy."""
    if labels <= {MSA, *(city.code for city in places("city"))}:
        return Normalizer(["diacritics"])
    if labels == {country.name.replace(" ", "_") for country in places("country")} - {"Comoros"}:
        plain = Normalizer(["unicode", "diacritics"])
        return lambda texts: plain(remove_noise(join(texts), "urls", "mentions").split(SEPARATOR))
    return list
