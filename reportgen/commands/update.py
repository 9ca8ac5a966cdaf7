"""The part of `run` that needs the heavy libraries."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.analysis.report import Report
from reportgen.commands.fetch import fetch_source
from reportgen.commands.options import Options
from reportgen.commands.run import MOST_LISTED, Outcome
from reportgen.commands.stamp import Stamp
from reportgen.errors import UserError
from reportgen.evaluation.contents import Contents, failures, read_paths
from reportgen.listener import Listener
from reportgen.project import Project
from reportgen.results.current import require_current
from reportgen.results.store import MANIFEST, Results
from reportgen.spec.code import imported_afresh, modules_beside
from reportgen.spec.definition import own_modules
from reportgen.spec.experiment import Experiment
from reportgen.spec.load import load

if TYPE_CHECKING:
    from reportgen.evaluation.evaluate import Executor


@contextmanager
def opened(file: Path) -> Iterator[Experiment]:
    """The experiment, with the modules beside it importable. A mistake has estimators checked too."""

    def estimator_mistakes(experiment: Experiment) -> Iterator[UserError]:
        from reportgen.evaluation import validation

        return validation.estimator_mistakes(experiment)

    with modules_beside(file.parent):
        experiment = load(file, estimator_mistakes)
        with imported_afresh(own_modules(experiment)):
            yield experiment


def _overall(report: Report) -> list[dict[str, Any]]:
    if report.standings.groupby(["data", "task"]).ngroups <= MOST_LISTED or not (ranking := report.headline):
        return []
    shared = {"title": ranking.title, "metric": ranking.metric}
    return [shared | {"model": s.label, "mean": s.mean, "reason": s.reason} for s in ranking.standings]


@dataclass(frozen=True)
class Update:
    project: Project
    options: Options
    listener: Listener

    def run(self, file: Path, stamp: Stamp) -> Outcome:
        folder = self.project.results(file.stem)
        with opened(file) as experiment:
            stamp.watch(read_paths(experiment))
            results = Results(folder) if (folder / MANIFEST).exists() and not self.options.force else None
            contents, fitted = Contents.of(experiment, results), 0
            if results is None or not contents.are_stored():
                fits = self.project.cache / "fits" / experiment.name
                contents, results, fitted = self.evaluate(contents, fits, folder)
            require_current(experiment, results)
        report = Report(experiment, results)
        return Outcome(
            name=experiment.name,
            fitted=fitted,
            failed=int(failures(experiment, results)["failed"].sum()),
            unchecked=contents.absent,
            standings=report.standings.to_dict("records"),
            overall=_overall(report),
            notes=[asdict(note) for note in report.notes],
        )

    def evaluate(self, contents: Contents, fits: Path, folder: Path) -> tuple[Contents, Results, int]:
        """With the cache of fits in `fits`, and the results going to `folder`. Absent data is downloaded."""
        from reportgen.evaluation.head_start import with_first_source
        from reportgen.evaluation.pool import worker_count

        experiment, documents = contents.experiment, self.project.cache / "documents"
        workers = worker_count(self.options.jobs)
        contents = with_first_source(contents, documents) if workers > 1 else contents
        from reportgen.evaluation.evaluate import Evaluation
        from reportgen.evaluation.plan import AbsentDataError
        from reportgen.results.cache import DamagedCacheError

        evaluation = Evaluation(
            self._executor(experiment, workers), self.listener, documents, fits, self.options.force
        )
        while True:
            state = np.random.get_state()  # Fits seed the global generator, which is the caller's.
            try:
                return contents, *evaluation.run(contents, folder)
            except DamagedCacheError:
                self.listener.say("The cache was damaged, and is being made again.")
            except AbsentDataError as error:
                fetch_source(experiment, error.source, self.listener)
                contents = Contents.of(experiment, contents.stored)
                if error.source in contents.absent:
                    raise experiment.document.error([error]) from None
            finally:
                np.random.set_state(state)

    def _executor(self, experiment: Experiment, workers: int) -> "Executor":
        if self.options.scheduler:
            from reportgen.evaluation.cluster import Cluster
            from reportgen.evaluation.versions import current_versions

            return Cluster(self.options.scheduler, own_modules(experiment), current_versions(experiment))
        from reportgen.evaluation.execute import Local

        return Local(workers)
