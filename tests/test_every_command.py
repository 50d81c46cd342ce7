"""What cron and Make need of every command. A new command fails here until it has a row in USES."""

import array
import fcntl
import gzip
import os
import signal
import subprocess
import sys
import termios
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from tests import warm
from tests.conftest import BIN, ROOT, jsonl, run
from tests.manpages import commands, pages
from tests.shared.speech.models import save_ctc
from tests.shared.speech.sounds import babble, write
from tests.tiny import TWEETS, save_model

# Each command's options, with which it succeeds on the records below.
USES = {
    "ad-asr": "-m {ctc}",
    "ad-augment insert": "-m {bert} --below 0.6",
    "ad-augment switch": "--lexicon {lexicon} --rate 0.01",
    "ad-cka": "--baseline {bert} -m {bert} --by dialect",
    "ad-clean": "",
    "ad-compare": "",
    "ad-did": "",
    "ad-embed": "-m {bert} --npy dump.npy",
    "ad-geo": "",
    "ad-merge": "",
    "ad-normalize": "",
    "ad-probe": "-m {bert}",
    "ad-score": "--gold label --pred dialect",
    "ad-split": "",
    "ad-tag": "-m {classifier}",
    "ad-train asr": "-m {ctc} --max-steps 1 --add-characters --field hyp --held-out 0.05",
    "ad-train did": "",
    "ad-train mlm": "-m {bert} --max-steps 1 --held-out 0.2 --max-length 32",
    "ad-train speech": "--preset tiny --max-steps 1 --clusters 2",
    "ad-train text": "-m {bert} --max-steps 1",
    "ad-train vocab": "--size 300",
    "ad-vocab": "-m {bert}",
    "ad-wer": "--id-field f1",
}
FILTERS = {"asr", "augment", "clean", "did", "embed", "normalize", "split", "tag"}


