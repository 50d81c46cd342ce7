"""Run a command in a process forked from one that has already imported torch and transformers."""

import gc
import multiprocessing
import os
import resource
import sys

from arabic_dialects.shared.cli.command import LIBRARY_DEFAULTS

_LIBRARIES = ["sklearn.svm", "transformers.trainer", "transformers.models.bert.modeling_bert"]
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload([*_LIBRARIES, "tests.manpages"])


def start(name, args, folder, streams, most_bytes=None):
    """`streams` has paths for standard input, output and error; None is a closed pipe."""
    os.environ.update(LIBRARY_DEFAULTS)  # The libraries read these as they are imported.
    process = _CONTEXT.Process(target=_run, args=(name, args, folder, streams, most_bytes))
    process.start()
    return process


def _run(name, args, folder, streams, most_bytes):
    from tests.manpages import programs

    os.chdir(folder)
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
