"""Bubble maps of the Arab world: coastlines, and no borders.

land.json is Natural Earth's 1:50m land, version 4.1.0 (public domain, naturalearthdata.com), from
the npm package world-atlas 2.0.2, cut down with mapshaper:

    mapshaper land-50m.json -clip bbox=-30,-15.5,75,50 -simplify dp interval=7km
        -filter-islands min-area=300km2 -o land.json format=geojson precision=0.01
"""

import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
import orjson
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from ..errors import DataError
from ..geo.distance import position
from ..geo.survey import Findings, Point
from ..places import Place
from ..records.grouping import group_by
from .style import GREY, caption, figure, model_label, panels, value_label

_LAND = Bbox.from_extents(-30, -15.5, 75, 50)
_LEAST_VIEW = Bbox.from_extents(-17, 9, 65, 41)
_STRETCH = 1 / math.cos(math.radians(25))
_INCHES = 5.6
_LARGEST_RADIUS, _TYPE_SIZE = 9, 7  # Points.
_MOST_PANELS = 60
_COUNTED = "Of {records:,} records, {msa:,} in MSA and {unplaced:,} with no place are not shown"


@cache
def _land() -> Path:
    shapes = orjson.loads(files(__package__).joinpath("land.json").read_bytes())["geometries"]
    rings = [ring for shape in shapes for polygon in shape["coordinates"] for ring in polygon]
    return Path.make_compound_path(*(Path(ring, closed=True) for ring in rings))


def draw_map(path: str, found: Findings, anchor: Place) -> None:
    parts = _panels(found)
    if len(parts) > _MOST_PANELS:
        raise DataError(f"{len(parts)} maps are too many for one figure; choose some with --where")
    points = [point for _, own in parts for point in own]
    view = _view([anchor, *(point.place for point in points)])
    values = [point.value for point in points]
    shades = ScalarMappable(Normalize(min(values), max(values)), "viridis")
    columns = 1 if len(parts) <= 4 else 2 if len(parts) <= 8 else 3
    height = _INCHES * _STRETCH * view.height / view.width + 0.35
    with figure(path, _INCHES * columns + 0.9, height * math.ceil(len(parts) / columns)) as drawing:
        grid = panels(drawing, len(parts), columns)
        for axes, (title, own) in zip(grid, parts, strict=True):
            axes.add_patch(PathPatch(_land(), facecolor="#f6f4ee", edgecolor="#9a9a9a", lw=0.4))
            axes.set(xlim=view.intervalx, ylim=view.intervaly, xticks=[], yticks=[])
            axes.set(title=title, aspect=_STRETCH, facecolor="#e1ecf4")
            axes.spines[:].set_visible(False)
            if not found.counted:
                axes.plot(
                    *position(anchor), "*", color="black", mec="white", mew=0.6, ms=11, zorder=4
                )
            _bubbles(axes, own, shades, max(map(abs, values)) or 1, view, anchor)
        key = f"{value_label(found.value)} (colour and area)"
        drawing.colorbar(
            shades, ax=grid, label=key, shrink=0.8 * columns / max(columns, len(parts)), pad=0.02
        )
        legend = (
            _COUNTED.format_map(found.counted) if found.counted else f"★ {anchor.name}, the anchor"
        )
        axes.set_xlabel(legend, loc="left", size=_TYPE_SIZE)


def _panels(found: Findings) -> list[tuple[str, list[Point]]]:
    """Models share a map where each has one place, and otherwise get one each."""
    parts = []
    settings = [setting for setting, _ in found.groups]
    for setting, points in found.groups:
        named = {
            k: v
            for k, v in setting.items()
            if k != "model" and any(other[k] != v for other in settings)
        }
        models = group_by(points, lambda point: point.model)
        if len(models) == len(points) > 1:
            parts.append((caption(named), points))
        else:
            for model, own in models.items():
                parts.append((caption(named | {"model": model and model_label(model)}), own))
    return parts


def _view(places: Sequence[Place]) -> Bbox:
    around = [Bbox([position(place)] * 2).padded(4) for place in places]
    return Bbox.intersection(Bbox.union([_LEAST_VIEW, *around]), _LAND) or _LAND


def _bubbles(
    axes: Axes,
    points: list[Point],
    shades: ScalarMappable,
    largest: float,
    view: Bbox,
    anchor: Place,
) -> None:
    """Laid out in points: a place's bubbles side by side, its label at the nearest free spot."""
    scale = 72 * _INCHES / view.width * np.array([1, _STRETCH])
    places = group_by(
        sorted(points, key=lambda point: -abs(point.value)), lambda point: point.place
    )
    clusters = []
    for place, own in places.items():
        values = np.array([point.value for point in own])
        radii = _LARGEST_RADIUS * np.sqrt(abs(values) / largest).clip(0.15)
        shifts = (np.cumsum(2 * radii) - radii - radii.sum()) * min(1, 3 / len(own))
        east, north = position(place)
        where = east + shifts / scale[0], [north] * len(own)
        axes.scatter(*where, (2 * radii) ** 2, shades.to_rgba(values), ec="white", lw=0.6, zorder=3)
        clusters.append(Bbox([position(place) * scale] * 2).padded(radii[0] - shifts[0], radii[0]))

    frame = Bbox(view.get_points() * scale)
    taken = [
        each.padded(-1) for each in (*clusters, Bbox([position(anchor) * scale] * 2).padded(6))
    ]
    several = len({point.model for point in points}) > 1
    for (place, own), cluster in zip(places.items(), clusters, strict=True):
        names = [model_label(point.model or "") if several else place.code for point in own]
        lines = [f"{name} {_figure(point.value)}" for name, point in zip(names, own, strict=True)]
        size = np.array([0.62 * max(map(len, lines)), 1.2 * len(lines)]) * _TYPE_SIZE
        box, gap = _free_spot(cluster, size, taken, frame)
        taken.append(box)
        leader = {
            "arrowstyle": "-",
            "color": GREY,
            "lw": 0.5,
            "shrinkA": 0,
            "shrinkB": cluster.height / 2,
        }
        offset = box.get_points().mean(0) - cluster.get_points().mean(0)
        axes.annotate(
            "\n".join(lines),
            position(place),
            offset,
            textcoords="offset points",
            ha="center",
            va="center",
            size=_TYPE_SIZE,
            zorder=5,
            arrowprops=leader if gap > 1 else None,
        ).set_in_layout(False)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:z.2f}"


def _free_spot(near: Bbox, size: np.ndarray, taken: list[Bbox], frame: Bbox) -> tuple[Bbox, float]:
    """A box of this size, and its gap from `near`."""
    spots = []
    for gap in (1, 10, 20, 32):
        for angle in np.radians([270, 90, 0, 180, 315, 225, 45, 135]):
            way = np.array([math.cos(angle), math.sin(angle)])
            middle = (
                near.get_points().mean(0)
                + way * (np.array(near.size) / 2 + gap)
                + np.rint(way) * size / 2
            )
            spots.append((Bbox([middle - size / 2, middle + size / 2]), gap))

    def clashes(spot: tuple[Bbox, float]) -> int:
        return spot[0].count_overlaps(taken) + 2 * (frame.count_contains(spot[0].corners()) < 4)

    return min(spots, key=clashes)
