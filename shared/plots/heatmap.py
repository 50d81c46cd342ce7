"""A matrix as coloured cells."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from numpy.typing import ArrayLike

from .style import label

_MOST_WRITTEN = 30
_MOST_TICKS = 60


def side_inches(cells: int) -> float:
    """A side of a figure that keeps this many cells and their labels legible."""
    return min(2.0 + 0.3 * cells, 12.0)


def heat_map(
    axes: Axes,
    values: ArrayLike,
    rows: Sequence[object],
    columns: Sequence[object],
    texts: Sequence[Sequence[str]] | None = None,
    limits: tuple[float, float] = (0, 1),
) -> AxesImage:
    """Colour by `values`, write `texts` where there is room, and return what a colour bar needs."""
    shades = np.asarray(values, float)
    image = axes.imshow(shades, vmin=limits[0], vmax=limits[1], aspect="auto", interpolation="none")
    for axis, names in ((axes.yaxis, rows), (axes.xaxis, columns)):
        ticks = range(0, len(names), math.ceil(len(names) / _MOST_TICKS))
        axis.set_ticks(ticks, [label(names[tick]) for tick in ticks])
    if any(len(label(name)) > 3 for name in columns):
        axes.tick_params("x", labelrotation=45, labelrotation_mode="xtick")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if texts is not None and max(shades.shape) <= _MOST_WRITTEN:
        for (row, column), shade in np.ndenumerate(shades):
            ink = "white" if shade < sum(limits) / 2 else "black"
            axes.text(column, row, texts[row][column], color=ink, size=7, ha="center", va="center")
    return image
