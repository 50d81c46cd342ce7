import json

import pytest

from tests.tiny import TWEETS
from tests.warm import run

TAGGED = {"tokens": ["من", "مصر"], "tags": ["O", "B-LOC"]}


@pytest.mark.parametrize(
    ("records", "options", "words"),
    [
        ([], [], "no records"),
        ([TAGGED, {**TAGGED, "tags": ["O"]}], [], "2 tokens but 1 tags"),
        ([{"text": "من مصر", "pos": ["P"]}], ["--target", "pos"], "2 tokens but 1 pos"),
        ([{"text": text, "label": "EG"} for text in TWEETS[:9]], [], "only one class, EG"),
        ([TAGGED] * 9, ["--tag-map", "LOC=O"], "only one class, O"),
        ([{"text": "من مصر", "label": "EG"}], ["--preset", "ner"], "no tags to learn"),
    ],
)
def test_bad_data_is_refused_before_a_model_is_sought(tmp_path, records, options, words):
    done = run("ad-train", "text", "-m", "no/such", "-o", tmp_path / "m", *options, input=records)
    assert done.fails(words)
    assert not any(tmp_path.iterdir())


def test_it_trains_silently_for_ad_did_and_overwrites_nothing(tiny_bert, tmp_path):
    records = [{"text": t, "label": ["Egypt", "ksa"][i % 2]} for i, t in enumerate(TWEETS[:20])]
    output = tmp_path / "model"
    command = ["ad-train", "text", "-m", tiny_bert, "--adapter", "--max-steps", 2, "-o", output]
    done = run(*command, input=records)
    assert (done.status, done.out, done.err) == (0, b"", "")
    manifest = (output / "ad-model.json").read_bytes()
    assert json.loads(manifest)["training"]["learning_rate"] == 1e-4
    named, digits = run("ad-did", "-m", output, input=[records[0], {"text": "12"}]).records
    assert (named["dialect"], named["region"]) in {("EG", "Nile"), ("SA", "Gulf")}
    assert digits["dialect"] is None
    assert run(*command, input=records).fails("already holds a model")
    assert (output / "ad-model.json").read_bytes() == manifest
