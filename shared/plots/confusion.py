"""ad-score's figure: what each gold label was taken for."""

from collections.abc import Mapping

import numpy as np

from ..places import REGIONS, find_place
from .heatmap import heat_map, side_inches
from .style import figure


def draw_confusion(path: str, counts: Mapping[tuple[str, str | None], int], places: bool) -> None:
    """Shades are shares of a row, so that a rare class shows as well as a common one."""

    def position(name: str) -> tuple[int, str, str]:
        """Neighbours side by side, and B-PER beside I-PER."""
        place = find_place(name) if places else None
        if place:
            return REGIONS.index(place.region), place.country or "", name
        return len(REGIONS), name[2:] if name[1:2] == "-" else name, name

    rows = sorted({gold for gold, _ in counts}, key=position)
    others = {predicted for _, predicted in counts}.difference(rows)
    columns = [*rows, *sorted(filter(None, others), key=position), *[None] * (None in others)]
    cells = np.array([[counts.get((gold, predicted), 0) for predicted in columns] for gold in rows])
    texts = [[_short(count) for count in row] for row in cells.tolist()]
    with figure(path, side_inches(len(columns)) + 1.2, side_inches(len(rows))) as drawing:
        axes = drawing.subplots()
        names = [name or "null" for name in columns]
        image = heat_map(axes, cells / cells.sum(1, keepdims=True), rows, names, texts)
        axes.set(xlabel="Predicted", ylabel="Gold")
        drawing.colorbar(image, label="Share of the gold label", shrink=0.7)


def _short(count: int) -> str:
    return f"{count / 1000:.0f}k" if count >= 10_000 else str(count or "")