@pytest.fixture(scope="module")
def given(tiny_bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("given")
    (folder / "lexicon").write_text("اليوم\taujourd'hui\n", encoding="utf-8")
    write(folder / "a.wav", babble(0.3))
    records = [
        {"id": i // 4, "text": text, "hyp": "نعم", "label": ["EG", "MA"][i % 2]}
        | {"dialect": ["MSA", "EG", "MA", "IQ"][i % 4], "audio": str(folder / "a.wav")}
        | {"model": f"m{i // 4}", "f1": i / 100}
        for i, text in enumerate(TWEETS[:40])
    ]
    classifier = save_model(folder / "classifier", auto="AutoModelForSequenceClassification")
    files = {"bert": tiny_bert, "classifier": classifier, "lexicon": folder / "lexicon"}
    return jsonl(records).encode(), files | {"ctc": save_ctc(tmp_path_factory.mktemp("ctc"))}


@dataclass
class Use:
    name: str
    args: list
    data: bytes
    folder: Path

    @property
    def trains(self):
        return self.name.startswith("ad-train")

    def start(self, *args, stdin="../in", stdout="../out", most_bytes=None):
        """Standard error is a named pipe, which no limit on the size of files can silence."""
        os.mkfifo(errors := self.folder.parent / "err")
        self.errors = os.open(errors, os.O_RDONLY | os.O_NONBLOCK)
        errors = errors.rename(errors.with_name(f"err{self.errors}-{time.monotonic_ns()}"))
        streams = (stdin, stdout, errors)
        return warm.start(self.name, [*self.args, *args], self.folder, streams, most_bytes)

    def end(self, process):
        process.join(300)
        with os.fdopen(self.errors, "rb") as errors:
            return process.exitcode, (errors.read() or b"").decode()

    def run(self, *args, input=None, **options):
        (self.folder.parent / "in").write_bytes(self.data if input is None else input)
        return self.end(self.start(*args, **options))

    def fails(self, *args, saying, statuses=(1,), **options):
        """With one line of error, and no file left behind but one that a rerun resumes from."""
        status, error = self.run(*args, **options)
        assert status in statuses, error
        assert error.startswith(f"{self.name.split()[0]}: ")
        assert error.count("\n") == 1
        assert saying in error
        assert {path.name for path in self.folder.iterdir()} <= {"result.partial"}


@cache
def sharded(data):
    return run("ad-normalize", "--shard", "0/1", input=data).out


@pytest.fixture(params=commands())
def use(request, given, tmp_path):
    (tmp_path / "work").mkdir()
    args = USES[request.param].format(**given[1]).split()
    data = sharded(given[0]) if request.param == "ad-merge" else given[0]
    return Use(request.param, args, data, tmp_path / "work")


def test_under_cron_it_works_and_says_nothing(use):
    bare = {"LC_ALL": "C", "AD_CACHE": os.environ["AD_CACHE"]}
    first, *rest = use.name.split()
    output = ["-o", "result"] if use.trains else []
    result = run(first, *rest, *use.args, *output, input=use.data, env=bare, cwd=use.folder)
    assert result.status == 0, result.err
    assert result.err.count("\n") <= ("left out" in result.err or "warming up" in result.err)
    assert (use.folder / "result").exists() if use.trains else result.records
    assert b"\\u06" not in result.out


def test_empty_input(use):
    if use.name.split()[0].removeprefix("ad-") in FILTERS:
        assert use.run("-o", "result", input=b"") == (0, "")
        assert (use.folder / "result").read_bytes() == b""
    else:
        use.fails("-o", "result", input=b"", saying="")


def test_a_truncated_gzip(use):
    use.fails("-o", "result", input=gzip.compress(use.data)[:-20], saying="cut short")


@pytest.fixture(scope="module")
def failed_output():
    return run("ad-normalize", input=b'{"text":\n').out


def test_a_failure_one_stage_upstream(use, failed_output):
    data = use.data + failed_output
    use.fails("-o", "result", "--skip-bad", input=data, saying="ad-normalize: stdin:1")


def test_a_full_disk(use):
    use.fails("-o", "result", most_bytes=64, saying="too large")
    if not use.trains and Path("/dev/full").exists():
        status, error = use.run(stdout="/dev/full")
        assert (status, error.count("\n"), "No space left" in error) == (1, 1, True)


def test_a_closed_pipe(use):
    status, error = use.run(*["-o", "result"] * use.trains, stdout=None)
    # A trainer that prints nothing cannot notice, and its model is whole.
    assert (status, error) == (141, "") or (use.trains and (use.folder / "result").exists())


def test_an_unwritable_output(use):
    use.fails("-o", "../in/result", saying="../in/result")


def test_an_output_that_is_the_input(use):
    use.fails("../in", "-o", "../in", saying="also an input", statuses=(2,))
    assert (use.folder.parent / "in").read_bytes() == use.data


@pytest.mark.parametrize(
    "how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT], ids=lambda s: s.name
)
def test_being_killed_mid_run(use, how):
    os.mkfifo(pipe := use.folder.parent / "pipe")
    process = use.start("-o", "result", stdin=pipe)
    with pipe.open("wb", buffering=0) as feed:
        feed.write(use.data)
        unread = array.array("i", [1])
        while unread[0] and process.is_alive():
            time.sleep(0.01)
            fcntl.ioctl(feed, termios.FIONREAD, unread)
        if how == signal.SIGKILL:
            time.sleep(0.4)  # Time to write what it can.
        os.kill(process.pid, how)
        status, error = use.end(process)
    assert status == (-how if how == signal.SIGKILL else 128 + how)
    assert error.count("\n") == (how == signal.SIGTERM)
    left = [path.name for path in use.folder.iterdir() if path.suffix != ".partial"]
    assert not [name for name in left if how != signal.SIGKILL or not name.startswith(".")]


def test_help_needs_no_heavy_import():
    code = "import sys, tests.manpages as m; m.pages(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert "arabic_dialects.tools.probe" in loaded
    assert not {"numpy", "torch", "transformers", "sklearn", "matplotlib"} & {*loaded}


def test_the_manual_pages_are_current():
    assert {path.name: path.read_text() for path in (ROOT / "man").iterdir()} == pages(), "make man"


def test_a_wrong_option_fails_the_whole_pipeline():
    line = f"{BIN}/ad-clean --hashtags no < /dev/null | {BIN}/ad-did"
    done = subprocess.run(line, shell=True, capture_output=True, text=True)
    assert done.returncode == 1
    assert "ad-did: an earlier command failed: ad-clean: Invalid value" in done.stderr
