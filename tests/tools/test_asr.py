import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from tests import conftest
from tests.conftest import jsonl
from tests.shared.speech.models import save_arpa, save_whisper
from tests.shared.speech.sounds import RATE, babble, machine_noise, silence, write
from tests.warm import run


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    return save_whisper(tmp_path_factory.mktemp("whisper"))


@pytest.fixture
def asr(whisper, tmp_path):
    write(tmp_path / "a.wav", babble(2), rate=44_100, channels=2)
    return partial(run, "ad-asr", "-m", whisper, cwd=tmp_path)


def test_a_manifest_goes_through_to_a_score(asr, tmp_path):
    write(tmp_path / "noise.flac", machine_noise(3))
    given = [
        {"id": "u1", "audio": "a.wav", "text": "نعم", "dialect": "EG"},
        {"id": "u2", "audio": "noise.flac", "text": "", "dialect": "EG"},
    ]
    result = asr(input=given)
    spoken, noise = result.records
    assert result.err == ""
    assert spoken["hyp"]
    assert noise == given[1] | {"audio": str(tmp_path / "noise.flac"), "duration": 3, "hyp": ""}
    row = run("ad-wer", "--by", "dialect", input=result.out).records[0]
    assert (row["group"], row["hours"]) == ("EG", pytest.approx(5 / 3600))


def test_a_corrupt_file_is_named_after_what_came_before_it(asr, whisper, tmp_path):
    (tmp_path / "bad.mp3").write_bytes(b"not sound" * 99)
    result = conftest.run(
        "ad-asr", "-m", whisper, input="a.wav\nbad.mp3\na.wav\n", cwd=tmp_path
    )  # Into a pipe.
    assert result.fails("bad.mp3")
    first, failure = map(json.loads, result.out.splitlines())
    assert first["hyp"]
    assert "ad-error" in failure


def test_bad_files_can_be_skipped(asr, tmp_path):
    (tmp_path / "empty.wav").touch()
    result = asr("empty.wav", "a.wav", "gone.wav", "--to", "text", "--rejects", "rejects")
    assert len(result.out.splitlines()) == 1
    assert "skipped 2" in result.err
    assert (tmp_path / "rejects").read_text().count("\n") == 2


def test_resume(asr, tmp_path):
    out, partial_out = tmp_path / "out.jsonl", tmp_path / "out.jsonl.partial"
    assert asr("a.wav", "b.wav", "-o", out).fails("b.wav", "No such file")
    assert not out.exists()
    entry = json.loads(partial_out.read_bytes())
    partial_out.write_text(jsonl([entry | {"segments": [[0, 2, "kept"]]}]))
    write(tmp_path / "b.wav", babble(1))
    assert asr("a.wav", "b.wav", "-o", out).fails("--resume", status=2)
    assert asr("a.wav", "b.wav", "-o", out, "--resume").status == 0
    first, second = map(json.loads, out.read_bytes().splitlines())
    assert (first["hyp"], second["id"]) == ("kept", "b.wav")
    assert not partial_out.exists()


def test_segments_and_subtitles(asr, tmp_path):
    write(tmp_path / "long.wav", np.concatenate([babble(2), silence(33), babble(2)]))
    records = asr("--segments", input=[{"audio": "long.wav", "text": "all of it"}]).records
    assert [record["start"] for record in records] == pytest.approx([0, 35], abs=0.4)
    assert "text" not in records[0]
    assert asr("long.wav", "-o", "long.srt").status == 0
    assert "\n\n2\n00:00:34," in (tmp_path / "long.srt").read_text(encoding="utf-8")


def test_no_model_is_needed_for_no_input_or_a_mistyped_name():
    assert run("ad-asr", "-m", "./none").records == []
    assert run("ad-asr", "-m", "./none", "gone.wav").fails("gone.wav", "No such file")


def test_options_that_cannot_work(asr):
    assert asr("a.wav", "--resume").fails("-o", status=2)
    assert asr("a.wav", "b.wav", "--to", "vtt").fails("one recording", status=2)


SENTENCE = "The children walked to school in the morning."
ENGLISH = "ðə tʃˈɪldɹən wˈɔːkt tə skˈuːl ɪnðə mˈɔːɹnɪŋ."
ARABIC = "assalˈaːmu alˈajkum wa ɹˈahmatu allˈaːh."


@pytest.fixture(scope="module")
def speak():
    """Real speech, from a public-domain synthetic voice."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from scipy.signal import resample_poly

    name = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    model, config = (hf_hub_download("rhasspy/piper-voices", name + end) for end in ("", ".json"))
    numbers = json.loads(Path(config).read_bytes())["phoneme_id_map"]
    session = onnxruntime.InferenceSession(model)

    def say(phonemes):
        ids = [number for each in f"^{phonemes}$" for number in (*numbers[each], 0)]
        steady = np.array([0, 1, 0], np.float32)
        feed = {"input": [ids], "input_lengths": [len(ids)], "scales": steady}
        return resample_poly(session.run(None, feed)[0].ravel(), RATE, 22_050)

    return say


@pytest.mark.download
def test_real_whisper_hears_stereo_calls_and_long_recordings(speak, tmp_path):
    speech = speak(ENGLISH)
    write(tmp_path / "1.m4a", speech, rate=44_100, channels=2)
    write(tmp_path / "2.wav", speech, rate=8000, codec="pcm_mulaw")
    write(tmp_path / "3.mp3", np.concatenate([speech, machine_noise(40) / 10, speech]))
    records = run("ad-asr", "-m", "whisper-tiny", "--language", "en", tmp_path).records
    assert [record["hyp"] for record in records] == [SENTENCE, SENTENCE, f"{SENTENCE} {SENTENCE}"]


@pytest.mark.download
def test_real_whisper_writes_arabic_even_in_an_english_accent(speak, tmp_path):
    audio = write(tmp_path / "a.wav", speak(ARABIC))
    (record,) = run("ad-asr", "-m", "whisper-tiny", audio).records
    assert "الله" in record["hyp"]


@pytest.mark.download
def test_a_language_model_corrects_real_ctc(speak, tmp_path):
    said = "THE KNIGHT RODE TO THE SEA"
    audio = write(tmp_path / "a.wav", speak("ðə nˈaɪt ɹˈoʊd tə ðə sˈiː."))
    asr = partial(run, "ad-asr", "-m", "facebook/wav2vec2-base-960h", audio)
    assert asr().records[0]["hyp"] != said
    assert asr("--lm", save_arpa(tmp_path / "lm.arpa", said)).records[0]["hyp"] == said
