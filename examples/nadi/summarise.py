"""The Makefile's last steps: `table SCORES...`, or `ratios FIGURE RECORDS...`."""

import sys
from pathlib import Path

import numpy as np

from arabic_dialects.shared.plots.style import figure, panels
from arabic_dialects.shared.records.blocks import Reading
from arabic_dialects.shared.records.reports import render
from arabic_dialects.shared.records.source import Source

COLUMNS = ("run", "rule", "f1", "f1_low", "f1_high", "accuracy")


def table(*paths: str) -> None:
    totals = [row for row in Source(paths, Reading(need_text=False)) if row.get("summary")]
    print(render([{name: row.get(name) for name in COLUMNS} for row in totals], "markdown"), end="")


def ratios(output: str, *paths: str) -> None:
    """NADI 2020's Figure 2. Tweets wholly in the lexicon have a bar of their own."""
    edges = np.arange(12) / 10
    with figure(output, height=2.6) as drawing:
        grid = panels(drawing, len(paths), len(paths), sharey=True)
        for axes, path in zip(grid, paths, strict=True):
            values = [r["msa_ratio"] for r in Source([path]) if r["msa_ratio"] is not None]
            shares = np.histogram(values, edges)[0] / len(values)
            axes.bar(edges[:-1], shares, 0.09, align="edge")
            axes.set_xticks([*edges[:-2:2], 1.045], [*(f"{x:g}" for x in edges[:-2:2]), "all"])
            name = Path(path).stem.removesuffix("-ratio")
            axes.set_title(f"{name}: {shares[-1]:.0%} of {len(values):,} wholly MSA")
        drawing.supxlabel("Share of a tweet's words that are in the MSA lexicon")
        drawing.supylabel("Share of tweets")


if __name__ == "__main__":
    {"table": table, "ratios": ratios}[sys.argv[1]](*sys.argv[2:])
