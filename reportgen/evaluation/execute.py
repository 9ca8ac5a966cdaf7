"""Running units on this machine's cores."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from joblib.externals.loky import BrokenProcessPool
from threadpoolctl import threadpool_limits

from reportgen.errors import RunError
from reportgen.evaluation.pool import as_finished, pool
from reportgen.evaluation.work import Done, Unit, Workload
from reportgen.results.records import Fit


@dataclass(frozen=True)
class Local:
    """Every fit gets one BLAS thread, since sums depend on how they are shared out."""

    workers: int

    def run(self, workloads: Mapping[str, Workload], units: Iterable[Unit]) -> Done:
        with threadpool_limits(1):
            if self.workers == 1:
                yield from ((unit, _run(workloads, unit)) for unit in units)
            else:
                yield from self._run_in_pool(workloads, iter(units))

    def _run_in_pool(self, workloads: Mapping[str, Workload], units: Iterable[Unit]) -> Done:
        first = list(islice(units, self.workers))
        try:
            with pool(partial(_run, workloads), len(first) or 1) as submit:
                yield from as_finished(submit, chain(first, units), lambda: 2 * len(first))
        except BrokenProcessPool as error:
            raise RunError(
                "A worker died: it ran out of memory, or an estimator crashed. The finished fits are kept. "
                "Run again to go on, with fewer --jobs if memory is short."
            ) from error


def _run(workloads: Mapping[str, Workload], unit: Unit) -> list[Fit]:
    return workloads[unit.data].run(unit)
