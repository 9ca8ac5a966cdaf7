"""Running batches on this machine's cores."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from joblib.externals.loky import BrokenProcessPool
from threadpoolctl import threadpool_limits

from reportgen.errors import RunError
from reportgen.plan.batches import Batch, Done, Workload
from reportgen.results.records import Fit
from reportgen.workers.pool import as_finished, pool


@dataclass(frozen=True)
class Local:
    """Every fit gets one BLAS thread, since sums depend on how they are shared out."""

    workers: int

    def run(self, workloads: Mapping[str, Workload], batches: Iterator[Batch]) -> Done:
        work, first = partial(_run_batch, workloads), list(islice(batches, self.workers))
        if self.workers == 1:
            with threadpool_limits(1):
                yield from ((batch, work(batch)) for batch in chain(first, batches))
            return
        try:
            with pool(work, len(first)) as submit:
                yield from as_finished(submit, chain(first, batches), lambda: 2 * len(first))
        except BrokenProcessPool as error:
            raise RunError(
                "A worker died: it ran out of memory, or an estimator crashed. The finished fits are kept. "
                "Run again to go on, with fewer --jobs if memory is short."
            ) from error


def _run_batch(workloads: Mapping[str, Workload], batch: Batch) -> list[Fit]:
    return workloads[batch.data].run(batch)
