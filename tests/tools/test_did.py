import subprocess
import sys

import numpy as np
import pytest

from arabic_dialects.shared.did import modelfile, ngram
from arabic_dialects.shared.did.decision import Decider, Deciding
from arabic_dialects.shared.did.loading import BUILT_IN, load_identifier
from arabic_dialects.shared.did.ngram_training import count_features
from arabic_dialects.shared.places import find_place
from tests.conftest import ROOT, run
from tests.tiny import TWEETS

EGYPTIAN, MOROCCAN = "انا مش عايز اروح دلوقتي خالص", "واش كاين شي حاجة زوينة بزاف دابا"


def identify(texts, identifier=None, **deciding):
    decider = Decider(identifier or load_identifier(None), Deciding(**deciding))
    return decider([{"text": text} for text in texts])


def test_the_fields():
    (record,) = run(
        "ad-did", "--top", 2, input=[{"text": EGYPTIAN, "dialect": "nile", "region": "x"}]
    ).records
    assert (record["dialect"], record["region"]) == ("EG", "Nile")
    assert (record["dialect_given"], record["region_given"]) == ("nile", "x")
    assert record["dialect_top"][0] == {"dialect": "EG", "score": record["dialect_score"]}
    (again,) = run("ad-did", input=[record]).records
    assert (again["dialect_given"], again["region_given"]) == ("nile", "x")
    assert "dialect_top" not in again


def test_what_is_not_arabic_gets_null():
    texts = ["", " ", "123 😂 !!", "good morning", "امروز هوا خیلی خوبه و میخوام برم بیرون"]
    texts += [
        "آج موسم بہت اچھا ہے اور میں باہر جا رہا ہوں",
        "see you tomorrow at the usual place #مصر",
    ]
    assert {(r["dialect"], r["region"], r["dialect_score"]) for r in identify(texts)} == {
        (None,) * 3
    }


def test_noise_changes_nothing():
    noisy = [
        "@user السلام 😂 عليكم يا باشا https://a.com/wiki/برشا",
        "السَّلامُ عليـــكم يا باشا",
        "ﺍﻟﺴﻼﻡ ﻋﻠﻴﻜﻢ \u200fيا باشا",
    ]
    answers = identify(["السلام عليكم يا باشا", *noisy])
    assert len({(r["dialect"], r["dialect_score"]) for r in answers}) == 1


def test_region_agrees_with_dialect():
    assert all(
        r["region"] == find_place(r["dialect"]).region for r in identify(TWEETS) if r["dialect"]
    )


def test_scores_equal_a_plain_sparse_product_whatever_is_remembered(monkeypatch):
    model, found = modelfile.read_model_file(BUILT_IN), count_features(TWEETS, letters_only=True)
    _, ours, theirs = np.intersect1d(found.buckets, model.arrays["buckets"], return_indices=True)
    expected = found.counts[:, ours] @ model.arrays["weights"][theirs] * model.settings["scale"]
    monkeypatch.setattr(ngram, "_MEMORY_BYTES", 5000)
    identifier = ngram.NgramIdentifier(model)
    np.testing.assert_allclose(identifier.scores(TWEETS)[0], expected, atol=0.01)
    alone = np.concatenate([identifier.scores([text])[0] for text in TWEETS])
    assert np.array_equal(alone, identifier.scores(TWEETS)[0])


def test_filters():
    lines = f"{EGYPTIAN}\n{MOROCCAN}\nhello\n"
    assert run("ad-did", "--keep", "Egypt,ksa", input=lines).texts == [EGYPTIAN]
    assert run("ad-did", "--keep", "maghreb", input=lines).texts == [MOROCCAN]
    assert run("ad-did", "--min-score", 0.9, input=lines + "نعم\n").texts == [EGYPTIAN, MOROCCAN]
    assert run("ad-did", "--keep", "Egipt", input=lines).fails("did you mean Egypt", status=2)


def test_a_named_country_decides():
    texts = [
        f"{EGYPTIAN} للعراق",
        f"{EGYPTIAN} #تونس_الخضراء",
        f"{MOROCCAN} مصري",
        f"{EGYPTIAN} قطر ومصر",
    ]
    assert [r["dialect"] for r in identify(texts, country_names=True)] == ["IQ", "TN", "MA", "EG"]


def test_msa_ratio(tmp_path):
    formal, spoken, none = run(
        "ad-did", "--msa-ratio", input=f"أعلنت الحكومة عن قرار جديد\n{MOROCCAN}\n1\n"
    ).records
    assert (formal["msa_ratio"], none["msa_ratio"]) == (1, None)
    assert spoken["msa_ratio"] < 0.4
    (tmp_path / "words").write_text("أنا\nخالِص\n", encoding="utf-8")
    (record,) = run("ad-did", "--msa-lexicon", tmp_path / "words", input=EGYPTIAN).records
    assert record["msa_ratio"] == 0.3333


def test_the_built_in_model_is_small_and_needs_no_heavy_import():
    assert BUILT_IN.stat().st_size < 15e6
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-c",
        "from arabic_dialects.tools.did import main; main()",
    ]
    done = subprocess.run(command, input=EGYPTIAN, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"torch", "sklearn", "scipy", "transformers", "huggingface_hub"}


def test_the_sample_tweets_are_not_training_text():
    written = (ROOT / "examples/did/written").glob("*.txt")
    assert not {line for path in written for line in path.read_text("utf-8").splitlines()} & {
        *TWEETS
    }


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (("CAI", "Rabat"), [("EG", "Nile", "CAI"), ("MA", "Maghreb", "RAB")]),
        (("x", "y"), [("x", None, None), ("y", None, None)]),
    ],
)
def test_training_on_cities_or_on_any_labels(tmp_path, labels, expected):
    records = [
        {"text": line, "label": label}
        for name, label in zip(("EG", "MA"), labels, strict=True)
        for line in (ROOT / f"examples/did/written/{name}.txt")
        .read_text("utf-8")
        .splitlines()[:300]
    ]
    records += [{"text": EGYPTIAN, "label": labels[1], "split": "test"}] * 500
    trained = run("ad-train", "did", "-o", tmp_path / "m", input=records)
    assert "500 records in dev or test" in trained.err
    answers = identify([EGYPTIAN, MOROCCAN], load_identifier(str(tmp_path / "m")))
    assert [(r["dialect"], r["region"], r.get("city")) for r in answers] == expected


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data[:-1000], "cut short"),
        (lambda data: data[:-1000] + bytes(1000), "checksum"),
        (lambda data: b"\x80\x04a pickle", "not a model"),
        (
            lambda data: data.replace(b'format_version\\":1', b'format_version\\":9'),
            "newer release",
        ),
    ],
)
def test_a_bad_model_file_is_named(tmp_path, spoil, message):
    (tmp_path / "m").write_bytes(spoil(BUILT_IN.read_bytes()))
    assert run("ad-did", "-m", tmp_path / "m", input=EGYPTIAN).fails(str(tmp_path / "m"), message)
