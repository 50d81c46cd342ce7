import pytest

from arabic_dialects.shared.errors import OptionError
from arabic_dialects.shared.speech.audio import Clip
from arabic_dialects.shared.speech.journal import Journal
from arabic_dialects.shared.speech.transcribe import Segment, Transcript


def saying(word):
    return lambda clips: (Transcript([Segment(0, 1, word)], 1) for _ in clips)


@pytest.fixture
def job(tmp_path):
    """Three clips, of which a killed job finished two, and began to write the third."""
    clips = [Clip(tmp_path / f"{n}.wav") for n in range(3)]
    for clip in clips:
        clip.path.write_bytes(b"x")
    path = tmp_path / "out.partial"
    list(Journal(path, "a", resume=False).remembering(saying("old"), clips))
    path.write_bytes(path.read_bytes()[:-9])
    return path, clips


def test_only_unfinished_clips_are_transcribed(job):
    path, clips = job
    for word in ("new", "newer"):
        found = Journal(path, "a", resume=True).remembering(saying(word), clips)
        assert [each.text for each in found] == ["old", "old", "new"]


def test_a_replaced_file_is_transcribed_again(job):
    path, clips = job
    clips[0].path.write_bytes(b"longer")
    found = Journal(path, "a", resume=True).remembering(saying("new"), clips)
    assert [each.text for each in found] == ["new", "old", "new"]


def test_unfinished_work_is_neither_overwritten_nor_mixed(job):
    with pytest.raises(OptionError, match="--resume"):
        Journal(job[0], "a", resume=False)
    with pytest.raises(OptionError, match="other settings"):
        Journal(job[0], "b", resume=True)
