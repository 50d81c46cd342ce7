"""ad-compare's figures. Each takes its report's rows, the score's name and the settings' names."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter

from ..compare.scores import PLACE_FIELDS
from ..records import Record
from ..records.grouping import group_by
from .heatmap import heat_map
from .style import COLOURS, GREY, caption, figure, label, looks, model_label, panels, value_label

_MOST_BARS = 40
Panel = tuple[Axes, list[Record]]


def _varying(rows: Sequence[Record], fields: Sequence[str]) -> list[str]:
    return [field for field in fields if len({row.get(field) for row in rows}) > 1]


def _split(rows: Sequence[Record], fields: Sequence[str]) -> tuple[list[str], list[str]]:
    """The fields that make panels, and the places, which make lines within one."""
    varying = _varying(rows, fields)
    return [f for f in varying if f not in PLACE_FIELDS], [f for f in varying if f in PLACE_FIELDS]


@contextmanager
def _grid(
    path: str, rows: Sequence[Record], across: Sequence[str], height: float, share_x: bool = True
) -> Iterator[tuple[Figure, list[Panel]]]:
    parts = group_by(rows, lambda row: caption({field: row[field] for field in across}))
    columns = min(len(parts), 3)
    size = 3.3 + 1.7 * columns, 0.5 + height * math.ceil(len(parts) / columns)
    with figure(path, *size) as drawing:
        grid = panels(drawing, len(parts), columns, sharey=True, sharex=share_x)
        for axes, title in zip(grid, parts, strict=True):
            axes.set_title(title)
        yield drawing, list(zip(grid, parts.values(), strict=True))


def _lines(
    rows: Sequence[Record], places: Sequence[str]
) -> tuple[list[str], dict[tuple[object, ...], int]]:
    """A line for each place and model: their labels, and each one's position."""
    keys = list(dict.fromkeys(_line(row, places) for row in rows))
    order = {place: i for i, place in enumerate(dict.fromkeys(key[:-1] for key in keys))}
    keys.sort(key=lambda key: order[key[:-1]])
    several = len({key[-1] for key in keys}) > 1 or not places
    names = [
        " · ".join([*map(label, key[:-1]), *[model_label(str(key[-1]))] * several]) for key in keys
    ]
    return names, {key: i for i, key in enumerate(keys)}


def _line(row: Record, places: Sequence[str]) -> tuple[object, ...]:
    return (*(row[field] for field in places), row["model"])


