"""How the library tells its caller of its work, without printing."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

Advance = Callable[[float], object]
"""Takes how much more is done."""
Progress = Callable[[str, float | None], AbstractContextManager[Advance]]
"""From a unit and a total to a bar, as `Job.progress` is."""
Note = Callable[[str], object]
"""Takes a few words on what was left out or cut short."""


def no_progress(_unit: str, _total: float | None) -> AbstractContextManager[Advance]:
    return nullcontext(lambda _: None)
