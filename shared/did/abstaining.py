"""Left alone, a classifier names a dialect for any text at all."""

import re
from collections.abc import Callable

import numpy as np

from ..text.letters import ARABIC_LETTERS, compatible
from .ngram import Floats

_ARABIC = re.compile(f"[{ARABIC_LETTERS}]")


def only_arabic(texts: list[str], identify: Callable[[list[str]], Floats], labels: int) -> Floats:
    """A published identifier has no answer for a text with no Arabic letter."""
    probabilities = np.zeros((len(texts), labels), np.float32)
    if arabic := [i for i, text in enumerate(texts) if _ARABIC.search(compatible(text))]:
        probabilities[arabic] = identify([texts[i] for i in arabic])
    return probabilities


def only_worded(texts: list[str], probabilities: Floats) -> Floats:
    """A user's own may have learnt any script, so it is silent only where there are no letters."""
    probabilities[[not any(map(str.isalpha, text)) for text in texts]] = 0
    return probabilities
