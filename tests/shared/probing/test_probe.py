import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from arabic_dialects.shared.encoders.dumps import Destination, Provenance, write_dump
from arabic_dialects.shared.encoders.references import gather
from arabic_dialects.shared.errors import DataError
from arabic_dialects.shared.probing import features
from arabic_dialects.shared.probing.converged import Regression
from arabic_dialects.shared.probing.paper import PAPER, fit_adam
from arabic_dialects.shared.probing.probe import Probing, probe_layers
from arabic_dialects.shared.probing.tasks import DEV, TEST, TRAIN, plan

CPU = torch.device("cpu")


def dumped(path, records, vectors):
    per_word = "tags" in records[0]
    made = Provenance("m", "r", (0, 1, 2), "per-word-last" if per_word else "mean", "fp32")
    with write_dump(Destination(path / "d.npy"), made, vectors.shape[2]) as dump:
        dump.append(lambda: vectors)
        for i, record in enumerate(records):
            text = record["tags" if per_word else "text"]
            record |= {"id": i, "embedding": dump.reference(text, per_word)}
    return records


def signal(classes, strengths=(0, 3, 1), seed=0):
    """Three layers of noise on uneven scales, with the class written in at these strengths."""
    x = np.random.default_rng(seed).normal(size=(len(classes), 3, 16))
    x[np.arange(len(classes)), :, classes] += strengths
    return x * np.linspace(0.5, 2, 16) + 1


def sentences(path, count=600, **options):
    classes = np.arange(count) % 3
    records = [{"text": f"t{i}", "label": "abc"[c]} for i, c in enumerate(classes)]
    return dumped(path, records, signal(classes, **options))


def probe(records, **options):
    (task,) = plan(records, None, None, None, 0).tasks
    return probe_layers(task, gather(task.records), Probing(**options), CPU, lambda _: None).rows


def test_the_telling_layer_wins_and_noise_is_at_chance(tmp_path):
    noise, telling, _ = rows = probe(sentences(tmp_path), control=True)
    assert [row["best"] for row in rows] == [False, True, False]
    assert telling["f1_low"] < telling["f1"] < telling["f1_high"]
    assert telling["f1"] > 0.9
    assert noise["f1_low"] < 1 / 3 < noise["f1_high"]
    assert telling["selectivity"] > 0.45
    assert (telling["n_train"], telling["n_test"]) == (480, 120)
    assert telling["majority_f1"] == pytest.approx(1 / 6)


@pytest.mark.parametrize("recipe", ["converged", "paper"])
def test_shuffled_labels_probe_at_chance(tmp_path, recipe):
    records = sentences(tmp_path, 1500)
    for record, label in zip(
        records, np.random.default_rng(1).permutation(list("abc" * 500)), strict=True
    ):
        record["label"] = label
    for row in probe(records, recipe=recipe):
        assert row["accuracy"] == pytest.approx(1 / 3, abs=0.08)


def test_the_best_layer_is_chosen_without_the_test_part(tmp_path):
    classes = np.arange(600) % 3
    x = signal(classes, (0, 4, 1.5))
    x[400:500, 1] = signal(classes, (0, 0, 0), seed=1)[400:500, 1]  # Fails on dev alone.
    parts = ["train"] * 400 + ["val"] * 100 + ["test"] * 100
    records = [{"text": f"t{i}", "label": i % 3, "split": part} for i, part in enumerate(parts)]
    _, better, chosen = probe(dumped(tmp_path, records, x))
    assert chosen["best"] and better["f1"] > chosen["f1"]
    assert (chosen["n_train"], chosen["n_dev"], chosen["n_test"]) == (400, 100, 100)


def loaded(tmp_path):
    vectors = gather(sentences(tmp_path))
    found = features.Features(vectors, np.arange(600), slice(0, 3), CPU, features.MEMORY)
    return found, torch.from_numpy(vectors.take(np.arange(600))), torch.arange(600) % 3


