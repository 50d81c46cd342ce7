"""The choices that shape a transcript."""

from dataclasses import dataclass
from pathlib import Path

SUBTITLE_FORMATS = ("srt", "vtt")


@dataclass(frozen=True)
class Decoding:
    """How to run a speech model."""

    language: str = "ar"
    dialect: str | None = None
    """`infer`, `given` or one to force, for a model with dialect tokens."""
    beams: int | None = None
    """None leaves it to the kind of model."""
    lm: Path | None = None
    lm_weight: float = 0.5
    word_bonus: float = 1.0
    all_speech: bool = False
    padding: str = "auto"
    device: str = "auto"
    precision: str = "auto"
