"""ad-cka's figures: a curve over the layers, or a heat map of every pair."""

from collections.abc import Sequence
from statistics import fmean

from matplotlib.ticker import MaxNLocator

from ..records import Record
from ..records.grouping import group_by
from .heatmap import heat_map, side_inches
from .style import GREY, figure, label, looks, model_label, panels


def draw_similarity(path: str, rows: Sequence[Record], all_pairs: bool) -> None:
    parts = group_by(rows, lambda row: (row.get("model"), row.get("scenario")))
    columns = len({scenario for _, scenario in parts})
    (_heat_maps if all_pairs else _curves)(path, list(parts.values()), columns)


def _names(row: Record) -> tuple[str, str]:
    first, second = ("baseline", "model") if "scenario" in row else ("model_a", "model_b")
    return model_label(row[first]), model_label(row[second])


def _curves(path: str, parts: list[list[Record]], columns: int) -> None:
    dialects = list(dict.fromkeys(row.get("dialect") for part in parts for row in part))
    look_of = dict(zip(dialects, looks(len(dialects)), strict=True))
    with figure(path, 3.6 + 1.6 * columns, 1 + 2.3 * len(parts) / columns) as drawing:
        lines = {}
        grid = panels(drawing, len(parts), columns, sharey=True)
        for axes, part in zip(grid, parts, strict=True):
            first, second = _names(part[0])
            deeper = max(("layer_b", "layer_a"), key=lambda side: len({row[side] for row in part}))
            curves = group_by(part, lambda row: row.get("dialect"))
            if part[0].get("scenario") == 2:  # No dialect is read, so all are the same.
                curves = {"MSA": curves.popitem()[1]}
            for dialect, own in curves.items():
                layers, look = [row[deeper] for row in own], look_of.get(dialect, {"color": GREY})
                cka, low, high, shuffled = (
                    [row["cka"] if row[field] is None else row[field] for row in own]
                    for field in ("cka", "cka_low", "cka_high", "shuffled")
                )
                (lines[dialect or "CKA, with its 95% interval"],) = axes.plot(layers, cka, **look)
                if len(curves) <= 4:
                    axes.fill_between(layers, low, high, color=look["color"], alpha=0.15, lw=0)
                (chance,) = axes.plot(layers, shuffled, ":", color=GREY, lw=1)
            title = f"Scenario {part[0]['scenario']}" if "scenario" in part[0] else None
            axes.set_title(title or f"{first} against {second}")
            axes.set_xlabel(f"Layer of {second if deeper == 'layer_b' else first}")
            axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1))
            axes.grid(axis="y")
        grid[0].set_ylim(top=1.02)
        drawing.supylabel(f"CKA with {first}" if title else "CKA")
        lines["shuffled rows"] = chance
        names = list(map(label, lines))
        drawing.legend(lines.values(), names, loc="outside lower center", ncols=min(9, len(lines)))


def _heat_maps(path: str, parts: list[list[Record]], columns: int) -> None:
    """On parallel text, the mean over the dialects."""
    side = side_inches(max(len({r[k] for r in parts[0]}) for k in ("layer_a", "layer_b")))
    side = side if len(parts) == 1 else 3.0
    with figure(path, side * columns + 0.8, side * len(parts) / columns) as drawing:
        grid = panels(drawing, len(parts), columns)
        for axes, part in zip(grid, parts, strict=True):
            cells = group_by(part, lambda row: (row["layer_a"], row["layer_b"]))
            down, across = (sorted({pair[i] for pair in cells}) for i in (0, 1))
            values = [[fmean(row["cka"] for row in cells[a, b]) for b in across] for a in down]
            texts = [[f"{v:z.2f}" for v in line] for line in values] if len(parts) == 1 else None
            image = heat_map(axes, values, down, across, texts)
            axes.invert_yaxis()
            first, second = _names(part[0])
            axes.set(xlabel=f"Layer of {second}", ylabel=f"Layer of {first}")
            if "scenario" in part[0]:
                axes.set_title(f"Scenario {part[0]['scenario']}, mean over dialects")
        drawing.colorbar(image, ax=grid, label="CKA", aspect=30)
