"""Probe scores against depth."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.ticker import MaxNLocator

from ..records import Record
from .style import GREY, figure, label, looks, model_label, panels


def plot_layers(rows: Sequence[Record], path: str | Path) -> None:
    """A panel for each group and a line for each model, with its interval and best layer."""
    groups = list(dict.fromkeys(row.get("group") for row in rows))
    models = list(dict.fromkeys(row["model"] for row in rows))
    columns = min(len(groups), 4 if len(groups) > 6 else 3)
    height = 3.8 if columns == 1 else 1.2 + 1.9 * -(-len(groups) // columns)
    with figure(path, max(6.3, 2.1 * columns), height) as drawing:
        for axes, group in zip(
            panels(drawing, len(groups), columns, sharey=True), groups, strict=True
        ):
            here = [row for row in rows if row.get("group") == group]
            for model, look in zip(models, looks(len(models)), strict=True):
                own = [row for row in here if row["model"] == model]
                x, y, low, high = (
                    [r[key] for r in own] for key in ("layer", "f1", "f1_low", "f1_high")
                )
                axes.fill_between(x, low, high, color=look["color"], alpha=0.15, linewidth=0)
                axes.plot(x, y, label=" " + model_label(model), **look)
            best = [(row["layer"], row["f1"]) for row in here if row["best"]]
            x, y = map(list, zip(*best, strict=True))
            axes.scatter(x, y, 130, "none", edgecolors="black", label="best on dev")
            axes.axhline(here[0]["majority_f1"], color=GREY, linestyle="--", label="majority class")
            axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
            axes.grid(axis="y")
            axes.set_title("" if group is None else label(group))
        source = " (predicted by ad-did)" * (rows[0]["target_source"] != "given")
        drawing.suptitle(f"Linear probe for {label(rows[0]['target'])}{source}")
        drawing.supylabel("Macro-F1 on the test part, with 95% interval")
        for axes in drawing.axes[-columns:]:
            axes.set_xlabel("Layer")
        entries = drawing.axes[0].get_legend_handles_labels()
        drawing.legend(*entries, loc="outside lower center", ncols=3 if len(models) < 2 else 2)
