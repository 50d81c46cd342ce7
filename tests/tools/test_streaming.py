"""Long inputs go through worker processes; input that trickles is not held back."""

import json
import os
import pty
import select
import subprocess

import pytest

from tests.conftest import BIN, jsonl, run

LONG = [{"text": f"سطر {i} @user " + "طويل " * 40} for i in range(12_000)]


def test_workers_keep_order_numbers_and_line_numbers(tmp_path):
    lines = jsonl(LONG).splitlines(keepends=True)
    lines[7000:7000] = ["\n", "{broken\n"]
    (tmp_path / "in.jsonl").write_text("".join(lines), encoding="utf-8")
    assert run("ad-clean", "in.jsonl", cwd=tmp_path).fails("in.jsonl:7002")
    result = run("ad-clean", "in.jsonl", "--rejects", "bad", cwd=tmp_path)
    assert [(r["id"], r["text"].split()[1]) for r in result.records] == [
        (i + 1, str(i)) for i in range(len(LONG))
    ]
    assert result.err.startswith("ad-clean: skipped 1 bad")
    assert (tmp_path / "bad").read_text() == "{broken\n"
    one_core = os.environ | {"OMP_NUM_THREADS": "1"}
    assert run("ad-clean", "in.jsonl", "--skip-bad", cwd=tmp_path, env=one_core).out == result.out


@pytest.mark.parametrize(
    ("before", "line"),
    [("", "هلا\n"), ("id,text\n", "1,هلا\n"), (jsonl(LONG), '{"text":"هلا"}\n')],
    ids=["text", "csv", "after a flood"],
)
def test_a_record_is_passed_on_while_the_input_stays_open(before, line, tmp_path):
    (tmp_path / "start").write_text(before + line, encoding="utf-8")
    command = f"cat start - | {BIN}/ad-clean"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, shell=True, cwd=tmp_path, **pipes) as process:
        seen = b""
        while not seen.endswith('"هلا"}\n'.encode()):
            assert select.select([process.stdout], [], [], 60)[0]
            seen = seen[-100:] + process.stdout.read(1 << 20)
    assert json.loads(seen.splitlines()[-1])["text"] == "هلا"


@pytest.mark.parametrize(("options", "shown"), [([], True), (["-q"], False)])
def test_progress_shows_on_a_terminal_alone(options, shown):
    ours, theirs = pty.openpty()
    command = [BIN / "ad-clean", *options]
    env = os.environ | {"TQDM_NCOLS": "80", "TQDM_NROWS": "24"}
    subprocess.run(
        command, input=b"a\n", stdout=subprocess.DEVNULL, stderr=theirs, env=env, check=True
    )
    assert bool(select.select([ours], [], [], 0.2)[0]) == shown


def test_plain_text_output_stays_line_for_line():
    assert (
        run("ad-clean", "--to", "text", input="هلا\n\n😂\nغلا\n").out.decode() == "هلا\n\n\nغلا\n"
    )


def test_the_output_name_chooses_format_and_compression(tmp_path):
    assert run("ad-clean", "-o", tmp_path / "out.csv.gz", input="=هلا\n").status == 0
    assert (tmp_path / "out.csv.gz").read_bytes()[:2] == b"\x1f\x8b"
    assert run("ad-clean", tmp_path / "out.csv.gz").records == [{"id": "1", "text": "=هلا"}]
