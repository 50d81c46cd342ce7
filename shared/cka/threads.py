"""Share the cores between numpy tasks."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from ..records.parallel import allowed_cores

Task = TypeVar("Task")
Result = TypeVar("Result")

_MOST_WORKERS = 8  # Each holds a few hundred megabytes.
_LIBRARIES = ThreadpoolController()


def in_threads(work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """`map`. BLAS's own threads wait on each other at every small product; whole tasks do not."""
    workers = min(allowed_cores(), len(tasks), _MOST_WORKERS)
    pool = ThreadPoolExecutor(workers)
    try:
        with _LIBRARIES.limit(limits=allowed_cores() // workers, user_api="blas"):
            yield from pool.map(work, tasks)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
