"""What is particular to a GPU, as far as a CPU can run it. `make gpu` checks the rest."""

import numpy as np
import pytest
import torch
from torch.nn.attention import varlen

from arabic_dialects.shared.cka import products
from arabic_dialects.shared.cka.estimate import Method, compare
from arabic_dialects.shared.cka.layers import Layers
from arabic_dialects.shared.encoders import encoder as encoder_module
from arabic_dialects.shared.encoders import kernels, packed
from arabic_dialects.shared.encoders.encoder import Encoder
from arabic_dialects.shared.encoders.hardware import Budget
from arabic_dialects.shared.encoders.pooling import Pooling
from arabic_dialects.shared.hub import locate
from arabic_dialects.shared.speech.ctc import Ctc
from arabic_dialects.shared.speech.loading import load_recognizer
from arabic_dialects.shared.speech.settings import Decoding
from tests.shared.speech.models import save_ctc
from tests.shared.speech.sounds import babble
from tests.tiny import TWEETS

CPU, TEXTS = torch.device("cpu"), [text for text in TWEETS[:60] if text.strip()]


def overflowing(function, fits):
    def limited(self, *args, **kwargs):
        if len(args[0]) > fits:
            raise torch.OutOfMemoryError
        return function(self, *args, **kwargs)

    return limited


def test_the_encoder_takes_less_after_running_out_of_memory(tiny_bert, monkeypatch):
    expected = Encoder(str(tiny_bert)).embed(TEXTS, Pooling())
    monkeypatch.setattr(packed.PackedBert, "states", overflowing(packed.PackedBert.states, 100))
    assert np.allclose(Encoder(str(tiny_bert)).embed(TEXTS, Pooling()), expected, atol=1e-5)


def test_so_does_a_recogniser(tmp_path, monkeypatch):
    files, clips = locate(str(save_ctc(tmp_path))), [babble(0.3, seed) for seed in range(5)]
    expected = load_recognizer(files, Decoding()).recognize(clips)
    monkeypatch.setattr(Ctc, "recognize", overflowing(Ctc.recognize, 2))
    assert load_recognizer(files, Decoding()).recognize(clips) == expected


def test_what_never_fits_is_an_error():
    with pytest.raises(torch.OutOfMemoryError):
        Budget(8).run(lambda size: overflowing(None, 0)(None, range(size)))


@pytest.mark.parametrize("pool", ["mean", "max", "per-word"])
def test_texts_may_be_taken_in_turns(tiny_bert, monkeypatch, pool):
    pooling = Pooling(pool)
    texts = [pooling.text_of({"text": text}) for text in TEXTS]
    expected = Encoder(str(tiny_bert)).embed(texts, pooling)
    monkeypatch.setitem(encoder_module.TEXTS_A_TURN, "cpu", 7)
    assert np.allclose(Encoder(str(tiny_bert)).embed(texts, pooling), expected, atol=1e-5)


def test_flash_attention_is_called_as_torch_declares_it(tiny_bert, monkeypatch):
    qkv = torch.empty(8, 3, 2, 64, dtype=torch.half, device="meta")
    assert kernels._flash([5, 3], qkv.device)(qkv).shape == (8, 128)
    assert not kernels._flash_works(64, CPU, torch.float32)

    def by_definition(query, key, value, starts, _starts, longest, _longest):
        assert (starts.dtype, longest) == (torch.int32, starts.diff().max())
        text = torch.bucketize(torch.arange(len(query)), starts, right=True)
        heads = (each.transpose(0, 1) for each in (query, key, value))
        mixed = torch.nn.functional.scaled_dot_product_attention(*heads, text[:, None] == text)
        return mixed.transpose(0, 1)

    expected = Encoder(str(tiny_bert)).embed(TEXTS, Pooling())
    monkeypatch.setattr(varlen, "varlen_attn", by_definition)
    monkeypatch.setattr(packed, "attention", lambda lengths, *_: kernels._flash(lengths, CPU))
    assert kernels._flash_works(32, CPU, torch.float32)
    assert np.allclose(Encoder(str(tiny_bert)).embed(TEXTS, Pooling()), expected, atol=1e-5)


def test_cka_s_products_are_the_same_from_tensors(monkeypatch):
    a, b = map(Layers.of, np.random.default_rng(0).normal(size=(2, 500, 2, 8)))
    expected, asked = compare(a, b, Method()), []
    monkeypatch.setattr(products, "_gpu", lambda name, _: asked.append(name) or CPU)
    found = compare(a, b, Method(device="cuda"))
    assert asked == ["cuda"]
    assert np.allclose([found.cka, found.shuffled], [expected.cka, expected.shuffled], atol=1e-6)
