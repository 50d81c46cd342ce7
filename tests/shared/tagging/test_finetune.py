import json
import random
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file

from arabic_dialects.shared.encoders.heads import Predictor
from arabic_dialects.shared.errors import DataError
from arabic_dialects.shared.hub import locate
from arabic_dialects.shared.tagging import network
from arabic_dialects.shared.tagging.finetune import fine_tune
from arabic_dialects.shared.tagging.recipes import Recipe
from arabic_dialects.shared.tagging.tagmap import TagMap
from arabic_dialects.shared.tagging.task import read_task
from arabic_dialects.shared.training.settings import Settings
from arabic_dialects.shared.training.workspace import claim
from tests.tiny import save_model

FILLERS, MARKS = ["في", "من", "على", "والله", "اليوم"], {"EG": "عايز", "MA": "بزاف"}
SETTINGS = Settings(epochs=3, batch_size=16, learning_rate=5e-3, device="cpu", precision="fp32")


def corpus():
    """One word decides a text's label, and is its only entity."""
    draw, records = random.Random(0), []
    for number in range(200):
        label = draw.choice(list(MARKS))
        words = draw.choices(FILLERS, k=draw.randint(2, 5))
        words.insert(draw.randint(0, 2), MARKS[label])
        tags = [f"B-{label}" if word == MARKS[label] else "O" for word in words]
        record = {"id": number, "text": " ".join(words), "tokens": words, "tags": tags}
        records.append(record | {"label": label, "split": "test" if number < 30 else "train"})
    return records


def tune(encoder, output, target, settings=SETTINGS, **choices):
    recipe = Recipe(settings, dropout=0, **choices)
    with claim(output) as workspace:
        task = read_task(corpus(), target, recipe, TagMap(), print)
        fine_tune(workspace, locate(str(encoder)), task, recipe)
    rows = list(map(json.loads, (output / "scores.jsonl").read_text().splitlines()))
    return Predictor(locate(str(output))), rows


@pytest.mark.parametrize(
    ("target", "choices"),
    [
        ("label", {}),
        ("label", {"pool": "max"}),
        ("label", {"pool": "mean", "adapter": True}),
        ("tags", {"adapter": True}),
    ],
    ids=str,
)
def test_the_saved_model_is_the_one_that_was_trained(
    tiny_bert, tmp_path, monkeypatch, target, choices
):
    trained, save = [], network.Network.save
    monkeypatch.setattr(network.Network, "save", lambda n, to: trained.append(n) or save(n, to))
    settings = replace(SETTINGS, learning_rate=0.05) if target == "tags" else SETTINGS
    predictor, rows = tune(tiny_bert, tmp_path / "model", target, settings, **choices)
    assert rows[-1]["part"] == "test"
    assert rows[-1]["accuracy"] > 0.85
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_bert)
    for record in corpus()[:5]:
        inputs = tokenizer(record["tokens"], is_split_into_words=True, return_tensors="pt")
        with torch.no_grad():
            logits = trained[0](inputs.input_ids, inputs.attention_mask)["logits"]
        if target == "tags":
            logits = logits[0, [inputs.word_ids().index(i) for i in range(len(record["tags"]))]]
        found = predictor.probabilities([predictor.pooling.text_of(record)])
        np.testing.assert_allclose(np.log(found), logits.log_softmax(-1), atol=1e-3)
    assert {path.suffix for path in (tmp_path / "model").iterdir()} <= {
        *(".json", ".jsonl", ".safetensors", ".txt")
    }


def test_several_seeds_of_a_tagger_load_with_plain_transformers(tiny_bert, tmp_path):
    output = tmp_path / "model"
    _, rows = tune(tiny_bert, output, None, seeds=2, max_length=8)
    assert [(row["part"], row.get("seed")) for row in rows] == [
        (part, seed) for part in ("held_out", "test") for seed in (0, 1, None)
    ]
    assert rows[-1]["span_f1"] == pytest.approx((rows[3]["span_f1"] + rows[4]["span_f1"]) / 2)
    best, other = (0, 1) if rows[0]["f1"] >= rows[1]["f1"] else (1, 0)
    weights = [
        output / part / "model.safetensors" for part in (".", f"seed-{best}", f"seed-{other}")
    ]
    assert weights[0].read_bytes() == weights[1].read_bytes() != weights[2].read_bytes()
    tagger = transformers.pipeline("token-classification", str(output), device="cpu")
    assert tagger("في عايز من")[0]["entity"] == "B-EG"


def test_narrowing_the_embeddings_changes_no_result(tiny_bert, tmp_path, monkeypatch):
    settings = replace(SETTINGS, max_steps=4, weight_decay=0)
    tune(tiny_bert, tmp_path / "narrow", "label", settings)
    monkeypatch.setattr(network.Network, "narrow_embeddings", lambda *_: None)
    tune(tiny_bert, tmp_path / "whole", "label", settings)
    name = "bert.embeddings.word_embeddings.weight"
    narrow, whole, before = (
        load_file(folder / "model.safetensors")[name]
        for folder in (tmp_path / "narrow", tmp_path / "whole", tiny_bert)
    )
    torch.testing.assert_close(narrow, whole, atol=1e-4, rtol=0)
    assert not torch.equal(narrow, before)


def test_adapters_alone_are_saved_and_need_their_own_base(tmp_path):
    base = save_model(tmp_path / "base", "xlm-roberta", num_hidden_layers=3)
    output = tmp_path / "model"
    tune(base, output, "label", replace(SETTINGS, max_steps=2), adapter=True)
    assert not (output / "model.safetensors").exists()
    assert {name[0] for name in load_file(output / "adapters.safetensors")} == {"0", "1"}
    save_model(base, "xlm-roberta", num_hidden_layers=3, initializer_range=0.1)
    with pytest.raises(DataError, match="has changed since"):
        Predictor(locate(str(output)))
    (output / "ad-model.json").write_text('{"format": 99}')
    with pytest.raises(DataError, match="newer version"):
        Predictor(locate(str(output)))


def test_other_architectures_train_too(tmp_path):
    base = save_model(tmp_path / "base", "electra")
    predictor, _ = tune(base, tmp_path / "model", "label")
    assert predictor.probabilities(["من عايز في", "من بزاف في"]).argmax(1).tolist() == [0, 1]
