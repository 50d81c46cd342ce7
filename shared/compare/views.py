"""The four reports of ad-compare, from a table of scores."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from ..correlation import ranks, spearman
from ..errors import DataError
from ..hub import known, short_name
from ..places import MSA, find_place
from ..progress import Note
from ..records import Record
from ..records.columns import listing
from ..records.grouping import group_by
from .scores import PLACE_FIELDS, Score, Table
from .selection import model_name


def across_models(table: Table, native: bool) -> Table:
    """With `native`, a model of one dialect keeps its scores on that dialect alone."""

    def at_home(score: Score) -> bool:
        entry = known(score.model or "")
        if not (native and entry and entry.dialect) or entry.dialect == MSA:
            return True
        places = (find_place(table.named(score.setting).get(field)) for field in PLACE_FIELDS)
        return any(place and place.country == entry.dialect for place in places)

    if any(score.model is None for score in table.scores):
        raise DataError("some rows name no model; stamp them with --set model=NAME")
    kept = list(filter(at_home, table.scores))
    if not kept:
        raise DataError("--native: no model has a score on its own dialect")
    return replace(table, scores=kept)


def best_layers(table: Table) -> list[Record]:
    rows = []
    for score in table.scores:
        entry, bounds = known(score.model or ""), (f"{table.value}_low", f"{table.value}_high")
        single = len(score.rows) == 1
        layer = score.fact("layer") if single else None
        rows.append(
            table.named(score.setting)
            | {"model": score.model, "layer": None if layer is None else int(layer)}
            | {table.value: score.value}
            | {bound: score.fact(bound) if single else None for bound in bounds}
            | _lead(score, table.value)
            | {"chosen_by": score.chosen_by, "rows": len(score.rows)}
            | {"model_dialect": entry and entry.dialect, "licence": entry and entry.licence}
            | {"pretraining_tokens": _size(score)}
        )
    return rows


def _lead(score: Score, value: str) -> Record:
    """The paired difference from another model, which holds for one row and not for a mean."""
    row, *others = score.rows
    if others or not row.get("versus") or f"{value}_diff" not in row:
        return {}
    names = (f"{value}_diff{end}" for end in ("", "_low", "_high"))
    return {"versus": row["versus"]} | {name: score.fact(name) for name in names}


def _size(score: Score) -> int | None:
    tokens = score.fact("pretraining_tokens")
    return round(tokens) if tokens and tokens >= 1 else None


def wide(table: Table) -> list[Record]:
    """A row for each model and a column for each setting."""
    varying = [i for i in range(len(table.fields)) if len({s.setting[i] for s in table.scores}) > 1]

    def column(score: Score) -> str:
        parts = ((table.fields[i], score.setting[i]) for i in varying)
        words = (f"{field} {part}" if isinstance(part, int) else str(part) for field, part in parts)
        return " ".join(words) or table.value

    return [
        {"model": short_name(model or "")} | {column(score): score.value for score in own}
        for model, own in group_by(table.scores, lambda score: score.model).items()
    ]


def gains(table: Table, baselines: Sequence[str], note: Note) -> list[Record]:
    """The paper's measure: the lead over the baseline, as a share of the model's own score."""
    names = list(dict.fromkeys(map(model_name, baselines)))
    models = {score.model or "": None for score in table.scores}
    for name in [name for name in names if name not in models]:
        raise DataError(
            f"--baseline {name}: has no rows; these do: {listing(map(short_name, models))}"
        )
    value_of = {(score.model, score.setting): score.value for score in table.scores}
    wanted = [(s, name) for s in table.scores if s.model not in names for name in names]
    rows = [
        table.named(score.setting)
        | {"model": score.model, "baseline": name}
        | {f"{table.value}_model": score.value, f"{table.value}_baseline": base}
        | {"gain": table.sign * (score.value - base) / abs(score.value) if score.value else None}
        for score, name in wanted
        if (base := value_of.get((name, score.setting))) is not None
    ]
    if not rows:
        raise DataError("no other model has a score in a setting where a baseline has one")
    if len(rows) < len(wanted):
        note(f"left out {len(wanted) - len(rows)} comparisons where the baseline has no score")
    return rows


def average_ranks(table: Table, note: Note) -> list[Record]:
    """Over the settings that every model has, as a rank among fewer would flatter."""
    models = {score.model for score in table.scores}
    settings = group_by(table.scores, lambda score: score.setting).values()
    full = [scores for scores in settings if len(scores) == len(models)]
    if not full:
        raise DataError(f"no setting has all {len(models)} models; choose some with --where")
    if len(full) < len(settings):
        note(f"left out {len(settings) - len(full)} settings that some model lacks")
    ranked = [
        pair
        for scores in full
        for pair in zip(scores, ranks([-table.sign * s.value for s in scores]), strict=True)
    ]
    rows: list[Record] = [
        {"model": model, "rank": fmean(rank for _, rank in own)}
        | {table.value: fmean(score.value for score, _ in own), "settings": len(full)}
        for model, own in group_by(ranked, lambda pair: pair[0].model).items()
    ]
    return sorted(rows, key=lambda row: row["rank"])


def against_size(table: Table, seed: int, note: Note) -> list[Record]:
    sized = [score for score in table.scores if _size(score)]
    if not sized:
        raise DataError("no model's size is known; stamp rows with --set pretraining_tokens=N")
    if unknown := {s.model for s in table.scores} - {s.model for s in sized}:
        note(f"left out {len(unknown)} models of unknown size")
    rows = best_layers(replace(table, scores=sized))
    for setting, own in group_by(sized, lambda score: score.setting).items():
        rho, p = spearman([s.value for s in own], [_size(s) or 0 for s in own], seed=seed)
        rows.append(
            table.named(setting) | {"summary": True, "spearman": rho, "p": p, "n": len(own)}
        )
    return rows
