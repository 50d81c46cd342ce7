"""The token that names a dialect before a transcript's first word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ..errors import DataError, OptionError
from ..hub import ModelFiles
from ..manifest import read_manifest
from ..places import find_place
from ..records import Record
from ..records.fields import given_dialect

if TYPE_CHECKING:
    from torch import Tensor

INFER, GIVEN = "infer", "given"


class Choice(NamedTuple):
    dialect: str | None = None
    score: float = 0.0
    """The model's probability of this dialect, among those that it knows."""


def token_of(dialect: str) -> str:
    return f"<|dialect:{dialect}|>"


def dialect_name(label: str) -> str:
    """A country's code for it or its cities, a region's name, or else the label itself."""
    place = find_place(label)
    return place.country or place.code if place else label


@dataclass(frozen=True)
class DialectTokens:
    ids: Mapping[str, int]
    """Empty for a model that was trained with none."""

    @classmethod
    def of(cls, files: ModelFiles) -> "DialectTokens":
        return cls(read_manifest(files).get("dialects") or {})

    def find(self, label: str) -> str | None:
        wanted = dialect_name(label).casefold()
        return next((name for name in self.ids if name.casefold() == wanted), None)

    def check(self, option: str | None, model: str) -> None:
        """Refuse a `--dialect` that this model cannot follow."""
        if option and not self.ids:
            raise OptionError(
                f"--dialect: {model} has no dialect tokens; ad-train asr --dialect-tokens adds them"
            )
        if option not in (None, INFER, GIVEN) and not self.find(str(option)):
            raise OptionError(f"--dialect {option}: {model} has {', '.join(self.ids)}")

    def forced(self, option: str | None, record: Record) -> str | None:
        """The dialect that `--dialect` forces on this record; None leaves it to the model."""
        if option != GIVEN:
            return None if option in (None, INFER) else self.find(str(option))
        label = given_dialect(record)
        if label is None or (name := self.find(label)) is None:
            problem = f"its dialect is {label}" if label else "it has no dialect of its own"
            raise DataError(f"id {record['id']}: {problem}; the model has {', '.join(self.ids)}")
        return name

    def choose(self, logits: "Tensor", forced: Sequence[str | None]) -> list[Choice]:
        """For each row of scores over the vocabulary, its forced dialect or else its likeliest."""
        names = list(self.ids)
        rows = logits[:, list(self.ids.values())].float().softmax(1).tolist()
        shares = [dict(zip(names, row, strict=True)) for row in rows]
        return [
            Choice(name := wanted or max(share, key=share.__getitem__), share[name])
            for share, wanted in zip(shares, forced or [None] * len(rows), strict=True)
        ]

    def tokens(self, choices: Sequence[Choice]) -> list[int]:
        return [self.ids[str(choice.dialect)] for choice in choices]
