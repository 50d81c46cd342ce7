from tests.conftest import ROOT
from tests.warm import run

TWEETS = ROOT / "examples" / "tweets"
LEXICON = ROOT / "examples" / "abdul" / "lexicon.tsv"


def test_from_a_vocabulary_to_a_model_and_its_report(tmp_path):
    vocab, model = tmp_path / "vocab", tmp_path / "model"
    made = run("ad-train", "vocab", TWEETS, "--size", 300, "-o", vocab)
    assert (made.status, made.out, made.err) == (0, b"", "")
    command = ("ad-train", "mlm", "--vocab", vocab, "--preset", "tiny", "--max-steps", 2)
    trained = run(*command, "-o", model, input=TWEETS.read_bytes())
    assert trained.records[-1]["loss"] > 0
    assert trained.err == ""
    weights = (model / "model.safetensors").read_bytes()
    run(*command, "-o", model, TWEETS).fails("already holds a model")
    run("ad-train", "vocab", TWEETS, "-o", model).fails("already holds a model")
    assert (model / "model.safetensors").read_bytes() == weights
    first, second, pair, _ = run("ad-vocab", TWEETS, "-m", vocab, "-m", model).records
    assert first["subwords"] == second["subwords"] > first["words"]
    assert pair["overlap"] == 1


def test_options_that_make_no_sense(tmp_path):
    run("ad-train", "mlm", "-o", tmp_path / "model").fails("--vocab", status=2)
    run("ad-vocab", "--only", "overlap").fails("two or more", status=2)
    run("ad-augment", "switch", "-m", "x", "--lexicon", LEXICON).fails("not both", status=2)


def test_switch():
    records = [{"id": "a", "tokens": ["في", "المدرسة"], "tags": ["O", "B-LOC"]}]
    (out,) = run("ad-augment", "switch", "--lexicon", LEXICON, "--rate", 1, input=records).records
    assert out == records[0] | {"text": "في école", "tokens": ["في", "école"]}
