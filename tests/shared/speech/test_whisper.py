"""Our Whisper against that of transformers, on the same weights."""

import shutil
import signal
import threading
import time

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

from arabic_dialects.shared.errors import OptionError
from arabic_dialects.shared.hub import locate
from arabic_dialects.shared.speech.loading import load_recognizer
from arabic_dialects.shared.speech.recognizer import Hypothesis
from arabic_dialects.shared.speech.settings import Decoding
from arabic_dialects.shared.speech.whisper.recognizer import in_arabic_script
from arabic_dialects.shared.speech.whisper.spectrogram import log_mel
from tests.shared.speech.models import save_arpa, save_whisper
from tests.shared.speech.sounds import RATE, babble

CLIPS = [babble(seconds, seed) for seed, seconds in enumerate([0.3, 0.6, 4, 1, 1])]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_whisper(tmp_path_factory.mktemp("whisper"))


def load(folder, **options):
    return load_recognizer(locate(str(folder)), Decoding(precision="fp32", device="cpu", **options))


@pytest.fixture(scope="module")
def reference(folder):
    """The library's log-probabilities at each step of a text, and the text's tokens."""
    model = WhisperForConditionalGeneration.from_pretrained(folder)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    names = ["startoftranscript", "ar", "transcribe", "notimestamps"]
    prompt = [tokenizer.token_to_id(f"<|{name}|>") for name in names]
    end = model.config.eos_token_id

    @torch.inference_mode()
    def run(clip, hypothesis):
        tokens = [tokenizer.token_to_id(f"▁{word}") for word in hypothesis.text.split()]
        tokens += [end] * hypothesis.finished
        inputs = WhisperFeatureExtractor()(clip, sampling_rate=RATE, return_tensors="pt")
        given = torch.tensor([prompt + tokens[:-1]])
        logits = model(**inputs, decoder_input_ids=given).logits[0, 3:, : end + 1]
        logits[0, end] = -torch.inf
        return logits.log_softmax(1), tokens

    return run


@pytest.mark.parametrize("bands", [80, 128])
def test_spectrogram(bands):
    expected = WhisperFeatureExtractor(bands)(CLIPS[2], sampling_rate=RATE).input_features[0]
    np.testing.assert_allclose(log_mel(CLIPS[2], 450, bands), expected[:, :450], atol=1e-3)


def test_greedy_search_transcribes_arabic_as_the_library_does(folder, reference):
    for clip, (best,) in zip(CLIPS, load(folder, beams=1).recognize(CLIPS), strict=True):
        log_probs, tokens = reference(clip, best)
        assert log_probs.argmax(1).tolist() == tokens


@pytest.mark.parametrize(("padding", "tolerance"), [("full", 0.002), ("thin", 0.5)])
def test_every_beam_has_the_score_that_the_library_gives_it(folder, reference, padding, tolerance):
    found = load(folder, beams=3, padding=padding).recognize(CLIPS)
    assert len(found[0][0].text) < len(found[2][0].text), "an early row must leave the batch first"
    for clip, hypotheses in zip(CLIPS, found, strict=True):
        for hypothesis in hypotheses[:3]:
            log_probs, tokens = reference(clip, hypothesis)
            expected = log_probs[range(len(tokens)), tokens].sum()
            assert hypothesis.score == pytest.approx(float(expected), abs=tolerance)


def test_a_transcript_does_not_depend_on_its_batch(folder):
    whisper = load(folder, padding="thin")
    together = [each[0].text for each in whisper.recognize(CLIPS)]
    assert together == [whisper.recognize([clip])[0][0].text for clip in CLIPS]


def test_an_interrupt_stops_every_lane(folder, monkeypatch):
    whisper, steps = load(folder).inner, []
    logits = whisper._decoder.logits

    def interrupted(states):
        steps.append(states)
        if len(steps) == 2:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.05)
        return logits(states)

    monkeypatch.setattr(whisper._decoder, "logits", interrupted)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    monkeypatch.setattr(torch, "set_num_threads", lambda count: None)
    with pytest.raises(KeyboardInterrupt):
        whisper.recognize(CLIPS)
    assert not [each for each in threading.enumerate() if each.name.startswith("lane")]
    assert len(steps) < 30


def test_padding_is_whole_for_weights_that_were_never_measured(folder):
    auto, full, thin = (
        load(folder, padding=p).recognize(CLIPS[:1]) for p in ("auto", "full", "thin")
    )
    assert auto == full != thin


def test_repeats_can_be_forbidden(folder):
    def repeats(forbid):
        found = load(folder, beams=1).recognize(CLIPS, forbid_repeats=forbid)
        texts = [each[0].text.split() for each in found]
        runs = [[tuple(words[n : n + 4]) for n in range(len(words) - 3)] for words in texts]
        return any(len(set(each)) < len(each) for each in runs)

    assert repeats(False)
    assert not repeats(True)


def test_a_language_model_picks_another_beam(folder, tmp_path):
    first, second = load(folder).recognize(CLIPS[:1])[0][:2]
    lm = save_arpa(tmp_path / "lm.arpa", second.text)
    assert load(folder, lm=lm).recognize(CLIPS[:1])[0][0].text == second.text != first.text


def test_older_checkpoints(folder, tmp_path):
    old = shutil.copytree(
        folder, tmp_path / "old", ignore=shutil.ignore_patterns("model.*", "gen*")
    )
    weights = WhisperForConditionalGeneration.from_pretrained(folder).state_dict()
    torch.save(weights, old / "pytorch_model.bin")
    assert load(old).recognize(CLIPS[:1]) == load(folder).recognize(CLIPS[:1])


@pytest.mark.parametrize(
    ("beams", "best"),
    [
        (["yes sir", "يسار"], "يسار"),
        (["عندي meeting", "عندي ميتنج"], "عندي meeting"),
        (["thank you", "...", "Thank you."], "thank you"),
        (["20", "عشرين"], "20"),
    ],
)
def test_arabic_does_not_come_out_as_english(beams, best):
    assert in_arabic_script([Hypothesis(text) for text in beams])[0].text == best


def test_an_unknown_language(folder):
    with pytest.raises(OptionError, match="'xx'"):
        load(folder, language="xx")
