"""Tell a decoder that is stuck on one phrase from a speaker who repeats one."""

import re

from .recognizer import Hypothesis

# Six times running, and long enough not to be "no, no, no" or the zeros of a number.
_RUN = re.compile(r"(.{1,120}?)\1{5,}", re.DOTALL)
_SHORTEST_LOOP = 30
_MOST_LETTERS_A_SECOND = 25


def repeats(text: str) -> bool:
    """Whether the text holds a long unbroken run of one phrase."""
    return any(len(run[0]) >= _SHORTEST_LOOP for run in _RUN.finditer(text + " "))


def is_loop(hypothesis: Hypothesis, seconds: float) -> bool:
    """Whether the hypothesis never ended, repeats itself, or is too long to have been said."""
    letters = sum(map(str.isalpha, hypothesis.text))
    too_long = letters > _MOST_LETTERS_A_SECOND * (seconds + 1)
    return not hypothesis.finished or too_long or repeats(hypothesis.text)


def collapse(text: str) -> str:
    """The text with each looping phrase said once."""

    def once(run: re.Match[str]) -> str:
        return run[1] if len(run[0]) >= _SHORTEST_LOOP else run[0]

    return _RUN.sub(once, text + " ").strip()
