"""A row for each class, then the totals with their intervals."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, compress

import numpy as np

from .. import scores
from ..errors import DataError, OptionError
from ..records import Record
from ..records.fields import find_field, label_of
from ..records.grouping import group_by
from ..scores import Tally
from .pairs import Labels, Pairs

_MOST_CLASSES = 2000


def score_rows(pairs: Pairs, by: str | None, by_span: bool, seed: int) -> list[Record]:
    """With `by`, each group's rows come before those of the whole."""
    tags = {name for name in chain(*pairs.gold, *pairs.predicted) if name}
    spanned = pairs.words and scores.has_spans(sorted(tags))
    if by_span and not spanned:
        raise OptionError(f"--spans needs tags such as B-PER and I-PER, unlike {pairs.fields[0]}")
    if len(tags) > _MOST_CLASSES:
        raise DataError(f"{len(tags)} different labels, and the limit is {_MOST_CLASSES}")
    everything = list(range(len(pairs.gold)))
    parts: list[tuple[Record, list[int]]] = [({"group": "all"} if by else {}, everything)]
    if by:
        field = find_field(pairs.records, by, "--by")
        groups = group_by(everything, lambda i: label_of(pairs.records[i].get(field)))
        parts[:0] = [({"group": name}, groups[name]) for name in sorted(groups, key=str)]
    rows = []
    for about, part in parts:
        gold, predicted = ([side[i] for i in part] for side in (pairs.gold, pairs.predicted))
        rows += [about | row for row in _rows(gold, predicted, spanned, by_span, seed)]
    return rows


def confusions(pairs: Pairs) -> Counter[tuple[str, str | None]]:
    """How often each gold label got each prediction."""
    both = zip(chain(*pairs.gold), chain(*pairs.predicted), strict=True)
    return Counter((gold, predicted) for gold, predicted in both if gold)


def _rows(
    gold: Sequence[Labels], predicted: Sequence[Labels], spanned: bool, by_span: bool, seed: int
) -> list[Record]:
    tally, names = _tally(gold, predicted)
    counts = tally.counts()
    total: Record = {
        "accuracy": float(scores.accuracy(counts)),
        "balanced_accuracy": float(scores.balanced_accuracy(counts)),
        "nulls": int((tally.predicted < 0).sum()),
    }
    if spanned:
        filled = ([[tag or "O" for tag in row] for row in side] for side in (gold, predicted))
        spans, types = scores.span_tally(*filled)
        precision, recall, f1 = scores.per_class(spans.counts().sum(1, keepdims=True))
        total |= {"span_precision": precision.item(), "span_recall": recall.item()}
        total |= _with_interval("span_f1", f1.item(), scores.micro_f1(spans.resampled(seed)))
        if by_span:
            tally, names, counts = spans, types, spans.counts()
    columns = dict(zip(("precision", "recall", "f1"), scores.per_class(counts), strict=True))
    rows: list[Record] = [
        {"label": name}
        | {column: float(values[i]) for column, values in columns.items()}
        | {"support": int(counts[2, i])}
        for i, name in sorted(enumerate(names), key=lambda each: each[1])
    ]
    means = {column: float(values.sum() / max(len(names), 1)) for column, values in columns.items()}
    last: Record = {"label": "all", **means, "support": int(counts[2].sum())}
    last |= _with_interval("f1", means["f1"], scores.macro_f1(tally.resampled(seed)))
    return [*rows, last | total | {"summary": True}]


def _tally(gold: Sequence[Labels], predicted: Sequence[Labels]) -> tuple[Tally, list[str]]:
    scored = list(map(bool, chain(*gold)))
    sides = [list(compress(chain(*side), scored)) for side in (gold, predicted)]
    names = [name for name in dict.fromkeys(chain(*sides)) if name]
    numbers = {None: -1} | {name: number for number, name in enumerate(names)}
    true, guessed = (np.fromiter(map(numbers.__getitem__, side), np.int64) for side in sides)
    sizes = list(map(len, gold))
    units = np.repeat(np.arange(len(sizes)), sizes)[scored] if max(sizes) > 1 else None
    return Tally(true, guessed, len(names), units), names


def _with_interval(name: str, value: float, resampled: scores.Floats) -> Record:
    low, high = scores.interval(resampled)
    return {name: value, f"{name}_low": low, f"{name}_high": high}
