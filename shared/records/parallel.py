"""Work through blocks on several cores, in order and in bounded memory."""

import os
import queue
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, cycle, islice
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from ..errors import DataError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Task = TypeVar("Task")
Result = TypeVar("Result")
Claim = Callable[[int], int]
"""Called once in each task with its count of records; gives the count of all earlier tasks."""

_MOST_WORKERS = 3  # More would add memory faster than speed: one process feeds them all.
_SERIAL_TASKS = 6  # Input this short is done before workers would pay off.


def allowed_cores() -> int:
    """The cores that this process may use, as taskset, Slurm or OMP_NUM_THREADS limit them."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores or 1, int(limit))) if limit.isdecimal() else cores or 1


def one_ahead(items: Iterator[Result]) -> Iterator[Result]:
    """The same items, none of them None, each made in a thread while the last is in use."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item


def ordered_map(
    work: Callable[[Task, Claim], Result], tasks: Iterable[Task], parallel: bool
) -> Iterator[Result]:
    """Like `map`, in forked workers once the input proves long. Tasks and results are pickled."""
    total = 0

    def claim(count: int) -> int:
        nonlocal total
        total += count
        return total - count

    tasks = iter(tasks)
    workers = min(allowed_cores(), _MOST_WORKERS) if parallel else 1
    for task in islice(tasks, _SERIAL_TASKS if workers > 1 else None):
        yield work(task, claim)
    if more := list(islice(tasks, 1)):
        yield from _in_workers(work, chain(more, tasks), workers, total)


def _in_workers(
    work: Callable[[Task, Claim], Result], tasks: Iterable[Task], workers: int, total: int
) -> Iterator[Result]:
    from multiprocessing import Pipe

    links, far_ends = zip(*(Pipe() for _ in range(workers)), strict=True)
    # Workers take tasks in turn and pass the running total round a ring.
    ring = [Pipe(duplex=False) for _ in range(workers)]
    ring[0][1].send(total)
    everything = {*links, *far_ends, *chain(*ring)}
    children = []
    for i, far_end in enumerate(far_ends):
        own = (far_end, ring[i][0], ring[(i + 1) % workers][1])
        children.append(os.fork() or _serve(work, own, everything))
    for end in everything - {*links}:
        end.close()
    # A thread deals out the tasks, so that results go on even while the input is silent.
    order: queue.SimpleQueue[Connection | Exception | None] = queue.SimpleQueue()
    threading.Thread(target=_deal, args=(tasks, links, order.put), daemon=True).start()
    try:
        while (link := order.get()) is not None:
            result = link if isinstance(link, Exception) else _receive(link)
            if isinstance(result, Exception):
                raise result
            yield result
    finally:
        for child in children:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _receive(link: "Connection") -> Any:
    try:
        return link.recv()
    except (EOFError, OSError) as error:
        raise DataError("a worker process was killed, perhaps for lack of memory") from error


def _deal(tasks: Iterable[Any], links: "Iterable[Connection]", put: Callable[[Any], None]) -> None:
    try:
        for task, link in zip(tasks, cycle(links)):
            put(link)
            link.send(task)
        put(None)
    except Exception as error:
        put(error)


def _serve(
    work: Callable[[Any, Claim], Any], own: "tuple[Connection, ...]", everything: "set[Connection]"
) -> NoReturn:
    link, previous, following = own

    def claim(count: int) -> int:
        before: int = previous.recv()
        following.send(before + count)
        return before

    try:
        # With these closed, a worker ends when its parent does, and holds no pipeline open.
        for end in everything - {*own}:
            end.close()
        os.closerange(0, 2)
        while True:
            task = link.recv()
            try:
                result = work(task, claim)
            except Exception as error:
                result = error
            link.send(result)
    finally:
        os._exit(0)
