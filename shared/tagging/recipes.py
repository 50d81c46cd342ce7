"""What to make of an encoder, and the papers' choices."""

from dataclasses import dataclass

from ..training.settings import Settings


@dataclass(frozen=True)
class Recipe:
    settings: Settings
    words: bool | None = None
    """Whether to train a word tagger; None leaves that to the data."""
    pool: str = "cls"
    adapter: bool = False
    best_by: str = "f1"
    held_out: float = 0.1
    balance: float = 0
    dropout: float | None = None
    max_length: int = 512
    seeds: int = 1


# NADI 2022 gives no rate or batch size for full fine-tuning, and ABDUL no batch size.
PRESETS = {
    "default": Recipe(Settings(epochs=5, batch_size=16, learning_rate=5e-5, warmup=0.1)),
    "nadi": Recipe(
        Settings(epochs=5, batch_size=32, learning_rate=2e-5, patience=1),
        words=False,
        pool="max",
        best_by="balanced_accuracy",
    ),
    "adapter": Recipe(Settings(epochs=6, batch_size=16, learning_rate=1e-4), adapter=True),
    "ner": Recipe(Settings(epochs=20, batch_size=16, learning_rate=5e-5), words=True),
    "polarity": Recipe(Settings(epochs=10, batch_size=16, learning_rate=2e-5), words=False),
}
