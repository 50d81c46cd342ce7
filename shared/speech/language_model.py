"""A word n-gram model, ARPA or KenLM binary, that votes between transcripts."""

import math
import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from kenlm import Model, State

from ..errors import DataError
from ..silence import silenced
from ..text.normalize import Normalizer, preset
from .recognizer import Hypothesis

_bare = Normalizer(["diacritics", "artst-punctuation"])


class LanguageModel:
    """Scores are natural logs, already weighted, to be added to the acoustic model's."""

    def __init__(self, path: Path, weight: float, word_bonus: float) -> None:
        path.open("rb").close()  # KenLM's own message for a missing file is a C++ trace.
        try:
            with silenced(2):  # Its progress bar.
                self._model = Model(os.fsencode(path))
        except (OSError, UnicodeError) as error:
            raise DataError(f"{path}: not an ARPA or KenLM model of order 2 or more") from error
        self._weight = weight * math.log(10)
        self._word_bonus = word_bonus
        self._spelling = lru_cache(maxsize=1 << 16)(self._known_spelling)

    def start(self) -> State:
        state = State()
        self._model.BeginSentenceWrite(state)
        return state

    def step(self, state: State, word: str) -> tuple[State, float]:
        """The state after the word, and the word's score. Bare punctuation is no word."""
        if not (spelling := self._spelling(word)):
            return state, 0.0
        after = State()
        score = self._model.BaseScore(state, spelling, after)
        return after, self._weight * score + self._word_bonus

    def end(self, state: State) -> float:
        return float(self._weight * self._model.BaseScore(state, "</s>", State()))

    def score(self, text: str) -> float:
        state, total = self.start(), 0.0
        for word in text.split():
            state, score = self.step(state, word)
            total += score
        return total + self.end(state)

    def rerank(self, hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
        return sorted(hypotheses, key=lambda each: -each.score - self.score(each.text))

    def _known_spelling(self, word: str) -> str:
        """Recognisers punctuate and spell in full; most language models' text does not."""
        spellings = [word, *_bare([word]), *preset("artst")([word])]
        return next((each for each in spellings if each in self._model), spellings[-1])
