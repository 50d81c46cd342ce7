import numpy as np
import pytest
from matplotlib.image import imread
from matplotlib.textpath import TextPath

from arabic_dialects.shared.plots import maps, models
from arabic_dialects.shared.plots.heatmap import heat_map
from arabic_dialects.shared.plots.similarity import draw_similarity
from arabic_dialects.shared.plots.style import figure


@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG"), ("SVG", b"<?xml"), ("pdf", b"%PDF")]
)
def test_a_figure_is_the_same_every_time_and_takes_any_label(tmp_path, monkeypatch, kind, start):
    for day in ("0", "86400"):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", day)
        with figure(tmp_path / f"{day}.{kind}", 3, 2) as drawing:
            heat_map(drawing.subplots(), np.eye(2), ["مصر", r"$\oops^$"], ["a\0", "<b>"])
    first, second = (path.read_bytes() for path in tmp_path.iterdir())
    assert first == second
    assert first.startswith(start)


def test_a_failure_leaves_no_file(tmp_path):
    with pytest.raises(ZeroDivisionError), figure(tmp_path / "a.png") as drawing:
        drawing.subplots().xaxis.set_major_formatter(lambda x, _: 1 // 0)
    assert not list(tmp_path.iterdir())


def test_arabic_is_joined_and_runs_from_the_right(tmp_path):
    with figure(tmp_path / "a.png", 1, 1):
        word, joined = TextPath((0, 0), "مصر"), TextPath((0, 0), "\ufee3\ufebc\ufeae")
        first = TextPath((0, 0), "\ufee3").vertices
    assert np.array_equal(word.vertices, joined.vertices)
    rightmost = word.vertices[word.vertices[:, 0].argmax()]
    assert rightmost[1] == pytest.approx(first[first[:, 0].argmax(), 1])


def test_the_coast_parts_land_from_sea():
    cairo, riyadh, bahrain, red_sea, gulf = (
        (31.2, 30),
        (46.7, 24.7),
        (50.55, 26.03),
        (38, 21),
        (51, 27.5),
    )
    inside = maps._land().contains_points([cairo, riyadh, bahrain, red_sea, gulf])
    assert inside.tolist() == [True, True, True, False, False]


def drawn(path):
    return imread(path)[..., :3].min(-1).mean() < 0.99


@pytest.mark.parametrize("all_pairs", [False, True])
def test_scenarios_are_drawn(tmp_path, all_pairs):
    scores = {
        "baseline": "a",
        "model": "b",
        "cka": 0.5,
        "cka_low": None,
        "cka_high": None,
        "shuffled": 0,
    }
    rows = [
        scores | {"scenario": s, "dialect": "EG", "layer_a": a, "layer_b": b}
        for s, a, b in np.ndindex(2, 2, 2)
        if all_pairs or a == b
    ]
    draw_similarity(tmp_path / "a.png", rows, all_pairs)
    assert drawn(tmp_path / "a.png")


def test_many_scores_become_a_heat_map(tmp_path):
    rows = [{"model": f"m{m}", "group": g, "f1": m / 9 + g / 20} for m, g in np.ndindex(7, 7)]
    models.draw_scores(tmp_path / "a.png", rows[1:], "f1", ["group"])
    assert imread(tmp_path / "a.png")[..., :3].mean() < 0.8
