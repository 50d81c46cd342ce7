import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from arabic_dialects.shared.cli.command import LIBRARY_DEFAULTS

os.environ.setdefault("GOMP_SPINCOUNT", LIBRARY_DEFAULTS["GOMP_SPINCOUNT"])
os.environ.setdefault("MKL_NUM_THREADS", "1")  # For torch, whose models here are tiny.
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell ignores it after `&`.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["AD_CACHE"] = str(tmp_path_factory.mktemp("cache"))


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def cases(name):
    lines = (ROOT / "tests" / "cases" / name).read_bytes().splitlines()
    return [pytest.param(case, id=case["why"]) for case in map(json.loads, lines)]


@dataclass
class Result:
    status: int
    out: bytes
    err: str

    @property
    def records(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def texts(self):
        return [record["text"] for record in self.records]

    def fails(self, *words, status=1):
        """The command ended with one line of error that holds all these words."""
        assert self.status == status, self.err
        assert self.err.count("\n") == 1, self.err
        for word in words:
            assert word in self.err
        return True


def as_bytes(input):
    """From bytes, text or a list of records."""
    data = jsonl(input) if isinstance(input, list) else input
    return data.encode() if isinstance(data, str) else data


def run(command, *args, input=b"", **options):
    """Run an installed command."""
    data = as_bytes(input)
    words = [str(BIN / command), *map(str, args)]
    done = subprocess.run(words, input=data, capture_output=True, timeout=600, **options)
    return Result(done.returncode, done.stdout, done.stderr.decode())


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    from tests.tiny import save_model

    return save_model(tmp_path_factory.mktemp("tiny-bert"))
