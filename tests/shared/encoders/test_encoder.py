import shutil

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from arabic_dialects.shared.encoders import kernels
from arabic_dialects.shared.encoders.encoder import Encoder
from arabic_dialects.shared.encoders.packed import PackedBert
from arabic_dialects.shared.encoders.pooling import Pooling
from arabic_dialects.shared.errors import DataError
from arabic_dialects.shared.hub import locate
from tests.tiny import TWEETS, save_model

TEXTS = [" ".join(tweet.split()[: 1 + i % 5]) for i, tweet in enumerate(TWEETS[:12])]
TEXTS = [text for text in TEXTS if "http" not in text] + ["مع  مع السلامة"]
FAST = ["bert", "roberta", "xlm-roberta"]


@pytest.fixture(scope="module", params=[*FAST, "distilbert", "electra", "deberta-v2"])
def folder(request, tmp_path_factory):
    extra = {"embedding_size": 32} if request.param == "electra" else {}
    folder = tmp_path_factory.mktemp("model") / request.param
    return save_model(folder, request.param, "AutoModel", **extra)


def reference(folder, texts, pooling):
    """transformers itself, one text at a time."""
    spaced = {"add_prefix_space": True} if pooling.needs_words else {}
    tokenizer = AutoTokenizer.from_pretrained(folder, **spaced)
    model, rows = AutoModel.from_pretrained(folder).eval(), []
    for text in texts:
        inputs = tokenizer(text, is_split_into_words=pooling.needs_words, return_tensors="pt")
        with torch.no_grad():
            states = model(input_ids=inputs["input_ids"], output_hidden_states=True).hidden_states
        tokens = torch.cat(states).transpose(0, 1).numpy()
        if not pooling.needs_words:
            rows.append(
                {"mean": tokens.mean(0), "cls": tokens[0], "max": tokens.max(0)}[pooling.pool]
            )
            continue
        pieces = [tokens[[w == i for w in inputs.word_ids()]] for i in range(len(text))]
        words = [{"first": p[0], "last": p[-1], "mean": p.mean(0)}[pooling.subword] for p in pieces]
        rows += words if pooling.per_word else [np.mean(words, axis=0)]
    return np.stack(rows)


@pytest.mark.parametrize(
    "pooling",
    [
        *map(Pooling, ["mean", "cls", "max", "words"]),
        *(Pooling("per-word", subword) for subword in ["first", "last", "mean"]),
    ],
    ids=str,
)
def test_embeddings_equal_those_of_transformers(folder, pooling):
    encoder = Encoder(str(folder), "cpu")
    assert isinstance(encoder.network, PackedBert) == (folder.name in FAST)
    texts = [pooling.text_of({"text": text}) for text in TEXTS]
    expected = reference(folder, texts, pooling)
    np.testing.assert_allclose(encoder.embed(texts, pooling), expected, atol=1e-4)


def test_a_vector_does_not_depend_on_its_batch(folder):
    encoder = Encoder(str(folder), "cpu")
    together = encoder.embed(TWEETS[:100], Pooling())
    alone = np.concatenate([encoder.embed([text], Pooling()) for text in TWEETS[:100:9]])
    np.testing.assert_allclose(together[::9], alone, atol=1e-4)


def test_long_text_is_covered_to_its_last_word(folder):
    encoder = Encoder(str(folder), "cpu")
    words = " ".join(TWEETS[:30]).split()
    assert len(encoder.embed([words], Pooling("per-word"))) == len(words)
    one, other = encoder.embed([" ".join([*words, end]) for end in ("مصر", "اليوم")], Pooling())
    assert not np.allclose(one, other, atol=1e-5)


def test_a_dropped_or_endless_word_shifts_nothing(tiny_bert):
    encoder, pooling = Encoder(str(tiny_bert), "cpu"), Pooling("per-word")
    odd = encoder.embed([["\u200d", "اليوم"], ["." * 200], ["اليوم"]], pooling)
    plain = encoder.embed([["[UNK]", "اليوم"], ["اليوم"]], pooling)
    np.testing.assert_allclose(odd[[0, 1, 3]], plain, atol=1e-4)


def test_the_public_linear_layer_gives_the_same(tiny_bert, monkeypatch):
    expected = Encoder(str(tiny_bert), "cpu").embed(TEXTS, Pooling())
    monkeypatch.setattr(kernels, "_prepacking_pays", lambda _: False)
    plain = Encoder(str(tiny_bert), "cpu").embed(TEXTS, Pooling())
    np.testing.assert_allclose(plain, expected, atol=1e-4)


@pytest.mark.parametrize("damaged", ["model.safetensors", "config.json", "vocab.txt"])
def test_a_damaged_model_is_named(tiny_bert, tmp_path, damaged):
    folder = shutil.copytree(tiny_bert, tmp_path / "model")
    if damaged == "vocab.txt":
        (folder / damaged).unlink()
    else:
        (folder / damaged).write_bytes((folder / damaged).read_bytes()[:100])
    with pytest.raises(DataError, match=str(folder)):
        Encoder(str(folder), "cpu")


@pytest.mark.download
@pytest.mark.parametrize(("precision", "least"), [("auto", 0.99999), ("bf16", 0.99)])
def test_real_weights(precision, least):
    ours = Encoder("minilm", precision=precision).embed(TWEETS[:8], Pooling())
    theirs = reference(locate("minilm").folder, TWEETS[:8], Pooling())
    assert torch.cosine_similarity(*map(torch.from_numpy, (ours, theirs)), dim=-1).min() > least
