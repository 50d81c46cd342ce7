import subprocess

import pytest

from tests.conftest import BIN, ROOT
from tests.tiny import TWEETS, save_model
from tests.warm import run


def test_the_main_pipeline(tiny_bert, tmp_path):
    line = f"{BIN}/ad-clean < examples/tweets | {BIN}/ad-did"
    records = subprocess.check_output(line, shell=True, cwd=ROOT)
    result = run(
        "ad-probe",
        "-m",
        tiny_bert,
        "--plot",
        tmp_path / "p.png",
        "--set",
        "task=DID",
        input=records,
    )
    rows = result.records
    assert [row["layer"] for row in rows] == [0, 1, 2]
    assert sum(row["best"] for row in rows) == 1
    assert (rows[0]["task"], rows[0]["target"]) == ("DID", "dialect")
    assert "ad-did" in rows[0]["target_source"]
    assert "with no dialect" in result.err
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")

    embedded = run("ad-embed", "-m", tiny_bert, "--npy", tmp_path / "d.npy", input=records).out
    from_dump = run("ad-probe", "--set", "task=DID", input=embedded).records
    assert from_dump == rows


def test_groups_of_words_share_one_sample_across_models(tiny_bert, tmp_path):
    (tmp_path / "twin").symlink_to(tiny_bert)
    records = [
        {"tokens": ["في", "مصر", str(i)], "tags": ["O", "B-LOC", "O"], "set": "ab"[i % 2]}
        for i in range(200)
    ]
    models = ["-m", tiny_bert, "-m", tmp_path / "twin"]
    rows = run("ad-probe", *models, "--by", "set", "--sample", 40, input=records).records
    assert [row["group"] for row in rows] == list("aaabbb" * 2)
    assert {(row["n_train"], row["n_test"]) for row in rows} == {(96, 24)}
    assert [row["f1"] for row in rows[:6]] == [row["f1"] for row in rows[6:]]
    assert rows[0]["span_f1"] == 1


def test_later_models_are_compared_with_the_first_on_the_same_texts(tiny_bert, tmp_path):
    (tmp_path / "twin").symlink_to(tiny_bert)
    other = save_model(tmp_path / "other", num_hidden_layers=1)
    records = [{"text": text, "label": str(len(text) > 50)} for text in TWEETS]
    result = run("ad-probe", "-m", tiny_bert, "-m", tmp_path / "twin", "-m", other, input=records)
    assert sum("versus" in row for row in result.records) == 2
    first, twin, unlike = run("ad-compare", input=result.out).records
    assert (twin["f1_diff_low"], twin["f1_diff"], twin["f1_diff_high"]) == (0, 0, 0)
    assert (unlike["versus"], "versus" in first) == (first["model"], False)
    assert unlike["f1_diff"] == pytest.approx(unlike["f1"] - first["f1"])
    assert unlike["f1_diff_low"] < unlike["f1_diff"] < unlike["f1_diff_high"]


def test_nothing_to_predict():
    assert run("ad-probe", input="هلا\n").fails("--target", "ad-did")
