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
