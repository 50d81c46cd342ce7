from pathlib import Path

import pytest

from arabic_dialects.shared.errors import DataError
from arabic_dialects.shared.records.blocks import Reading
from arabic_dialects.shared.records.source import Source
from arabic_dialects.shared.speech.audio import Clip
from arabic_dialects.shared.speech.manifests import clip_of, read_speech


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Write `files` into set/, and read the inputs from the folder above it."""
    monkeypatch.chdir(tmp_path)

    def run(files, *inputs, **reading):
        for name, text in files.items():
            Path("set", name).parent.mkdir(parents=True, exist_ok=True)
            Path("set", name).write_text(text, encoding="utf-8")
        paths = inputs or [f"set/{next(iter(files))}"]
        source = Source(paths, Reading(need_text=False, **reading))
        return [record for batch in read_speech(source) for record in batch]

    return run


@pytest.mark.parametrize(
    ("name", "text", "audio"),
    [
        ("m.jsonl", '{"audio": "a1.wav", "text": "نعم نعم"}', "a1.wav"),
        ("m.jsonl", '{"audio": {"path": "a1.wav"}, "sentence": "نعم نعم"}', "a1.wav"),
        ("nemo.json", '{"audio_filepath": "a1.wav", "duration": 2, "text": "نعم نعم"}', "a1.wav"),
        ("metadata.csv", "file_name,transcription\na1.wav,نعم نعم\n", "a1.wav"),
        ("bare.csv", "a1.wav,نعم نعم\na2.wav,لا لا\n", "a1.wav"),
        ("validated.tsv", "client_id\tpath\tsentence\nx\tc.mp3\tنعم نعم\n", "clips/c.mp3"),
    ],
)
def test_audio_is_found_beside_its_manifest(read, tmp_path, name, text, audio):
    record = read({name: text, audio: ""})[0]
    assert (clip_of(record), record["text"]) == (Clip(tmp_path / "set" / audio), "نعم نعم")


def test_common_voice_quotes_are_text(read):
    rows = 'path\tsentence\tage\na.mp3\t"قال لي\t\nb.mp3\tنعم"\t\n'
    assert [record["text"] for record in read({"dev.tsv": rows})] == ['"قال لي', 'نعم"']


def test_two_readings_of_a_common_voice_prompt_have_their_own_ids(read):
    rows = "client_id\tpath\tsentence_id\tsentence\nx\ta.mp3\ts1\tنعم\ny\tb.mp3\ts1\tنعم\n"
    assert [(r["id"], r["sentence_id"]) for r in read({"dev.tsv": rows})] == [(1, "s1"), (2, "s1")]


def test_nemo_offsets(read):
    (record,) = read({"m.json": '{"audio_filepath": "/a.wav", "offset": 1.5, "duration": 2}'})
    assert clip_of(record) == Clip(Path("/a.wav"), 1.5, 3.5)


def test_times_in_a_spreadsheet(read):
    (record,) = read({"m.csv": "Audio,Text,Start Time,END\n/a.wav,نعم,1.5,3.5\n"})
    assert clip_of(record) == Clip(Path("/a.wav"), 1.5, 3.5)


def test_each_of_several_manifests_has_its_own_folder(read, tmp_path):
    files = dict.fromkeys(["x/m.jsonl", "y/m.jsonl"], '{"audio": "a.wav"}')
    records = read(files, "set/x/m.jsonl", "set/y/m.jsonl")
    assert [r["audio"] for r in records] == [str(tmp_path / f"set/{n}/a.wav") for n in "xy"]


def test_a_folder_and_a_list_name_records_by_path(read):
    files = dict.fromkeys(["b.WAV", "in/a.mp3", "._b.wav", "notes.txt"], "")
    assert [record["id"] for record in read(files, "set")] == ["set/b.WAV", "set/in/a.mp3"]
    listed = read({"list": "set/b.WAV\n\nin/a.mp3\n"})
    assert [record.keys() for record in listed] == [{"id", "audio"}] * 2
    assert all(Path(record["audio"]).exists() for record in listed)


@pytest.mark.parametrize("given", ["set", "set/wav.scp"])
def test_kaldi(read, given):
    files = {
        "wav.scp": "r /my audio/r.wav\n",
        "segments": "u1 r 0 1.5\nu2 r 1.5 -1\n",
        "text": "u2\nu1\tنعم  يا\n",
        "utt2spk": "u1 s\nu2 s\n",
    }
    common = {"audio": "/my audio/r.wav", "speaker": "s"}
    assert read(files, given) == [
        {"id": "u1", "start": 0, "end": 1.5, "text": "نعم  يا", **common},
        {"id": "u2", "start": 1.5, "text": "", **common},
    ]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"wav.scp": "r sox r.sph -t wav - |\n"}, "r: .* never run"),
        ({"wav.scp": "r a.wav\nr b.wav\n"}, "wav.scp:2: the id r comes twice"),
        ({"wav.scp": "r a.wav\n", "segments": "u q 0 1\n"}, "q is not in wav.scp"),
        ({"m.jsonl": '{"speaker": "x", "text": "y"}'}, "no audio path"),
        ({"m.jsonl": '{"audio": "a.wav", "start": "soon"}'}, "start must be a number"),
        ({"m.jsonl": '{"audio": "a.wav", "start": 2, "end": 1}'}, "not after its start"),
    ],
)
def test_faults_are_named_or_skipped(read, files, cause):
    with pytest.raises(DataError, match=cause):
        read(files)
    if "m.jsonl" in files:
        assert read(files, skip_bad=True) == []
