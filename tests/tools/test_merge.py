import gzip
import json
import shutil
from collections import namedtuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arabic_dialects.shared.encoders.dumps import Destination
from arabic_dialects.shared.errors import DataError
from arabic_dialects.shared.records.shards import Shard
from tests import warm
from tests.conftest import ROOT, jsonl, run
from tests.shared.speech.models import save_ctc
from tests.shared.speech.sounds import babble, write
from tests.tiny import TWEETS

INPUT = ROOT / "examples" / "tweets"


def shards(folder, count, *first, then=None, runner=run):
    """Each shard's file, from one command or a pipeline of two."""
    paths = [folder / f"part-{n}.jsonl" for n in range(count)]
    for n, path in enumerate(paths):
        result = runner(*(str(word).format(n=n) for word in first), "--shard", f"{n}/{count}")
        result = run(*then, input=result.out) if then else result
        assert result.status == 0, result.err
        path.write_bytes(result.out)
    return paths


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    return shards(tmp_path_factory.mktemp("parts"), 3, "ad-clean", INPUT)


@given(st.integers(1, 9), st.lists(st.integers(0, 12), max_size=6))
def test_shards_share_out_every_record_once_however_it_is_batched(count, sizes):
    taken = []
    for index in range(count):
        for before, size in zip(np.cumsum([0, *sizes]).tolist(), sizes, strict=False):
            taken += Shard(index, count).take([{"n": before + n} for n in range(size)], before)
    assert sorted(record["n"] for record in taken) == list(range(sum(sizes)))
    assert all(r["ad-shard"] == f"{r['n'] % count}/{count}:{r['n']}" for r in taken)


def test_a_filtered_pipeline_over_several_long_files_merges_to_the_serial_result(tmp_path):
    (tmp_path / "long.txt").write_text("\n".join(TWEETS * 90), encoding="utf-8")
    (tmp_path / "same.jsonl").write_text(jsonl({"id": 10**30, "text": t} for t in TWEETS[:50]))
    first = ("ad-clean", tmp_path / "long.txt", tmp_path / "same.jsonl", "--min-words", 5)
    then = ("ad-did", "--keep", "EG")
    paths = shards(tmp_path, 3, *first, then=then)
    assert run("ad-merge", *paths[::-1]).out == run(*then, input=run(*first).out).out != b""


def test_augmenting_in_shards_is_as_at_once(tmp_path):
    first = ("ad-augment", "switch", "--lexicon", ROOT / "examples/abdul/lexicon.tsv", INPUT)
    assert run("ad-merge", *shards(tmp_path, 2, *first)).out == run(*first).out


def test_a_folder_of_audio_is_sharded(tmp_path):
    for n in range(3):
        write(tmp_path / f"{n}.wav", babble(0.5, n))
    first = ("ad-asr", "-m", save_ctc(tmp_path), tmp_path)
    merged = run("ad-merge", *shards(tmp_path, 2, *first, runner=warm.run))
    assert merged.records == warm.run(*first).records


@pytest.mark.parametrize("words", [[], ["--per-word"]])
def test_dumps_are_joined_and_compared_across_shards(tiny_bert, tmp_path, words):
    embed = ("ad-embed", "-m", tiny_bert, INPUT, *words, "--npy")
    paths = shards(tmp_path, 2, *embed, tmp_path / "{n}.npy", runner=warm.run)
    serial = warm.run(*embed, tmp_path / "all.npy", "-o", tmp_path / "serial.jsonl")
    expected = np.load(tmp_path / "all.npy")
    joined = run("ad-merge", *paths, "--npy", tmp_path / "all.npy")
    assert (serial.status, joined.out) == (0, (tmp_path / "serial.jsonl").read_bytes())
    assert np.allclose(np.load(tmp_path / "all.npy"), expected, atol=1e-5)
    run("ad-merge", *paths, "-o", tmp_path / "apart.jsonl")
    rows = run("ad-cka", tmp_path / "apart.jsonl", tmp_path / "serial.jsonl").records
    assert [row["cka"] for row in rows] == pytest.approx([1, 1, 1], abs=1e-4)
    assert run("ad-merge", *paths, "--npy", tmp_path / "0.npy").fails("shard's dump", status=2)
    assert warm.run(*embed, tmp_path / "0.npy", "--shard", "1/2").fails("holds shard 0/2")


def test_a_missing_or_repeated_shard_is_refused(parts):
    assert run("ad-merge", parts[0], parts[2]).fails("of 3 shards, missing: 1")
    assert run("ad-merge", *parts, parts[1]).fails("both hold shard 1/3")
    assert run("ad-merge", INPUT).fails("not written with --shard")
    assert run("ad-merge", input=b"".join(p.read_bytes() for p in parts)).fails("missing: 1, 2")
    assert run("ad-did", parts[0], "--shard", "0/3").fails("a shard already")


def test_a_shard_that_was_cut_short_is_refused_even_after_another_filter(parts, tmp_path):
    cut = b"".join(parts[1].read_bytes().splitlines(keepends=True)[:-1])
    (tmp_path / "cut").write_bytes(run("ad-did", input=cut).out)
    result = run("ad-merge", parts[0], tmp_path / "cut", parts[2], "-o", tmp_path / "all")
    assert result.fails("shard 1/3 was cut short")
    assert not (tmp_path / "all").exists()


