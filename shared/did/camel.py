"""camel_tools' own identifier of MADAR's 25 cities and MSA."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import DataError
from ..places import MSA, places
from .abstaining import only_arabic
from .ngram import Floats

_ADVICE = "get it with `camel_data -i dialectid-model26`, or use -m camelbert"


class CamelIdentifier:
    forks = coarse_first = True

    def __init__(self) -> None:
        self.labels = [MSA, *(city.code for city in places("city"))]
        self._model = _pretrained()

    def probabilities(self, texts: list[str]) -> Floats:
        return only_arabic(texts, self._identify, len(self.labels))

    def _identify(self, texts: list[str]) -> Floats:
        answers = self._model.predict(texts)
        return np.array(
            [[each.scores[name] for name in self.labels] for each in answers], "float32"
        )


def _pretrained() -> Any:
    # Without its catalogue, merely importing the identifier starts a download.
    folder = Path(os.environ.get("CAMELTOOLS_DATA", "~/.camel_tools")).expanduser()
    if not (folder / "catalogue.json").exists():
        raise DataError(f"camel: camel_tools has no data in {folder}; {_ADVICE}")
    try:
        from camel_tools.dialectid import DIDModel26

        return DIDModel26.pretrained()
    except Exception as error:  # Its model is a pickle, which can fail in any way.
        raise DataError(f"camel: its data is missing or unusable ({error}); {_ADVICE}") from error
