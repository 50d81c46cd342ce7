"""Time our commands beside their peers, as whole processes on the same cores and input."""

import os
import select
import shlex
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

PEERS = Path(__file__).parent / "peers"
_ENV = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    """The peak of the whole process tree, with pages that processes share counted once."""


def peer(script, *args):
    """The shell command that runs one of `peers/`."""
    return shlex.join([sys.executable, str(PEERS / script), *map(str, args)])


def shell(command):
    subprocess.run(command, shell=True, check=True, stdout=subprocess.DEVNULL, env=_ENV)


def measure(command, repeats=1):
    """The best of `repeats` runs of a shell command, whose output is thrown away."""
    return min((_once(command) for _ in range(repeats)), key=lambda timing: timing.seconds)


def _once(command):
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, shell=True, stdout=subprocess.DEVNULL, env=_ENV)
    watch = os.pidfd_open(process.pid)
    while not _ends_within(watch, 0.03 + (time.perf_counter() - start) / 20):
        with suppress(psutil.Error):
            tree = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in tree))
    seconds = time.perf_counter() - start
    os.close(watch)
    if process.wait():
        raise SystemExit(f"failed: {command}")
    return Timing(seconds, peak / 1e6)


def _ends_within(descriptor, seconds):
    return bool(select.select([descriptor], [], [], seconds)[0])


def row(job, peer_name, ours, theirs, **more):
    """A line of the results table, from two timings."""
    return {
        "job": job,
        "peer": peer_name,
        "ours_s": ours.seconds,
        "peer_s": theirs.seconds,
        "ratio": theirs.seconds / ours.seconds,
        "ours_mb": round(ours.megabytes) or None,
        "peer_mb": round(theirs.megabytes) or None,
        **more,
    }
