"""The one look of every figure, and the one way to save it."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from ..hub import short_name
from ..records.atomic import atomic_path

# Okabe and Ito's colours stay apart under every common colour blindness. Their yellow is too
# faint for a line on white, and with seven colours and eight markers no pair recurs before 56.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
GREY = "#666666"

_STYLE: dict[str, Any] = {
    "font.family": "DejaVu Sans",  # It comes with matplotlib, which joins and orders its Arabic.
    "font.size": 9,
    "text.parse_math": False,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "figure.titlesize": 11,
    "figure.labelsize": 9,
    "grid.color": "#e4e4e4",
    "image.cmap": "cividis",
    "legend.frameon": False,
    "lines.markersize": 4.5,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "svg.hashsalt": "arabic-dialect-tools",
}
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_LONGEST_LABEL = 40
_ACRONYMS = {word: word.upper() for word in ("f1", "cka", "wer", "cer")}


@contextmanager
def figure(path: str | Path, width: float = 6.3, height: float = 3.6) -> Iterator[Figure]:
    """A figure of this many inches, saved on leaving the block: whole, and the same every time."""
    kind = str(path).rpartition(".")[2].lower()
    with matplotlib.style.context(["default", _STYLE]):
        drawing = Figure((width, height), layout="constrained")
        yield drawing
        with atomic_path(path) as temporary:
            drawing.savefig(temporary, format=kind, metadata=_UNDATED.get(kind))


def panels(drawing: Figure, count: int, columns: int, **sharing: Any) -> list[Axes]:
    """`count` axes, in rows of `columns`."""
    grid = list(
        drawing.subplots(math.ceil(count / columns), columns, squeeze=False, **sharing).flat
    )
    for spare in grid[count:]:
        spare.remove()
    return grid[:count]


def looks(count: int) -> list[dict[str, Any]]:
    """A colour and a marker for each series, so that they differ in greyscale too."""
    pairs = zip(cycle(COLOURS), cycle(MARKERS))
    return [{"color": colour, "marker": marker} for colour, marker in islice(pairs, count)]


def label(value: object, is_path: bool = False) -> str:
    """A user's text, on one line and short enough to leave room for the data."""
    text = "".join(char if char.isprintable() else " " for char in str(value))
    text = text.rpartition("/")[2] if is_path else text
    half = _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[: half - 1]}…{text[-half:]}"


def model_label(name: str) -> str:
    return label(short_name(name))


def value_label(field: str) -> str:
    return label(" ".join(_ACRONYMS.get(word, word) for word in field.split("_")))


def caption(setting: Mapping[str, object]) -> str:
    """A panel's title. A bare number would not say what it is."""
    return ", ".join(
        label(f"{field} {value}" if str(value).isdecimal() else value, field == "source")
        for field, value in setting.items()
        if value is not None
    )
