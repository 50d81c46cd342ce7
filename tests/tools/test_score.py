import random

import pytest
from seqeval import metrics as seqeval
from sklearn import metrics

from tests.conftest import run


def test_labels_score_as_in_scikit_learn_with_nulls_wrong(tmp_path):
    draw = random.Random(0)
    gold = draw.choices("abcd", [8, 4, 2, 1], k=400)
    predicted = [g if draw.random() < 0.5 else draw.choice([*"abce", None]) for g in gold]
    records = [{"label": g, "pred": p} for g, p in zip(gold, predicted, strict=True)]
    done = run("ad-score", "--plot", tmp_path / "m.svg", input=[*records, {"pred": "a"}])
    *classes, total = done.records
    assert done.err == "ad-score: left out 1 with no label\n"
    filled, settings = [p or "null" for p in predicted], {"labels": [*"abcde"], "zero_division": 0}
    each = metrics.precision_recall_fscore_support(gold, filled, **settings)
    means = metrics.precision_recall_fscore_support(gold, filled, average="macro", **settings)
    for name, values, mean in zip(("precision", "recall", "f1"), each, means, strict=False):
        assert [row[name] for row in classes] == pytest.approx(values)
        assert total[name] == pytest.approx(mean)
    assert [row["support"] for row in classes] == each[3].tolist()
    assert total["accuracy"] == pytest.approx(metrics.accuracy_score(gold, filled))
    with pytest.warns(UserWarning, match="not in y_true"):
        balanced = metrics.balanced_accuracy_score(gold, filled)
    assert total["balanced_accuracy"] == pytest.approx(balanced)
    assert total["f1"] - 0.1 < total["f1_low"] < total["f1"] < total["f1_high"] < total["f1"] + 0.1
    assert (total["label"], total["summary"], total["nulls"]) == ("all", True, filled.count("null"))
    assert "<!-- null -->" in (tmp_path / "m.svg").read_text()


def test_spans_score_as_in_seqeval():
    draw, tags = random.Random(0), ["O", "O", "B-PER", "I-PER", "B-LOC", "I-LOC", "E-LOC", "S-ORG"]
    gold = [draw.choices(tags, k=draw.randint(1, 9)) for _ in range(200)]
    predicted = [[t if draw.random() < 0.7 else draw.choice(tags) for t in row] for row in gold]
    records = [{"tags": g, "pred_tags": p} for g, p in zip(gold, predicted, strict=True)]
    *types, total = run("ad-score", "--spans", input=records).records
    expected = seqeval.classification_report(gold, predicted, output_dict=True)
    for row, name in [*((row, row["label"]) for row in types), (total, "macro avg")]:
        found = [row[field] for field in ("precision", "recall", "f1", "support")]
        assert found == pytest.approx(list(expected[name].values()))
    words = run("ad-score", input=records).records[-1]
    assert words["span_f1"] == total["span_f1"] == pytest.approx(seqeval.f1_score(gold, predicted))
    flat = [[tag for row in side for tag in row] for side in (gold, predicted)]
    assert words["f1"] == pytest.approx(metrics.f1_score(*flat, average="macro"))


PLACES = [
    {"label": "Cairo", "dialect": "EG", "city": "CAI"},
    {"label": "ALX", "dialect": "Egypt", "city": "CAI"},
    {"label": "KHA", "dialect": "EGY", "city": "ASW"},
    {"label": "MSA", "dialect": "arb", "city": "MSA"},
]


@pytest.mark.parametrize(
    ("options", "level", "accuracy"),
    [([], "country", 0.75), (["--level=city"], "city", 0.5), (["--level=region"], "region", 1)],
)
def test_places_match_in_any_spelling_at_each_level(options, level, accuracy):
    total = run("ad-score", *options, input=PLACES).records[-1]
    assert (total["level"], total["accuracy"]) == (level, accuracy)


def test_a_tag_map_groups_and_the_matrix():
    records = [
        {"tags": ["B-PERS", "B-MISC"], "pred_tags": ["B-PER", "O"], "set": "a"},
        {"tags": ["B-PERS", "O"], "pred_tags": None, "set": "b"},
    ]
    rows = run("ad-score", "--tag-map", "PERS=PER,MISC=O", "--by", "set", input=records).records
    totals = {row["group"]: row["span_f1"] for row in rows if row.get("summary")}
    assert totals == pytest.approx({"a": 1, "b": 0, "all": 2 / 3})
    cells = run("ad-score", "--matrix", input=PLACES).records
    assert [(c["gold"], c["pred"], c["count"]) for c in cells[:2]] == [
        ("EG", "EG", 2),
        ("SD", "EG", 1),
    ]


@pytest.mark.parametrize(
    ("record", "options", "words"),
    [
        ({"label": "a"}, [], "--gold and --pred"),
        ({"tags": ["O"], "pred_tags": ["O", "O"]}, [], "1 tags but 2 pred_tags"),
        ({"label": "EG", "pred": "CAI"}, ["--level=city"], "EG, a whole country"),
        ({"label": "good", "pred": "bad"}, ["--level=region"], "no places"),
    ],
)
def test_what_cannot_be_scored_is_refused(record, options, words):
    assert run("ad-score", *options, input=[record]).fails(words)


def test_neither_a_prediction_nor_a_sentiment_passes_for_the_gold_dialect():
    once = run("ad-did", input=[{"text": "شلونك عيني", "label": "positive"}]).out
    for named in (once, run("ad-did", input=once).out):
        assert run("ad-score", input=named).fails("name the fields to compare")
