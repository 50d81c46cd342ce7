"""Sizes and settings for masked-language-model pretraining."""

from dataclasses import dataclass, fields, replace
from typing import Any

from ..errors import OptionError
from ..training.settings import Settings


@dataclass(frozen=True)
class Shape:
    depth: int
    width: int
    dropout: float = 0.1
    head_start: bool = False
    """Start from the weights of headstart.py, not BERT's."""

    @property
    def heads(self) -> int:
        """Of 64 dimensions, as BERT's are, or of 32 in a model too narrow for four of those."""
        return self.width // (64 if self.width >= 256 and self.width % 64 == 0 else 32)


@dataclass(frozen=True)
class Recipe:
    settings: Settings
    length: int
    """Tokens in a sequence, the two at its ends included."""
    shape: Shape | None = None
    """None goes on from a model that is already trained."""
    mask_rate: float = 0.15
    held_out: float = 0.02


# A short run learns more from each sequence when it predicts twice BERT's share of it.
_QUICK = Settings(epochs=10, batch_size=16, betas=(0.9, 0.98))
RECIPES = {
    "tiny": Recipe(replace(_QUICK, learning_rate=2e-3), 128, Shape(2, 128, 0, True), 0.3),
    "small": Recipe(replace(_QUICK, learning_rate=7e-4), 128, Shape(4, 256, 0.1, True), 0.3),
    # The paper gives no batch size: this is BERT's 256 on eight devices.
    "paper": Recipe(Settings(epochs=10, learning_rate=1e-4, warmup=10_000), 512, Shape(12, 768)),
}
DEFAULT_RECIPE = "small"
CONTINUING = Recipe(Settings(epochs=3, batch_size=16, learning_rate=5e-5), 128)


def choose_recipe(
    preset: str | None, fresh: bool, given: dict[str, Any], settings: dict[str, Any]
) -> Recipe:
    """A preset with the user's changes. `given` has fields of `Recipe` and `Shape`, or None."""
    recipe = RECIPES[preset or DEFAULT_RECIPE] if preset or fresh else CONTINUING
    own = {name: value for name, value in given.items() if value is not None}
    sizes = {each.name: own.pop(each.name) for each in fields(Shape) if each.name in own}
    if sizes and not fresh:
        raise OptionError(f"--{next(iter(sizes))} is for a new model; -m keeps its own")
    if sizes.get("width", 0) % 32:
        raise OptionError(f"--width {sizes['width']}: must be a multiple of 32")
    shape = replace(recipe.shape, **sizes) if recipe.shape and fresh else None
    return replace(recipe, shape=shape, settings=replace(recipe.settings, **settings), **own)