def test_the_regression_equals_that_of_scikit_learn(tmp_path):
    found, x, y = loaded(tmp_path)
    ours = features.logits(Regression(found, y, 3, 600, 0.1).fit(600), x.transpose(0, 1)).softmax(1)
    for layer in range(3):
        scaled = StandardScaler().fit_transform(x[:, layer].numpy())
        theirs = LogisticRegression(C=0.1, tol=1e-6).fit(scaled, y.numpy()).predict_proba(scaled)
        assert np.abs(ours[layer].T.numpy() - theirs).mean() < 0.005


@pytest.mark.parametrize(("classes", "tolerance"), [(3, 1e-4), (40, 2e-3)])
def test_the_paper_recipe_equals_a_plain_adam_loop(tmp_path, classes, tolerance):
    found, x, y = loaded(tmp_path)
    generator = torch.Generator().manual_seed(0)
    weights = ((2 * torch.rand(classes, 17, generator=generator) - 1) / 4).requires_grad_()
    optimiser = torch.optim.Adam([weights], 1e-3)
    for _ in range(10):
        for batch in torch.randperm(600, generator=generator).split(32):
            optimiser.zero_grad()
            logits = x[batch, 1] @ weights[:, :-1].T + weights[:, -1]
            torch.nn.functional.cross_entropy(logits, y[batch]).backward()
            optimiser.step()
    torch.testing.assert_close(
        fit_adam(found, y, classes, 600, PAPER, 0)[1], weights, atol=tolerance, rtol=0
    )


@pytest.mark.parametrize("recipe", ["converged", "paper"])
def test_a_dump_larger_than_memory_gives_the_same(tmp_path, monkeypatch, recipe):
    records = sentences(tmp_path, 3000)
    whole = probe(records, recipe=recipe)
    monkeypatch.setattr(features, "MEMORY", 640 * 16 * 4)
    streamed = probe(records, recipe=recipe)
    assert [r["f1"] for r in streamed[1:]] == pytest.approx([r["f1"] for r in whole[1:]], abs=0.02)


def test_words_get_span_f1_and_gold_is_never_changed(tmp_path):
    tags = ["O", "B-LOC", "I-LOC"]
    records = [{"text": f"a b c{i}", "tags": tags, "split": "train"} for i in range(200)]
    for record in records[150:]:
        record["split"] = "test"
    records[-1]["tags"] = ["B-NEW", "B-LOC", "I-LOC"]
    row = probe(dumped(tmp_path, records, signal(np.arange(600) % 3, (0, 20, 0))))[1]
    assert (row["accuracy"], row["span_f1"]) == pytest.approx((149 / 150, 100 / 101))


def test_what_is_left_out_is_counted_and_equal_texts_stay_together():
    records = [{"text": f"نص {i // 2}" + "!" * (i % 2), "label": i // 2 % 2} for i in range(80)]
    records += [{"text": "x", "label": "rare"}, {"text": " ", "label": 0}, {"text": "y"}]
    study = plan(records, None, None, None, 0)
    assert study.left_out == {
        "with no text": 1,
        "with no label": 1,
        "in classes of under 5 texts": 1,
    }
    parts = study.tasks[0].parts
    assert set(parts) == {TRAIN, DEV, TEST}
    assert (parts[::2] == parts[1::2]).all()


def test_training_texts_that_recur_in_the_given_test_part_are_dropped():
    records = [
        {"text": f"t{i % 40}", "label": i % 2, "split": "train" if i < 40 else "test"}
        for i in range(50)
    ]
    study = plan(records, None, None, None, 0)
    assert study.left_out == {"that recur in dev or test": 10}
    assert (study.tasks[0].parts == TEST).sum() == 10


def test_one_class_is_an_error():
    with pytest.raises(DataError, match="two classes"):
        plan([{"text": f"t{i}", "label": "a"} for i in range(50)], None, None, None, 0)


def test_a_test_part_with_one_class_is_refused():
    tagged = [("train", "B-PER")] * 20 + [("test", "O")] * 5
    records = [
        {"id": n, "text": f"a{n} b", "tags": [t, "O"], "split": s}
        for n, (s, t) in enumerate(tagged)
    ]
    with pytest.raises(DataError, match="the test part has only O"):
        plan(records, None, None, None, 0)
