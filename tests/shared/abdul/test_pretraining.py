from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

from arabic_dialects.shared.abdul.headstart import give_head_start
from arabic_dialects.shared.abdul.masking import IGNORED, MaskedPlaces, Masker
from arabic_dialects.shared.abdul.pretraining import new_model, pretrain
from arabic_dialects.shared.abdul.recipes import Shape, choose_recipe
from arabic_dialects.shared.encoders.encoder import Encoder
from arabic_dialects.shared.encoders.loading import load_tokenizer
from arabic_dialects.shared.encoders.pooling import Pooling
from arabic_dialects.shared.encoders.tokenizing import Tokenizer
from arabic_dialects.shared.errors import DataError, OptionError
from arabic_dialects.shared.hub import locate
from arabic_dialects.shared.records.source import Source
from arabic_dialects.shared.training.corpus import Blocks, Packer, source_key
from arabic_dialects.shared.training.workspace import Workspace, claim
from tests.conftest import ROOT, jsonl
from tests.tiny import SIZE, TWEETS

CORPUS = str(ROOT / "examples" / "tweets")
BRIEF = {"max_steps": 12, "eval_every": 4, "batch_size": 4, "device": "cpu"}
RECIPE = choose_recipe("tiny", True, {"width": 64, "length": 32, "dropout": 0.1}, BRIEF)
MASKER = Masker(2, 3, 4, [0, 1, 2, 3, 4], 100, 0.15)


def fit(output, files, recipe=RECIPE, corpus=CORPUS, **more):
    with claim(output) as workspace:
        return pretrain(workspace, Source([str(corpus)]), files, recipe, **more)


def test_masking_is_berts():
    blocks = np.random.default_rng(0).integers(5, 100, (400, 100))
    blocks[:, 80:] = 3
    torch.manual_seed(0)
    batch = MASKER(list(blocks))
    chosen, places = batch["labels"] != IGNORED, batch["places"]
    assert chosen.sum(1).tolist() == [12] * 400
    assert torch.equal(
        torch.tensor(blocks).gather(1, (places - 1) % 100)[chosen], batch["labels"][chosen]
    )
    assert batch["labels"][chosen].min() >= 5
    shown = batch["input_ids"].gather(1, places)[chosen]
    assert (shown == 4).float().mean() == pytest.approx(0.8, abs=0.02)
    assert (shown == batch["labels"][chosen]).float().mean() == pytest.approx(0.1, abs=0.02)
    changed = (batch["input_ids"][:, 1:-1] != torch.tensor(blocks)).sum()
    assert changed == (shown != batch["labels"][chosen]).sum()


@pytest.mark.parametrize("kind", ["bert", "xlm-roberta", "camembert", "electra", "distilbert"])
def test_loss_and_gradients_equal_transformers_own(kind):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, vocab_size=100, **SIZE)
    model = transformers.AutoModelForMaskedLM.from_config(config).eval()
    batch = MASKER(list(np.random.default_rng(0).integers(3, 100, (3, 40))))
    ours = MaskedPlaces(model)(**batch)["loss"]
    labels = torch.full((3, 42), IGNORED).scatter(1, batch["places"], batch["labels"])
    theirs = model(input_ids=batch["input_ids"], labels=labels).loss
    torch.testing.assert_close(ours, theirs)
    gradients = (
        torch.autograd.grad(loss, list(model.parameters()), allow_unused=True)
        for loss in (ours, theirs)
    )
    torch.testing.assert_close(*gradients)


def test_the_head_start_looks_at_the_neighbours(vocabulary):
    model = new_model(Shape(1, 128, 0), 32, load_tokenizer(vocabulary))
    give_head_start(model, np.ones(500, int))
    model.set_attn_implementation("eager")
    (attention,) = model(torch.arange(5, 37)[None], output_attentions=True).attentions
    assert (attention[0, :, 16].argmax(1) - 16).tolist() == [-1, 1, -2, 2]


def pack(packer, path, advance):
    source, workspace = Source([str(path)]), Workspace(path, path.parent, leads=True)
    return packer.corpus(source.batches(), source_key(source), workspace, advance)


