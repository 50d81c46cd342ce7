"""Sizes and settings for pretraining and fine-tuning speech models."""

from dataclasses import dataclass, replace
from typing import Any

from ..errors import OptionError
from ..hub import ModelFiles
from ..manifest import read_manifest
from ..training.settings import THREE_STAGE, Settings


@dataclass(frozen=True)
class Shape:
    """Of a new SpeechT5."""

    encoder_layers: int
    decoder_layers: int
    width: int
    dropout: float = 0.1
    filters: int | None = None
    """Start the convolutions as a filter bank of this size, not as SpeechT5's seven layers."""


@dataclass(frozen=True)
class Preset:
    shape: Shape
    tuning: Settings
    pretraining: Settings
    clusters: int
    units_from: str = "mfcc"


_TUNING = Settings(
    epochs=10,
    batch_size=16,
    batch_seconds=200,
    learning_rate=6e-5,
    warmup=0.1,
    schedule=THREE_STAGE,
    betas=(0.9, 0.98),
)
_SHORT = Settings(epochs=40, batch_size=16, batch_seconds=40, warmup=0.1, betas=(0.9, 0.98))
# The paper gives no batch size. This is that of SpeechT5, whose scripts it used.
_LONG = replace(_SHORT, max_steps=335_000, warmup=64_000, batch_size=128, batch_seconds=87.5)
PRESETS = {
    "tiny": Preset(
        Shape(2, 1, 128, dropout=0, filters=64),
        replace(_TUNING, epochs=30, batch_seconds=40, learning_rate=1.5e-3),
        replace(_SHORT, learning_rate=2e-3),
        clusters=50,
    ),
    "small": Preset(
        Shape(6, 3, 256, filters=128),
        replace(_TUNING, epochs=30, batch_seconds=100, learning_rate=5e-4),
        replace(_SHORT, batch_size=32, batch_seconds=100, learning_rate=7e-4),
        clusters=100,
    ),
    "paper": Preset(
        Shape(12, 6, 768),
        _TUNING,
        replace(_LONG, accumulate=2, learning_rate=2e-4, eval_every=5000),
        clusters=500,
        units_from="facebook/hubert-base-ls960",
    ),
}


@dataclass(frozen=True)
class Tuning:
    preset: str
    settings: Settings
    dialect_tokens: bool = False
    add_characters: bool = False
    normalize: str = "none"
    language: str = "ar"
    padding: str = "thin"
    ctc_weight: float = 0.75
    held_out: float = 0.1


@dataclass(frozen=True)
class Pretraining:
    preset: str
    settings: Settings
    clusters: int
    units_from: str
    held_out: float = 0.05


def choose_preset(given: str | None, start: ModelFiles | None) -> str:
    """A small model of ours would learn nothing at the paper's rate, so it remembers its own."""
    return given or (str(read_manifest(start).get("preset", "paper")) if start else "small")


def choose_pretraining(
    start: ModelFiles | None, changes: dict[str, Any], preset: str | None, **choices: Any
) -> Pretraining:
    """A preset with the user's changes. A model that we pretrained goes on with its own units."""
    name, given = choose_preset(preset, start), {k: v for k, v in choices.items() if v is not None}
    units: dict[str, Any] = {
        "clusters": PRESETS[name].clusters,
        "units_from": PRESETS[name].units_from,
    }
    if start and (manifest := read_manifest(start)).get("kind") == "speech":
        units = {key: manifest["training"][key] for key in units}
        if any(given.get(key, own) != own for key, own in units.items()):
            raise OptionError(f"{start.name} keeps its own --units-from and --clusters")
    return Pretraining(name, replace(PRESETS[name].pretraining, **changes), **units | given)
