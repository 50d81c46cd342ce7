"""Run a command in a process forked from one that has already imported torch and transformers."""

import gc
import multiprocessing
import os
import resource
import sys
import tempfile
from pathlib import Path

from arabic_dialects.shared.cli.command import LIBRARY_DEFAULTS
from tests.conftest import ROOT, Result, as_bytes

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.preload"])


def start(name, args, folder, streams, most_bytes=None, env=()):
    """`streams` has paths for standard input, output and error; None is a closed pipe."""
    os.environ.update(LIBRARY_DEFAULTS)  # The libraries read these as they are imported.
    os.environ["PYTHONPATH"] = str(ROOT)  # For the preload, from whichever folder.
    given = (name, args, folder, streams, most_bytes, os.environ | dict(env))
    process = _CONTEXT.Process(target=_run, args=given)
    process.start()
    return process


def run(name, *args, input=b"", cwd=None):
    """As `conftest.run`, seconds sooner."""
    return together([{}], name, *args, input=input, cwd=cwd)[0]


def together(environments, name, *args, input=b"", cwd=None):
    """The results of one command, run at the same time in each of these environments."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").write_bytes(as_bytes(input))
        started = []
        for n, env in enumerate(environments):
            streams = [Path(folder, file) for file in ("in", f"out{n}", f"err{n}")]
            started.append((start(name, args, cwd or Path.cwd(), streams, env=env), *streams[1:]))
        for process, _, _ in started:
            process.join(300)
        return [Result(p.exitcode, out.read_bytes(), err.read_text()) for p, out, err in started]


def _run(name, args, folder, streams, most_bytes, env):
    from tests.manpages import programs

    os.chdir(folder)
    os.environ.update(env)
    for number, path in enumerate(streams):
        if path is None:
            reader, opened = os.pipe()
            os.close(reader)
        else:
            opened = os.open(path, os.O_WRONLY | os.O_CREAT if number else os.O_RDONLY)
        os.dup2(opened, number)
    if most_bytes is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    sys.argv = [*name.split(), *map(str, args)]
    try:
        programs()[sys.argv[0]](prog_name=sys.argv[0])
    except SystemExit as ending:
        status = ending.code
    gc.collect()  # As the end of an interpreter does.
    sys.exit(status)