def test_packing_loses_nothing_and_honours_splits(vocabulary, tmp_path):
    splits = ["train", "dev", "train", "test"] * 10
    path = tmp_path / "corpus.jsonl"
    path.write_text(jsonl({"text": t, "split": s} for t, s in zip(TWEETS, splits, strict=False)))
    tokenizer = Tokenizer(vocabulary)
    corpus = pack(Packer(tokenizer.ids, 3, 500, 0.5), path, int)
    for tokens, texts in ((corpus.train, TWEETS[:40:2]), (corpus.held_out, TWEETS[1:40:4])):
        assert tokens.tolist() == [i for ids in tokenizer.ids(texts) for i in [*ids, 3]]
    assert [block.tolist() for block in Blocks(np.arange(7), 3)] == [
        [0, 1, 2],
        [3, 4, 5],
        [4, 5, 6],
    ]


def test_tokens_are_reused_until_the_file_changes(vocabulary, tmp_path):
    packer, path, counts = Packer(Tokenizer(vocabulary).ids, 3, 500, 0.1), tmp_path / "text", []
    digests = []
    for lines in (20, None, 30):
        if lines:
            path.write_text("\n".join(TWEETS[:lines]), encoding="utf-8")
        digests.append(pack(packer, path, counts.append).digest)
    assert sum(counts) == 50
    assert digests[0] == digests[1] != digests[2]


def test_a_resumed_run_ends_as_an_unbroken_one(vocabulary, tmp_path):
    steps = []

    def dying(unit, _total):
        def advance(_count):
            steps.append(unit)
            if steps.count("steps") == 8:
                raise KeyboardInterrupt

        return nullcontext(advance)

    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path / "broken", vocabulary, progress=dying)
    resumed = fit(tmp_path / "broken", vocabulary, progress=dying)
    assert steps.count("steps") == 8 + 1 + 8  # Each start reports once; steps 5 to 12 follow.
    whole = fit(tmp_path / "whole", vocabulary)
    assert [row | {"model": "whole"} for row in resumed] == whole
    first, second = ((tmp_path / name / "model.safetensors") for name in ("broken", "whole"))
    assert first.read_bytes() == second.read_bytes()


def test_learns_and_loads_everywhere_and_trains_on(vocabulary, tmp_path):
    corpus = tmp_path / "corpus"
    corpus.write_text("".join(f"{TWEETS[i % 3]} {i}\n" for i in range(300)), encoding="utf-8")
    settings = replace(RECIPE.settings, max_steps=300, eval_every=300, batch_size=8)
    (row,) = fit(tmp_path / "first", vocabulary, replace(RECIPE, settings=settings), corpus)
    assert row["loss"] < row["unigram_loss"] - 1

    model = transformers.AutoModelForMaskedLM.from_pretrained(tmp_path / "first")
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path / "first")
    plain = model.bert(**tokenizer("الحياة école", return_tensors="pt"))[0].mean(1).detach()
    encoder = Encoder(str(tmp_path / "first"), "cpu")
    for text in ("الحياة école", "al7ya# cl"):
        np.testing.assert_allclose(
            encoder.embed([text], Pooling("mean", "last"))[:, -1], plain, atol=1e-4
        )

    onward = choose_recipe(None, False, {}, BRIEF)
    rows = fit(tmp_path / "second", locate(str(tmp_path / "first")), onward, corpus)
    assert rows[0]["loss"] < rows[0]["unigram_loss"] - 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), ("\n \n", "empty"), ("باب", "small"), ("漢 " * 50, "none of")],
)
def test_a_useless_corpus_leaves_nothing(text, cause, vocabulary, tmp_path):
    (tmp_path / "corpus").write_text(text, encoding="utf-8")
    with pytest.raises(DataError, match=cause):
        fit(tmp_path / "model", vocabulary, corpus=tmp_path / "corpus")
    assert [path.name for path in tmp_path.iterdir()] == ["corpus"]


def test_the_papers_recipe():
    recipe = choose_recipe("paper", True, {"depth": None}, {})
    assert (recipe.shape, recipe.shape.heads, recipe.length) == (Shape(12, 768), 12, 512)
    assert (recipe.settings.learning_rate, recipe.settings.warmup) == (1e-4, 10_000)
    for fresh, given in ((False, {"depth": 2}), (True, {"width": 100})):
        with pytest.raises(OptionError):
            choose_recipe("paper", fresh, given, {})
