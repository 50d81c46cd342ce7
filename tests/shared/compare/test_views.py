import pytest

from arabic_dialects.shared.compare import views
from arabic_dialects.shared.compare.scores import read_scores, report_rows
from arabic_dialects.shared.compare.selection import Selection
from arabic_dialects.shared.errors import DataError


def table(rows, native=False, **selection):
    chosen = Selection(**selection)
    found = read_scores(report_rows(rows, chosen.where), chosen, "best", [].append)
    return views.across_models(found, native)


def layers(model, *scores, best=None, **more):
    marks = [{} if best is None else {"best": i == best} for i in range(len(scores))]
    return [{"model": model, "layer": i, "f1": f1} | marks[i] | more for i, f1 in enumerate(scores)]


def brief(rows, *fields):
    return [tuple(row[field] for field in fields) for row in rows]


@pytest.mark.parametrize("cell", [lambda value: value, lambda value: str(value).lower()])
def test_the_marked_layer_wins_over_the_maximum(cell):
    rows = layers("a", 0.5, 0.9, best=0) + layers("b", 0.2, 0.4, 0.3)
    rows += [{"model": "a", "f1": 1.0, "summary": True}]
    found = views.best_layers(table([{k: cell(v) for k, v in row.items()} for row in rows]))
    assert brief(found, "layer", "f1", "chosen_by") == [(0, 0.5, "dev"), (1, 0.4, "maximum")]


def test_layers_can_be_reduced_another_way():
    rows = layers("a", 0.5, 0.9, best=0)
    assert [table(rows, layers=way).scores[0].value for way in ("top", "mean")] == [0.9, 0.7]


def test_cka_is_averaged_over_matching_layers_and_then_cities():
    rows = [
        {"model_b": "m", "city": city, "layer_a": a, "layer_b": b, "cka": (a == b) * (base + a / 5)}
        for city, base in (("Cairo", 0.2), ("Aswan", 0.6))
        for a in (0, 1)
        for b in (0, 1)
    ]
    assert brief(views.best_layers(table(rows)), "cka", "chosen_by") == [(0.5, "mean")]


def test_stamps_keep_runs_apart_unless_by_averages_them():
    rows = layers("a", 0.2, 0.1, corpus="x") + layers("a", 0.3, 0.6, corpus="y")
    assert brief(views.best_layers(table(rows)), "corpus", "f1") == [("x", 0.2), ("y", 0.6)]
    assert brief(views.best_layers(table(rows, by=("model",))), "f1") == [(0.4,)]


def test_seeds_are_averaged_but_methods_are_not():
    first = layers("a", 0.2, signature="recipe:paper|seed:0")
    assert table(first + layers("a", 0.6, signature="recipe:paper|seed:1")).scores[0].value == 0.4
    with pytest.raises(DataError, match="recipe:converged and recipe:paper"):
        table(first + layers("a", 0.6, signature="recipe:converged|seed:0"))


def test_gain_is_a_share_of_the_models_own_score():
    rows = layers("faisalq/EgyBERT", 0.488236, group="Egypt") + layers("egybert", 0.1, group="MA")
    rows += layers("camelbert-msa", 0.417284, group="Egypt") + layers(
        "camelbert-msa", 1, group="MA"
    )
    (row,) = views.gains(table(rows, native=True), ["camelbert-msa"], print)
    assert row["gain"] == pytest.approx(0.145323, abs=1e-6)


def test_a_lower_error_rate_is_better():
    found = table([{"model": "a", "wer": 0.5}, {"model": "b", "wer": 0.25}])
    assert views.gains(found, ["a"], print)[0]["gain"] == 1
    assert views.average_ranks(found, print)[0]["model"] == "b"


def test_ranks_share_ties_and_use_only_settings_that_all_models_have():
    scores = {"x": {"a": 0.9, "b": 0.5}, "y": {"a": 0.5, "b": 0.5}, "z": {"b": 0.9}}
    rows = [{"task": t, "model": m, "f1": f} for t, own in scores.items() for m, f in own.items()]
    notes = []
    ranked = views.average_ranks(table(rows), notes.append)
    assert brief(ranked, "model", "rank", "settings") == [("a", 1.25, 2), ("b", 1.75, 2)]
    assert len(notes) == 1


def test_size_comes_from_the_rows_or_the_aliases():
    rows = layers("dziribert", 0.2) + layers("saudibert", 0.4) + layers("unknown", 0.1)
    rows += layers("mine", 0.3, pretraining_tokens="1e8")
    *points, summary = views.against_size(table(rows), 0, [].append)
    assert [row["pretraining_tokens"] for row in points] == [20e6, 2.7e9, 1e8]
    assert (summary["spearman"], summary["p"], summary["n"]) == pytest.approx((1, 1 / 3, 3))


@pytest.mark.parametrize(
    ("where", "left"),
    [("model=egybert", [1]), ("model!=*BERT*", [2]), ("group=EG,SD", [1]), ("group=m*", [2])],
)
def test_where_knows_aliases_places_and_patterns(where, left):
    rows = layers("faisalq/EgyBERT", 1, group="Egypt") + layers("other", 2, group="MSA")
    assert [score.value for score in table(rows, where=(where,)).scores] == left


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"f1": 1}, "name no model"),
        ({"model": "a", "f1": "nan"}, "not a number"),
        ({"model": "a", "f1": None}, "empty in every row"),
        ({"model": "a"}, "--value"),
    ],
)
def test_unusable_rows_are_refused(row, cause):
    with pytest.raises(DataError, match=cause):
        table([row])
