"""The recipes in examples/cluster, on the real schedulers."""

import fcntl
import json
import os
import shutil
import subprocess

import numpy as np
import pytest

from arabic_dialects.shared.encoders.references import gather
from tests.conftest import BIN, ROOT, run
from tests.examples import slurm
from tests.tiny import TWEETS

RECIPES, INPUT = ROOT / "examples" / "cluster", ROOT / "examples" / "tweets"
# It notes each start, and dies in shard 2, as for lack of memory, while a file says so.
DYING = """#!/bin/bash
echo "$2 $CUDA_VISIBLE_DEVICES" >> {home}/started
[[ $2 == 2/4 && -e {home}/die ]] || exec {bin}/ad-clean "$@"
{bin}/ad-clean "$@" | sed -n 1,20p
kill -9 $$
"""


@pytest.fixture(scope="module")
def serial(tiny_bert, tmp_path_factory):
    dump = tmp_path_factory.mktemp("serial") / "all.npy"
    named = run("ad-did", input=run("ad-clean", INPUT).out).out
    return run("ad-embed", "-m", tiny_bert, "--npy", dump, input=named).records


@pytest.fixture
def env(tiny_bert, tmp_path):
    (tmp_path / "die").touch()
    (tmp_path / "ad-clean").write_text(DYING.format(home=tmp_path, bin=BIN))
    (tmp_path / "ad-clean").chmod(0o755)
    path = os.pathsep.join([str(tmp_path), str(BIN), os.environ["PATH"]])
    return os.environ | {"PATH": path, "MODEL": str(tiny_bert), "OMP_NUM_THREADS": "1"}


def fail_then_finish(submit, home, serial):
    """Returns what each start of a shard noted."""
    submit()
    done = sorted(path.name for path in (home / "out").glob("*.jsonl"))
    assert done == [f"part-{n}-of-4.jsonl" for n in (0, 1, 3)]
    (home / "die").unlink()
    submit()
    started = [line.split(" ") for line in (home / "started").read_text().splitlines()]
    assert sorted(shard for shard, _ in started) == ["0/4", "1/4", "2/4", "2/4", "3/4"]
    merged = list(map(json.loads, (home / "out" / "all.jsonl").read_bytes().splitlines()))
    ours, theirs = (gather([r for r in side if r["text"]]) for side in (merged, serial))
    rows = np.arange(theirs.shape[0])
    assert np.allclose(ours.take(rows), theirs.take(rows), atol=1e-5)
    assert [r | {"embedding": 0} for r in merged] == [r | {"embedding": 0} for r in serial]
    assert len((home / "out" / "probes.jsonl").read_bytes().splitlines()) == 3
    return started


@pytest.mark.skipif(slurm.MISSING, reason=f"Slurm is not installed: no {slurm.MISSING}")
def test_slurm_redoes_only_a_killed_shard(env, serial, tmp_path):
    def submit():
        subprocess.run([RECIPES / "slurm.sh", INPUT, tmp_path / "out", "4"], env=env, check=True)
        slurm.wait_until(lambda: not subprocess.check_output(["squeue", "--noheader"], env=env))

    with slurm.cluster() as found_by:
        env |= found_by
        fail_then_finish(submit, tmp_path, serial)


@pytest.mark.skipif(not shutil.which("parallel"), reason="GNU parallel is not installed")
def test_parallel_redoes_only_a_killed_shard(env, serial, tmp_path):
    statuses, command = [], [RECIPES / "parallel.sh", INPUT, tmp_path / "out", "4"]
    env |= {"GPUS": "66,77", "PARALLEL_HOME": str(tmp_path)}  # No such GPUs, so it runs anywhere.
    started = fail_then_finish(
        lambda: statuses.append(subprocess.call(command, env=env)), tmp_path, serial
    )
    assert statuses == [1, 0]
    assert {gpu for _, gpu in started} == {"66", "77"}


def test_torchrun_trains_one_model(env, tiny_bert, tmp_path):
    command = [RECIPES / "torchrun.sh", "mlm", INPUT, "-m", tiny_bert, "--max-steps", "2"]
    out = subprocess.check_output([*command, "-o", tmp_path / "m"], env=env | {"PROCESSES": "2"})
    assert json.loads(out)["step"] == 2
    assert json.loads((tmp_path / "m" / "ad-model.json").read_bytes())["training"]["processes"] == 2


@pytest.mark.skipif(not shutil.which("flock"), reason="flock is not installed")
def test_cron_takes_each_settled_file_once(tmp_path):
    inbox, outbox = tmp_path / "in", tmp_path / "out"
    inbox.mkdir()

    def arrive(name, text, settled=True):
        (inbox / name).write_text(text, encoding="utf-8")
        if settled:
            os.utime(inbox / name, (1e9, 1e9))

    def tick():
        bare = {"PATH": f"{BIN}:/usr/bin:/bin"}
        done = subprocess.run([RECIPES / "cron.sh", inbox, outbox], env=bare, capture_output=True)
        results = {path.name: path.stat().st_mtime_ns for path in outbox.glob("*.jsonl")}
        return done.returncode, done.stdout + done.stderr, results

    arrive("a b.txt", TWEETS[0])
    arrive("arriving.txt", TWEETS[1], settled=False)
    status, said, first = tick()
    assert (status, said, list(first)) == (0, b"", ["a b.txt.jsonl"])
    arrive("bad.jsonl", '{"text":')
    arrive("c.txt", TWEETS[2])
    with (outbox / ".lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert tick() == (0, b"", first)
    status, said, second = tick()
    assert (status, b"bad.jsonl:1" in said) == (1, True)
    assert second == first | {"c.txt.jsonl": second["c.txt.jsonl"]}