def test_shards_of_different_jobs_are_refused(parts, tmp_path):
    for shard, lines in (("2/3", 99), ("2/4", len(TWEETS))):
        run("ad-clean", "--shard", shard, "-o", tmp_path / "other", input="\n".join(TWEETS[:lines]))
        assert run("ad-merge", *parts[:2], tmp_path / "other").fails("different jobs")


def test_an_input_that_changed_and_kept_its_size_is_noticed(tmp_path):
    def shard(name, lines):
        return run("ad-clean", "--shard", f"{name}/2", "-o", tmp_path / name, input=lines)

    shard("0", "a b\nc d\ne f\n")
    for changed in ("a b\nc d\ne g\n", "c d\na b\ne f\n"):
        shard("1", changed)
        assert run("ad-merge", tmp_path / "0", tmp_path / "1").fails("different jobs")
    shard("1", "a b\r\nc d\r\ne f")
    assert run("ad-merge", tmp_path / "0", tmp_path / "1").texts == ["a b", "c d", "e f"]


def test_each_shard_may_read_its_own_copy_of_a_long_input(tmp_path):
    manifest = jsonl({"audio": "a.wav", "text": text} for text in TWEETS * 90).encode()
    for n, (name, content) in enumerate([("m.jsonl", manifest), ("m.gz", gzip.compress(manifest))]):
        (node := tmp_path / f"node-{n}").mkdir()
        (node / "a.wav").touch()
        (node / name).write_bytes(content)
        run("ad-normalize", "--shard", f"{n}/2", node / name, "-o", tmp_path / str(n))
    assert len(run("ad-merge", tmp_path / "0", tmp_path / "1").records) == 90 * len(TWEETS)


def test_an_empty_shard_must_be_allowed(tmp_path):
    (tmp_path / "two").write_text("\n".join(TWEETS[:2]), encoding="utf-8")
    paths = shards(tmp_path, 3, "ad-clean", tmp_path / "two")
    assert run("ad-merge", *paths).fails("part-2.jsonl: is empty")
    assert [r["id"] for r in run("ad-merge", *paths, "--allow-empty").records] == [1, 2]
    assert run("ad-merge", *paths[1:], "--allow-empty").fails("missing: 1 of 0, 2")


def test_a_line_that_the_merge_skips_is_counted(parts, tmp_path):
    (tmp_path / "torn").write_bytes(parts[0].read_bytes().replace(b"\n", b"\n{\n", 1))
    result = run("ad-merge", tmp_path / "torn", *parts[1:], "--skip-bad")
    assert (len(result.records), "skipped 1 bad" in result.err) == (len(TWEETS), True)


def test_one_shard_keeps_each_bad_line(tmp_path):
    (tmp_path / "in.jsonl").write_text(jsonl([{"text": "a"}] * 4) + "{\n" + jsonl([{"text": "b"}]))
    paths = shards(tmp_path, 2, "ad-clean", tmp_path / "in.jsonl", "--rejects", tmp_path / "{n}")
    assert [(tmp_path / name).read_text() for name in "01"] == ["", "{\n"]
    assert run("ad-merge", *paths).texts == list("aaaab")


@pytest.mark.parametrize("shard", ["4/4", "1", "-1/4", "0/0", "0/1001"])
def test_a_wrong_shard_is_a_usage_error(shard):
    assert run("ad-clean", "--shard", shard).fails("I/N", status=2)


def test_split_keeps_one_part():
    records = [{"text": "a", "split": name} for name in ("train", "validation", "dev")]
    assert [r["id"] for r in run("ad-clean", "--split", "dev", input=records).records] == [2, 3]
    assert run("ad-clean", "--split", "test", input=records).fails("no record's `split`")


def test_a_relative_audio_path_survives_a_pipe(tmp_path):
    (tmp_path / "a.wav").touch()
    (tmp_path / "m.tsv").write_text("audio\ttext\na.wav\tx\nb.wav\ty\n")
    found = [record["audio"] for record in run("ad-normalize", tmp_path / "m.tsv").records]
    assert found == [str(tmp_path / "a.wav"), "b.wav"]


def test_a_dump_too_large_for_the_disk_is_refused_before_the_work(tiny_bert, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(2e9))
    Destination(tmp_path / "a.npy", 50_000).require_room(40_000)
    with pytest.raises(DataError, match=r"50,001 rows need 2\.00 GB"):
        Destination(tmp_path / "a.npy", 50_001).require_room(40_000)
    from arabic_dialects.tools.embed import main

    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(1000))
    arguments = [INPUT, "-m", tiny_bert, "--npy", tmp_path / "a.npy", "-o", tmp_path / "a"]
    context = main.make_context("ad-embed", list(map(str, arguments)))
    with context, pytest.raises(DataError, match=f"{len(TWEETS)} rows need"):
        main.callback(**context.params)
    assert not list(tmp_path.iterdir())


def test_a_redirected_file_is_counted_and_then_read(tiny_bert, tmp_path):
    result = warm.run(
        "ad-embed", "-m", tiny_bert, "--npy", tmp_path / "a.npy", input=INPUT.read_bytes()
    )
    assert (
        len(result.records) == json.loads((tmp_path / "a.npy.json").read_text())["shape"][0] == 320
    )