def _name_lines(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params("y", length=0)


def draw_scores(path: str, rows: Sequence[Record], value: str, fields: Sequence[str]) -> None:
    across, places = _split(rows, fields)
    if not places and value != "rank":
        totals = group_by(rows, lambda row: row["model"]).values()
        best_first = sorted(totals, key=lambda own: -sum(row[value] for row in own) / len(own))
        rows = [row for own in best_first for row in own]
    names, line_of = _lines(rows, places)
    if places and len(names) > _MOST_BARS:
        draw_matrix(path, rows, value, fields)
        return
    models = list(dict.fromkeys(row["model"] for row in rows))
    coloured = bool(places) and len(models) < len(COLOURS)
    with _grid(path, rows, across, 0.5 + 0.19 * len(names)) as (drawing, grid):
        for axes, own in grid:
            for row in own:
                y, x = line_of[_line(row, places)], row[value]
                low, high = row.get(f"{value}_low"), row.get(f"{value}_high")
                axes.barh(y, x, 0.75, color=COLOURS[models.index(row["model"]) * coloured])
                if low is not None and high is not None:
                    axes.plot([low, high], [y, y], color="black", lw=1)
                end = (max(0, x, high or 0), y)
                axes.annotate(
                    f"{x:z.2f}", end, (2, 0), textcoords="offset points", size=7, va="center"
                )
            axes.margins(x=0.18)
            axes.grid(axis="x")
            _name_lines(axes, names)
        alone = f", {model_label(models[0])}" if len(models) == 1 else ""
        drawing.supxlabel(
            ("Average rank (1 is best)" if value == "rank" else value_label(value)) + alone
        )


def draw_matrix(path: str, rows: Sequence[Record], value: str, fields: Sequence[str]) -> None:
    across, places = _split(rows, fields)
    across, places = (across, places) if places else ([], across)
    models = list(dict.fromkeys(row["model"] for row in rows))
    columns = list(dict.fromkeys(_line(row, places)[:-1] for row in rows))
    limits = min(row[value] for row in rows), max(row[value] for row in rows)
    parts = group_by(rows, lambda row: caption({field: row[field] for field in across}))
    size = min(3.5 + 0.35 * len(columns), 14), len(parts) * min(1.5 + 0.2 * len(models), 12)
    with figure(path, *size) as drawing:
        grid = panels(drawing, len(parts), 1)
        for axes, (title, own) in zip(grid, parts.items(), strict=True):
            cells = {_line(row, places): row[value] for row in own}
            values = [
                [cells.get((*place, model), math.nan) for place in columns] for model in models
            ]
            texts = [["" if math.isnan(v) else f"{v:z.2f}" for v in line] for line in values]
            names = [" ".join(map(str, place)) for place in columns]
            image = heat_map(axes, values, list(map(model_label, models)), names, texts, limits)
            axes.set_title(title)
        drawing.colorbar(image, ax=grid, label=value_label(value), shrink=1 / len(parts))


def draw_ranks(path: str, rows: Sequence[Record], _value: str, _fields: Sequence[str]) -> None:
    draw_scores(path, rows, "rank", ())


def draw_gains(path: str, rows: Sequence[Record], value: str, fields: Sequence[str]) -> None:
    across, places = _split(rows, fields)
    names, line_of = _lines(rows, places)
    baselines = list(dict.fromkeys(row["baseline"] for row in rows))
    height = min(0.9 + 0.22 * len(names), 30)
    with _grid(path, rows, across, height, share_x=False) as (drawing, grid):
        for axes, own in grid:
            axes.axvline(0, color=GREY, lw=1)
            for baseline, look in zip(baselines, looks(len(baselines)), strict=True):
                some = [r for r in own if r["baseline"] == baseline and r["gain"] is not None]
                lines = [line_of[_line(row, places)] for row in some]
                name = f"over {model_label(baseline)}"
                axes.plot(
                    [row["gain"] for row in some], lines, ls="", alpha=0.85, label=name, **look
                )
            axes.margins(x=0.1)
            axes.grid(axis="y")
            _name_lines(axes, names)
        drawing.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)
        who = "the model" if _varying(rows, ["model"]) else model_label(rows[0]["model"])
        drawing.supxlabel(f"Relative gain in {value_label(value)}: right of the line, {who} leads")


def draw_sizes(path: str, rows: Sequence[Record], value: str, fields: Sequence[str]) -> None:
    points = [row for row in rows if not row.get("summary")]
    models = list(
        dict.fromkeys(r["model"] for r in sorted(points, key=lambda r: -r["pretraining_tokens"]))
    )
    look_of = dict(zip(models, looks(len(models)), strict=True))
    with _grid(path, rows, _varying(rows, fields), 2.9) as (drawing, grid):
        marks = {}
        for axes, (*own, summary) in grid:
            for row in own:
                look = look_of[row["model"]]
                (marks[row["model"]],) = axes.plot(
                    row["pretraining_tokens"], row[value], ls="", ms=6, **look
                )
            if summary["spearman"] is not None:
                text = f"Spearman {summary['spearman']:.2f}"
                axes.text(0.98, 0.03, text, transform=axes.transAxes, ha="right", size=8)
            axes.set(xscale="log", xlabel="Pretraining tokens")
            axes.xaxis.set_major_formatter(lambda x, _: EngFormatter(sep="")(x).replace("G", "B"))
            axes.xaxis.set_minor_formatter(NullFormatter())
            axes.grid()
        drawing.supylabel(value_label(value))
        handles = [marks[model] for model in models]
        drawing.legend(handles, map(model_label, models), loc="outside right center", fontsize=8)


FIGURES = {
    "scores": draw_scores,
    "wide": draw_matrix,
    "gain": draw_gains,
    "rank": draw_ranks,
    "size": draw_sizes,
}
