"""What every kind of speech model offers to the rest of the package."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from .audio import RATE, Samples
from .dialects import Choice

DEFAULT_BEAMS = 5
BATCH_CLIPS = 32
# When a loop is decoded again, no run of this many tokens may come twice.
UNREPEATABLE_TOKENS = 4

Dialects = Sequence[str | None]


@dataclass(frozen=True)
class Hypothesis:
    """A transcript and its log-probability. It is not `finished` if decoding was cut off."""

    text: str
    score: float = 0.0
    finished: bool = True
    choice: Choice = field(default_factory=Choice)
    """The dialect that it was heard as."""


class Recognizer(Protocol):
    """A loaded model, with its decoding options."""

    @property
    def window(self) -> float:
        """The most seconds that it should hear at once."""

    def recognize(
        self, clips: Sequence[Samples], dialects: Dialects = (), *, forbid_repeats: bool = False
    ) -> list[list[Hypothesis]]:
        """One or more hypotheses for each clip, the best first. `dialects` forces each one's."""


def token_limit(clip: Samples) -> int:
    """More tokens than anybody could say in the clip, even at one a letter or vowel mark."""
    return 32 + 30 * len(clip) // RATE
