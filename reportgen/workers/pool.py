"""Worker processes on this machine, which end with their parent."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor, process_executor
from threadpoolctl import threadpool_limits

T = TypeVar("T")
R = TypeVar("R")

# A forked worker starts at once, with the libraries and the data in place. Only Linux forks safely.
FORKS = sys.platform == "linux"

_work: Callable[[Any], Any]


def worker_count(jobs: int | None) -> int:
    """As in scikit-learn, -1 stands for all cores."""
    return jobs if jobs and jobs > 0 else int(cpu_count())


@contextmanager
def pool(work: Callable[[T], R], workers: int) -> Iterator[Callable[[T], Future[R]]]:
    """Yield the function that submits an item. Each worker gets `work` once."""
    context = multiprocessing.get_context("fork") if FORKS else None
    executor = ProcessPoolExecutor(workers, context=context, initializer=_start, initargs=(work, os.getpid()))
    latest: deque[Future[R]] = deque(maxlen=1)

    def submit(item: T) -> Future[R]:
        latest.append(executor.submit(_run, item))
        return latest[0]

    try:
        with threadpool_limits(1):
            yield submit
    finally:
        # loky prints a traceback if it is ended while an item waits to enter its queue of two per worker.
        while latest and not (latest[0].running() or latest[0].done()):
            time.sleep(0.001)
        executor.shutdown(kill_workers=True)


def as_finished(
    submit: Callable[[T], Future[R]], items: Iterable[T], most: Callable[[], int]
) -> Iterator[tuple[T, R]]:
    """Keep at `most` so many items under way, so that memory does not grow with their number."""
    waiting, running = iter(items), dict[Future[R], T]()
    while True:
        room = max(most() - len(running), 0)
        running |= {submit(item): item for item in islice(waiting, room)}
        if not running:
            return
        finished = wait(running, timeout=1, return_when=FIRST_COMPLETED).done
        yield from ((running.pop(future), future.result()) for future in finished)


def _start(work: Callable[[Any], Any], parent: int) -> None:
    global _work
    _work = work
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize  # loky would take a worker's memo for a leak.
    gc.freeze()  # A collection would make a forked worker copy all that it shares with its parent.
    if not FORKS:  # A forked one inherits the limit, and setting it again would start BLAS's threads.
        threadpool_limits(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends the workers.
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()


def _end_with(parent: int) -> None:
    """A worker left behind by `kill -9` would hold the project's lock."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _run(item: Any) -> Any:
    return _work(item)
