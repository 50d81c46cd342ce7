"""Cutting, batching and mending, with a stand-in for the model."""

import tracemalloc
from itertools import pairwise

import numpy as np
import pytest

from arabic_dialects.shared.errors import DataError
from arabic_dialects.shared.speech.activity import FRAME
from arabic_dialects.shared.speech.audio import RATE, Clip, read_clip
from arabic_dialects.shared.speech.loops import collapse, is_loop
from arabic_dialects.shared.speech.pieces import Cutting, cut
from arabic_dialects.shared.speech.recognizer import Hypothesis
from arabic_dialects.shared.speech.subtitles import subtitles
from arabic_dialects.shared.speech.transcribe import Segment, transcribe
from tests.shared.speech.sounds import babble, machine_noise, silence, write

SUBSCRIBE = "اشتركوا في القناة"
LOOP = "يا جماعة " * 40
PHRASE = babble(3)


class Scripted:
    window = 30.0

    def __init__(self, say=lambda seconds, forbid_repeats: SUBSCRIBE):
        self.say, self.batches = say, []

    def recognize(self, clips, dialects=(), *, forbid_repeats=False):
        self.batches.append([len(clip) / RATE for clip in clips])
        return [[Hypothesis(self.say(each, forbid_repeats))] for each in self.batches[-1]]


@pytest.fixture
def hear(tmp_path):
    def run(sound, recognizer=None, timed=False, **options):
        clip = Clip(write(tmp_path / "a.wav", sound, **options))
        (transcript,) = transcribe([clip], recognizer or Scripted(), timed=timed)
        return transcript

    return run


@pytest.mark.parametrize("sound", [silence(5), machine_noise(5), machine_noise(40), silence(0.01)])
def test_silence_and_noise_give_no_text(hear, sound):
    assert hear(sound).text == ""


def test_the_detector_can_be_overruled(tmp_path):
    clip = Clip(write(tmp_path / "a.wav", machine_noise(40)))
    (transcript,) = transcribe([clip], Scripted(), all_speech=True)
    assert sum(each.end - each.start for each in transcript.segments) == pytest.approx(40)


@pytest.mark.parametrize("volume", [1, 0.01])
def test_the_phrase_that_models_invent_is_kept_when_it_is_said(hear, volume):
    assert hear(PHRASE * volume).text == SUBSCRIBE


def test_a_call_at_8_khz_loses_no_speech(hear):
    call = np.concatenate([silence(2), PHRASE, silence(2)])
    (segment,) = hear(call, timed=True, rate=8000, codec="pcm_mulaw").segments
    assert (segment.start, segment.end) == pytest.approx((1.8, 5.2), abs=0.3)


def test_speech_past_30_seconds_is_heard_and_timed(hear):
    sound = np.concatenate([silence(1), PHRASE, silence(40), PHRASE, silence(3), PHRASE])
    transcript = hear(sound)
    assert [s.start for s in transcript.segments] == pytest.approx([1, 44, 50], abs=0.4)
    assert [s.end for s in transcript.segments] == pytest.approx([4, 47, 53], abs=0.5)
    assert transcript.end == 53


@pytest.fixture
def any_sound_is_speech(monkeypatch):
    """The real detector soon tires of babble."""

    def with_activity(blocks):
        return ((block, (block[::FRAME] != 0).astype(np.float32)) for block in blocks)

    monkeypatch.setattr("arabic_dialects.shared.speech.pieces.with_activity", with_activity)


def test_pieces_fit_the_window_lose_nothing_and_end_in_pauses(tmp_path, any_sound_is_speech):
    clip = Clip(write(tmp_path / "a.wav", np.tile(np.append(PHRASE, silence(0.5)), 20)))
    pieces = list(cut(clip, Cutting(10)))
    assert max(piece.seconds for piece in pieces) <= 10
    np.testing.assert_array_equal(np.concatenate([p.samples for p in pieces]), read_clip(clip))
    assert all(a.end == pytest.approx(b.start) for a, b in pairwise(pieces))
    assert not any(piece.samples[-80:].any() for piece in pieces)


def test_memory_does_not_grow_with_the_recording(tmp_path, monkeypatch, any_sound_is_speech):
    monkeypatch.setattr("arabic_dialects.shared.speech.transcribe._POOL_SECONDS", 30)
    peaks = []
    for repeats in (40, 120):
        clip = Clip(write(tmp_path / "a.wav", np.tile(PHRASE, repeats)))
        tracemalloc.start()
        list(transcribe([clip], Scripted()))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_clips_are_batched_by_length_and_come_back_in_order(tmp_path):
    lengths = [1, 3, 2]
    clips = [Clip(write(tmp_path / f"{n}.wav", PHRASE[: n * RATE])) for n in lengths]
    recognizer = Scripted(lambda seconds, _: f"{seconds:g}")
    assert [int(each.text) for each in transcribe(clips, recognizer)] == lengths
    assert recognizer.batches == [[3, 2, 1]]


def test_a_bad_file_takes_its_place_among_the_transcripts(tmp_path):
    good = Clip(write(tmp_path / "a.wav", PHRASE))
    before, bad, after = transcribe([good, Clip(tmp_path / "gone.wav"), good], Scripted())
    assert before.text == after.text == SUBSCRIBE
    assert isinstance(bad, DataError)


def test_a_loop_is_decoded_again_in_halves(hear):
    recognizer = Scripted(lambda seconds, _: LOOP if seconds > 5 else "مرحبا")
    assert hear(np.tile(PHRASE, 2), recognizer).text == "مرحبا مرحبا"


def test_a_short_loop_is_decoded_again_with_repeats_forbidden(hear):
    assert hear(PHRASE, Scripted(lambda _, forbid: "مرحبا" if forbid else LOOP)).text == "مرحبا"


def test_a_loop_that_will_not_go_is_said_once(hear):
    assert hear(PHRASE, Scripted(lambda *_: LOOP)).text == "يا جماعة"


@pytest.mark.parametrize("text", ["لا لا لا لا لا لا لا", "الله أكبر " * 4, "1000000000 ريال"])
def test_what_people_do_repeat_is_no_loop(text):
    assert not is_loop(Hypothesis(text), 4)
    assert collapse(text) == text.strip()


def test_a_transcript_that_never_ended_is_a_loop():
    assert is_loop(Hypothesis("مرحبا", finished=False), 4)


def test_subtitles():
    segments = [Segment(0.5, 59.9996, "a <b> & c"), Segment(3661.25, 3662, "نعم")]
    assert subtitles(segments, "srt") == (
        "1\n00:00:00,500 --> 00:01:00,000\na ‹b› & c\n\n2\n01:01:01,250 --> 01:01:02,000\nنعم\n\n"
    )
    assert subtitles(segments[:1], "vtt") == (
        "WEBVTT\n\n00:00:00.500 --> 00:01:00.000\na &lt;b&gt; &amp; c\n\n"
    )
