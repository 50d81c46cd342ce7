from fractions import Fraction

import av
import numpy as np
import pytest
from scipy.io import wavfile

from arabic_dialects.shared.errors import DataError
from arabic_dialects.shared.speech.audio import RATE, Clip, read_blocks, read_clip
from tests.shared.speech.sounds import babble, write

SOUND = babble(4)


def likeness(heard, said):
    """The correlation at the best of the delays that a codec may add."""
    inner = said[2000:-2000]
    peak = np.correlate(heard[: len(said)], inner).max()
    return peak / np.linalg.norm(inner) / np.linalg.norm(heard[2000 : len(said) - 2000])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.wav", {}),
        ("stereo.wav", {"rate": 44_100, "channels": 2}),
        ("surround.flac", {"rate": 48_000, "channels": 6}),
        ("call.wav", {"rate": 8000, "codec": "pcm_mulaw"}),
        ("a.mp3", {"rate": 22_050}),
        ("a.ogg", {"rate": 48_000, "codec": "libopus"}),
        ("a.m4a", {"rate": 44_100, "channels": 2}),
        ("video.mp4", {"picture": True}),
        ("at 10:30 مساء.wav", {}),
    ],
)
def test_every_kind_of_file_gives_the_same_sound(tmp_path, name, options):
    heard = read_clip(Clip(write(tmp_path / name, SOUND, **options)))
    assert heard.dtype == np.float32
    assert len(heard) == pytest.approx(len(SOUND), abs=0.1 * RATE)
    assert likeness(heard, SOUND) > 0.9


def test_channels_with_no_layout(tmp_path):
    wavfile.write(tmp_path / "array.wav", RATE, np.tile(SOUND[:, None], 11))
    np.testing.assert_allclose(read_clip(Clip(tmp_path / "array.wav")), SOUND, atol=1e-6)


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.m4a"])
def test_a_stretch_equals_that_part_of_the_whole(tmp_path, name):
    path = write(tmp_path / name, SOUND)
    whole = read_clip(Clip(path))
    np.testing.assert_allclose(read_clip(Clip(path, 2.5, 3.25)), whole[40_000:52_000], atol=0.02)


def test_blocks_have_the_size_asked_for(tmp_path):
    blocks = read_blocks(Clip(write(tmp_path / "a.wav", SOUND)), 30_000)
    assert [len(block) for block in blocks] == [30_000, 30_000, 4000]


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "No such file"), (b"", "empty"), (b"not sound" * 99, "Invalid")]
)
def test_a_bad_file_is_named(tmp_path, content, cause):
    path = tmp_path / "bad.wav"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(DataError, match=rf"bad\.wav: .*{cause}"):
        read_clip(Clip(path))


def test_a_stretch_past_the_end_is_an_error(tmp_path):
    with pytest.raises(DataError, match="no audio from 9 s on"):
        read_clip(Clip(write(tmp_path / "a.wav", SOUND), 9, 10))


def test_samples_must_be_numbers(tmp_path):
    wavfile.write(tmp_path / "nan.wav", RATE, SOUND * np.nan)
    with pytest.raises(DataError, match="not numbers"):
        read_clip(Clip(tmp_path / "nan.wav"))


def test_padding_and_a_damaged_packet_do_not_lose_the_recording(tmp_path):
    data = write(tmp_path / "a.mp3", SOUND).read_bytes()
    (tmp_path / "padded.mp3").write_bytes(data + bytes(2000))
    (tmp_path / "joined.mp3").write_bytes(data + data)
    for name, copies in (("padded.mp3", 1), ("joined.mp3", 2)):
        heard = read_clip(Clip(tmp_path / name))
        assert len(heard) == pytest.approx(copies * len(SOUND), abs=0.3 * RATE)
        assert likeness(heard, SOUND) > 0.9


def test_much_damage_is_an_error(tmp_path):
    data = bytearray(write(tmp_path / "a.m4a", SOUND).read_bytes())
    data[3000 : len(data) * 3 // 4] = b"\xff" * (len(data) * 3 // 4 - 3000)
    (tmp_path / "a.m4a").write_bytes(data)
    with pytest.raises(DataError, match="cannot read audio"):
        read_clip(Clip(tmp_path / "a.m4a"))


def test_a_dropout_keeps_later_times_right(tmp_path):
    with av.open(tmp_path / "a.mkv", "w") as file:
        stream = file.add_stream("pcm_f32le", RATE, layout="mono")
        for start in (0, 3 * RATE):
            frame = av.AudioFrame.from_ndarray(SOUND[None, start : start + RATE], "flt", "mono")
            frame.sample_rate, frame.pts, frame.time_base = RATE, start, Fraction(1, RATE)
            file.mux(stream.encode(frame))
    expected = np.r_[SOUND[:RATE], np.zeros(2 * RATE), SOUND[3 * RATE :]]
    np.testing.assert_allclose(read_clip(Clip(tmp_path / "a.mkv")), expected, atol=1e-6)
