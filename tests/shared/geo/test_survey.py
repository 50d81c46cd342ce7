import pytest

from arabic_dialects.shared.compare.selection import Selection
from arabic_dialects.shared.errors import DataError, OptionError
from arabic_dialects.shared.geo.distance import distance_km, find_anchor
from arabic_dialects.shared.geo.survey import Survey, find_points, tabulate


def survey(rows, by=None, **options):
    chosen = Survey(find_anchor("YE"), **options)
    return tabulate(find_points([rows], Selection(by=by), chosen, [].append), chosen)


def values(rows, field):
    return {row["dialect"]: row[field] for row in rows if not row.get("summary")}


@pytest.mark.parametrize(
    ("a", "b", "km"), [("Yemen", "ksa", 1180.6), ("YE", "MA", 5796.1), ("0,0", "0,-180", 20015.1)]
)
def test_distance(a, b, km):
    assert distance_km(find_anchor(a), find_anchor(b)) == pytest.approx(km, abs=0.05)


@pytest.mark.parametrize("anchor", ["MSA", "Gulf", "Atlantis", "95,10"])
def test_an_anchor_needs_a_position(anchor):
    with pytest.raises(OptionError, match="--anchor"):
        find_anchor(anchor)


def test_layers_and_cities_are_averaged_and_msa_is_left_out():
    scores = {"CAI": [0.1, 0.3], "Aswan": [0.6], "FES": [0.1], "OM": [0.9], "MSA": [1], "Gulf": [1]}
    rows = [
        {"dialect": d, "layer": i, "cka": v} for d, own in scores.items() for i, v in enumerate(own)
    ]
    found = survey(rows)
    assert values(found, "cka") == pytest.approx({"OM": 0.9, "EG": 0.4, "MA": 0.1})
    assert [found[-1][name] for name in ("spearman", "p", "n")] == pytest.approx([-1, 1 / 3, 3])
    assert set(values(survey(rows, level="city"), "cka")) == {"CAI", "ASW", "FES", "OM"}


def test_each_task_is_apart_and_gives_its_best_layer():
    rows = [
        {"task": task, "group": "Egypt", "layer": i, "f1": i + base, "best": i == 1}
        for task, base in (("POS", 0), ("NER", 10))
        for i in range(4)
    ]
    found = survey(rows)
    assert [(row["task"], row["f1"]) for row in found[:2]] == [("POS", 1), ("NER", 11)]
    assert [row["spearman"] for row in found[2:]] == [None, None]


def test_scores_on_msa_are_placed_at_their_models_dialect():
    scores = {"saudibert": 0.845, "egybert": 0.851, "darijabert": 0.79, "dziribert": 0.78}
    rows = [{"model": model, "country": "MSA", "f1": f1} for model, f1 in scores.items()]
    *points, summary = survey(rows, covariate="pretraining_tokens")
    assert list(values(points, "f1")) == ["SA", "EG", "DZ", "MA"]
    names = ("spearman", "p", "covariate_spearman", "partial_spearman")
    assert [summary[name] for name in names] == pytest.approx([-0.6, 0.4167, 0.8, 0.1111], abs=1e-4)


def test_records_with_no_score_are_counted():
    records = [{"text": "", "dialect": d, "y": 1} for d in ("EG", "CAI", "SD", "MSA", None, "EG")]
    assert values(survey(records), "count") == {"EG": 3, "SD": 1}
    assert values(survey(records, by=("y",)), "share") == {"EG": 3 / 6, "SD": 1 / 6}


def test_a_value_on_each_text_is_averaged():
    records = [{"text": str(i) + "x", "dialect": "EG", "score": i} for i in range(3)]
    found = find_points([records], Selection("score"), Survey(find_anchor("YE")), print)
    assert [point.value for _, points in found.groups for point in points] == [1]


@pytest.mark.parametrize(
    ("row", "options", "cause"),
    [
        ({"dialect": "Egpyt", "f1": 1}, {}, "did you mean Egypt"),
        ({"dialect": "MSA", "f1": 1}, {}, "nothing names a country"),
        ({"text": "a"}, {}, "--place"),
        ({"dialect": "EG", "f1": 1}, {"covariate": "size"}, "--covariate size"),
    ],
)
def test_what_cannot_be_placed_is_refused(row, options, cause):
    with pytest.raises(DataError, match=cause):
        survey([row], **options)
