"""From an identifier's probabilities to `dialect`, `region`, `city` and their score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError, OptionError
from ..places import Level, find_place, require_place
from ..records import Record
from ..records.fields import keep_given_dialect
from .identifier import OTHER, Identifier
from .wordlists import CountryNames, Lexicon

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Deciding:
    keep: tuple[str, ...] = ()
    min_score: float | None = None
    top: int | None = None
    country_names: bool = False
    lexicon: Lexicon | None = None


class _Level:
    """The labels gathered into regions, dialects or cities."""

    def __init__(self, names: Sequence[str | None]) -> None:
        self.names = list(dict.fromkeys(names))
        self.of_label = np.array([self.names.index(name) for name in names])

    def sums(self, probabilities: Floats) -> Floats:
        if len(self.names) == len(self.of_label):
            return probabilities
        totals = np.zeros((len(self.names), len(probabilities)), np.float32)
        for group, column in zip(self.of_label, probabilities.T, strict=True):
            totals[group] += column
        return totals.T

    def narrow(self, probabilities: Floats) -> Floats:
        """The probabilities, with all labels outside the likeliest group at zero."""
        if len(self.names) == len(self.of_label):
            return probabilities
        inside = self.of_label == self.sums(probabilities).argmax(1)[:, None]
        return np.where(inside, probabilities, np.float32(0))


class Decider:
    """Fills in a batch of records, and returns those that are wanted."""

    def __init__(self, identifier: Identifier, deciding: Deciding) -> None:
        self._identifier, self._deciding = identifier, deciding
        labels = [None if label == OTHER else label for label in identifier.labels]
        places = [find_place(label) for label in labels]
        known = all(place for label, place in zip(labels, places, strict=True) if label)
        countries = known and all(place.country for place in places if place)

        def at(level: Level) -> _Level:
            return _Level([place.at(level) if place else None for place in places])

        self._dialects = at("country") if countries else _Level(identifier.labels)
        self._levels = {"region": at("region") if known else None, "dialect": self._dialects}
        if countries and any(place.level == "city" for place in places if place):
            self._levels["city"] = at("city")
        self._keep = {self._kept(name) for name in deciding.keep}
        self._names = CountryNames(self._dialects.names) if deciding.country_names else None

    def _kept(self, name: str) -> tuple[str, str]:
        """The field, and its value, that `--keep name` asks for."""
        for dialect in self._dialects.names:
            if dialect and name.casefold() == dialect.casefold():
                return "dialect", dialect
        choices = ", ".join(filter(None, self._dialects.names))
        try:
            place = require_place(name)
        except DataError as error:
            raise OptionError(f"--keep: {error} The model has {choices}") from None
        for field in {"region": ["region"], "country": ["dialect"], "city": ["city"]}[place.level]:
            level = self._levels.get(field)
            for value in level.names if level else ():
                if value and find_place(value) == place:
                    return field, value
        # TUN and DOH name a city, and to a model without cities they mean its country.
        if place.level == "city" and "city" not in self._levels and place.country:
            return self._kept(place.country)
        raise OptionError(f"--keep {name}: the model never gives it; it has {choices}")

    def __call__(self, records: list[Record]) -> list[Record]:
        texts = [record["text"] for record in records]
        probabilities = np.zeros((len(texts), len(self._identifier.labels)), np.float32)
        if spoken := list(filter(str.strip, texts)):
            rows = np.fromiter(map(bool, map(str.strip, texts)), bool)
            probabilities[rows] = self._identifier.probabilities(spoken)
        columns = self._columns(texts, probabilities)
        for record in [r for r in records if "dialect" in r or "region" in r or "city" in r]:
            keep_given_dialect(record, "city" in columns)
        for field, values in columns.items():
            for record, value in zip(records, values, strict=True):
                record[field] = value
        if self._keep:
            records = [r for r in records if any(r[field] == name for field, name in self._keep)]
        if (least := self._deciding.min_score) is not None:
            records = [r for r in records if r["dialect"] and r["dialect_score"] >= least]
        return records

    def _columns(self, texts: list[str], probabilities: Floats) -> dict[str, Sequence[object]]:
        narrowed = probabilities
        if self._names:
            named = self._names(texts)[:, self._dialects.of_label]
            decided = np.asarray(named.any(1) & probabilities.any(1))
            narrowed = np.where(decided[:, None], (probabilities + 1e-30) * named, probabilities)
        levels = {field: level for field, level in self._levels.items() if level}
        if self._identifier.coarse_first:
            for level in levels.values():
                narrowed = level.narrow(narrowed)
        label = narrowed.argmax(1)
        chosen = {field: level.of_label[label] for field, level in levels.items()}
        totals = self._dialects.sums(probabilities)
        is_arabic = np.array([name is not None for name in self._dialects.names])
        answered = probabilities.any(1) & is_arabic[chosen["dialect"]]

        def column(values: NDArray[np.generic]) -> list[object]:
            return list(np.where(answered, values.astype(object), np.array(None)).tolist())

        columns: dict[str, Sequence[object]] = {"dialect": (), "region": [None] * len(texts)}
        for field, level in levels.items():
            columns[field] = column(np.array(level.names, object)[chosen[field]])
        score = totals[np.arange(len(texts)), chosen["dialect"]]
        columns["dialect_score"] = column(score.astype(float).round(4))
        if self._deciding.top:
            rounded = totals.astype(float).round(4)
            columns["dialect_top"] = self._top(rounded, chosen["dialect"], answered)
        if self._names:
            columns["country_named"] = decided.tolist()
        if self._deciding.lexicon:
            columns["msa_ratio"] = self._deciding.lexicon.shares(texts)
        return columns

    def _top(
        self, scores: NDArray[np.float64], best: NDArray[np.intp], answered: NDArray[np.bool_]
    ) -> list[object]:
        """`dialect` first, then the others by falling probability."""
        names = self._dialects.names
        ranks = scores - np.array([name is None for name in names]) * 2
        ranks[np.arange(len(best)), best] = 2
        count = min(self._deciding.top or 0, sum(name is not None for name in names))
        order = np.argsort(-ranks, kind="stable")[:, :count]
        rows = zip(order.tolist(), np.take_along_axis(scores, order, 1).tolist(), strict=True)
        return [
            [{"dialect": names[i], "score": p} for i, p in zip(*row, strict=True)]
            if given
            else None
            for row, given in zip(rows, answered.tolist(), strict=True)
        ]
