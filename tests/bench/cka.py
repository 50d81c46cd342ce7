"""ad-cka beside a Gram matrix for each pair, and its time and memory as the rows grow."""

import runpy
import time
from shlex import quote

import numpy as np
from numpy.lib.format import open_memmap

from arabic_dialects.shared.cka.estimate import Method, compare
from arabic_dialects.shared.cka.layers import Layers
from tests.bench import race

LAYERS, WIDTH = 13, 768
PEER = "a Gram matrix for each pair"


def dumps(scratch, rows):
    """Two related dumps. Past 2,000 rows they repeat, which costs the same to compare."""
    random, paths = np.random.default_rng(0), [scratch / "a.npy", scratch / "b.npy"]
    common = random.standard_normal((2000, 1, WIDTH), np.float32)
    for path in paths:
        block = common + random.standard_normal((2000, LAYERS, WIDTH), np.float32)
        array = open_memmap(path, "w+", np.float32, (rows, LAYERS, WIDTH))
        array.reshape(-1, *block.shape)[:] = block
    return paths, " ".join(quote(str(path)) for path in paths)


def timed(function, *args):
    start = time.perf_counter()
    return function(*args), race.Timing(time.perf_counter() - start, 0)


def all_pairs(scratch):
    paths, named = dumps(scratch, 2000)
    ours = race.measure(f"ad-cka --all-pairs {named}", repeats=2)
    theirs = race.measure(race.peer("gram_cka.py", *paths))
    yield race.row("CKA, 13 by 13 layers, 2,000 rows", PEER, ours, theirs)

    arrays = list(map(np.load, paths))
    found, ours = timed(compare, *map(Layers.of, arrays), Method("biased", all_pairs=True))
    expected, theirs = timed(runpy.run_path(race.PEERS / "gram_cka.py")["all_pairs"], *arrays)
    difference = float(abs(found.cka - expected.ravel()).max())
    yield race.row("the same, computing alone", PEER, ours, theirs, difference=difference)


def scaling(scratch, rows):
    ours = race.measure(f"ad-cka {dumps(scratch, rows)[1]}")
    job = f"CKA, 13 layers, {rows:,} rows"
    return {"job": job, "ours_s": ours.seconds, "ours_mb": round(ours.megabytes)}


def races(data, scratch):
    """The largest dumps take 16 GB of scratch space."""
    yield from all_pairs(scratch)
    for rows in (50_000, 200_000):
        yield scaling(scratch, rows)
