"""Running units on this machine's cores."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import chain, islice

from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor, process_executor
from threadpoolctl import threadpool_limits

from reportgen.errors import RunError
from reportgen.evaluation.work import Done, Unit, Workload
from reportgen.results.records import Fit

# A forked worker starts at once, with the libraries and the data in place. Only Linux forks safely.
FORKS = sys.platform == "linux"

_workloads: Mapping[str, Workload] = {}


@dataclass(frozen=True)
class Local:
    """Every fit gets one BLAS thread, since sums depend on how they are shared out."""

    jobs: int | None = None

    @property
    def workers(self) -> int:
        return self.jobs or int(cpu_count())

    def run(self, workloads: Mapping[str, Workload], units: Iterable[Unit]) -> Done:
        with threadpool_limits(1):
            if self.workers == 1:
                yield from ((unit, workloads[unit.data].run(unit)) for unit in units)
            else:
                yield from self._run_in_pool(workloads, iter(units))

    def _run_in_pool(self, workloads: Mapping[str, Workload], units: Iterable[Unit]) -> Done:
        first = list(islice(units, self.workers))
        context = multiprocessing.get_context("fork") if FORKS else None
        workers, start = min(self.workers, len(first)) or 1, (workloads, os.getpid())
        pool = ProcessPoolExecutor(workers, context=context, initializer=_start_worker, initargs=start)
        latest: deque[Future[list[Fit]]] = deque(maxlen=1)

        def submit(unit: Unit) -> Future[list[Fit]]:
            latest.append(pool.submit(_run, unit))
            return latest[0]

        try:
            yield from as_finished(submit, chain(first, units), lambda: 2 * workers)
        except BrokenProcessPool as error:
            raise RunError(
                "A worker died: it ran out of memory, or an estimator crashed. The finished fits are kept. "
                "Run again to go on, with fewer --jobs if memory is short."
            ) from error
        finally:
            # loky prints a traceback if it is ended while a unit waits to enter its queue of two per worker.
            while latest and not (latest[0].running() or latest[0].done()):
                time.sleep(0.001)
            pool.shutdown(kill_workers=True)


def as_finished(
    submit: Callable[[Unit], Future[list[Fit]]], units: Iterable[Unit], most: Callable[[], int]
) -> Done:
    """Keep at `most` so many units under way, so that memory does not grow with their number."""
    waiting, running = iter(units), dict[Future[list[Fit]], Unit]()
    while True:
        room = max(most() - len(running), 0)
        running |= {submit(unit): unit for unit in islice(waiting, room)}
        if not running:
            return
        finished = wait(running, timeout=1, return_when=FIRST_COMPLETED).done
        yield from ((running.pop(future), future.result()) for future in finished)


def _start_worker(workloads: Mapping[str, Workload], parent: int) -> None:
    global _workloads
    _workloads = workloads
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


def _run(unit: Unit) -> list[Fit]:
    return _workloads[unit.data].run(unit)
