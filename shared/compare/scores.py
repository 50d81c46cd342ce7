"""From report rows to one score for each model in each setting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from ..errors import DataError
from ..hub import known
from ..progress import Note
from ..records import Record
from ..records.fields import find_field, label_of
from ..records.grouping import group_by
from ..records.reports import signature
from .selection import Selection, is_set, matching, model_name, number, value_field

Setting = tuple[str | int | None, ...]

PLACE_FIELDS = ("dialect", "country", "group")
_SETTING_FIELDS = ("experiment", "task", "scenario", *PLACE_FIELDS)
_NEVER_SETTINGS = {"id", "source", "signature", "city", "best", "chosen_by"}
_NEVER_SETTINGS |= {"model", "model_b", "versus"}
_LOWER_IS_BETTER = ("wer", "cer", "loss", "rank")


@dataclass(frozen=True)
class Score:
    model: str | None
    setting: Setting
    value: float
    chosen_by: str | None
    """How its layers became one value: `dev`, `maximum`, `minimum` or `mean`."""
    rows: list[Record]
    """The rows that it is the mean of."""

    def fact(self, field: str) -> float | None:
        """Another number from the rows, or the model's size from the alias table."""
        found = [value for row in self.rows if (value := number(row, field)) is not None]
        if found:
            return fmean(found)
        entry = known(self.model) if self.model and field == "pretraining_tokens" else None
        return entry.pretraining_tokens if entry else None


@dataclass(frozen=True)
class Table:
    value: str
    fields: tuple[str, ...]
    """The names of a setting's parts."""
    scores: list[Score]

    @property
    def sign(self) -> int:
        return -1 if self.value.endswith(_LOWER_IS_BETTER) else 1

    def named(self, setting: Setting) -> Record:
        return dict(zip(self.fields, setting, strict=True))

    def signature(self, **more: object) -> str:
        ways = sorted({score.chosen_by for score in self.scores if score.chosen_by})
        return signature(value=self.value, layers=",".join(ways) or None, **more)


def report_rows(records: Sequence[Record], where: Sequence[str]) -> list[Record]:
    """Totals count only where there is nothing else."""
    rows = [row for row in records if not is_set(row.get("summary"))] or records
    names = (row.get("model") or row.get("model_b") or row.get("system") for row in rows)
    named = (row | {"model": model_name(name)} for row, name in zip(rows, names, strict=True))
    return matching(named, where)


def read_scores(rows: list[Record], selection: Selection, unmarked: str, note: Note) -> Table:
    """`unmarked` is what to make of layers when none is marked: their `best`, or their `mean`."""
    value = value_field(rows, selection.value)
    scored = [row for row in rows if number(row, value) is not None]
    if not scored:
        raise DataError(f"`{value}` is empty in every row")
    if len(scored) < len(rows):
        note(f"left out {len(rows) - len(scored)} rows with no {value}")
    fields = apart = _setting_fields(scored, value)
    if selection.by is not None:
        fields = tuple(dict.fromkeys(find_field(scored, name, "--by") for name in selection.by))
    table = Table(value, fields, [])
    for (model, *setting), own in group_by(scored, _key(("model", *fields))).items():
        if selection.by is None:
            _refuse_mixed_methods(own)
        runs = group_by(own, _key((*apart, "city", "signature"))).values()
        chosen = [_choose(run, table, selection.layers, unmarked) for run in runs]
        mean = fmean(fmean(float(row[value]) for row in each) for each, _ in chosen)
        used = [row for each, _ in chosen for row in each]
        table.scores.append(Score(label_of(model), tuple(setting), mean, chosen[0][1], used))
    return table


def _key(fields: Sequence[str]) -> Callable[[Record], Setting]:
    def part(row: Record, field: str) -> str | int | None:
        text = label_of(row.get(field))
        return int(text) if field == "scenario" and text and text.isdecimal() else text

    return lambda row: tuple(part(row, field) for field in fields)


def _setting_fields(rows: list[Record], value: str) -> tuple[str, ...]:
    """The usual ones, and any other name, such as a --set stamp, that parts a model's rows."""
    fields = [name for name in _SETTING_FIELDS if any(row.get(name) for row in rows)]
    if "text" in rows[0]:  # Records, whose other fields describe each text and not a run.
        return tuple(fields)
    from_table = any(isinstance(row[value], str) for row in rows)
    names = {
        name: None
        for row in rows
        for name, cell in row.items()
        if isinstance(cell, str) and cell and not (from_table and _is_numeric(cell))
    }

    def count(*more: str) -> int:
        return len(set(map(_key(("model", "city", *fields, *more)), rows)))

    for name in names:
        if name not in _NEVER_SETTINGS and count(name) > count():
            fields.append(name)
    return tuple(fields)


def _is_numeric(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def _refuse_mixed_methods(rows: list[Record]) -> None:
    methods = [
        {part for part in each.split("|") if not part.startswith(("seed:", "version:"))}
        for each in {str(row["signature"]) for row in rows if row.get("signature")}
    ]
    if methods and (unlike := set.union(*methods) - set.intersection(*methods)):
        raise DataError(
            f"one model's rows differ in {' and '.join(sorted(unlike)[:2])}; "
            "stamp the runs apart with --set, or average them with --by"
        )


def _choose(
    run: list[Record], table: Table, asked: str | None, unmarked: str
) -> tuple[list[Record], str | None]:
    """The rows of one run that make its score."""
    if "layer_a" in run[0]:
        pairs = {(row.get("layer_a"), row.get("layer_b")) for row in run}
        depths = [len(set(side)) for side in zip(*pairs, strict=True)]
        if min(depths) > 1 and len(pairs) == depths[0] * depths[1]:  # From --all-pairs.
            run = [row for row in run if row.get("layer_a") == row.get("layer_b")] or run
    layers = group_by(run, _key(("layer", "layer_a", "layer_b")))
    marked = [row for row in run if is_set(row.get("best"))]
    if marked and asked in (None, "best"):
        return marked, "dev"
    if len(layers) == 1:
        return run, label_of(run[0].get("chosen_by"))
    if (asked or ("mean" if table.value == "cka" else unmarked)) == "mean":
        return run, "mean"
    best = max(
        layers.values(), key=lambda rows: table.sign * fmean(float(r[table.value]) for r in rows)
    )
    return best, "maximum" if table.sign > 0 else "minimum"
