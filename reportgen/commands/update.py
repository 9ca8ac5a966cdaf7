"""The part of `run` that needs pandas. scikit-learn is imported only if there is something to plan."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.analysis.checks.leaks import caveats
from reportgen.analysis.prose.findings import kept_groups
from reportgen.analysis.report import Report
from reportgen.analysis.scores.metrics import METRICS
from reportgen.commands.context import Context, Outcome
from reportgen.commands.fetch import fetch_source
from reportgen.commands.stamp import Stamp
from reportgen.data.files.locate import paths
from reportgen.errors import UserError
from reportgen.plan.stale import Checksums, failures, is_complete, read_paths
from reportgen.results.cache import DamagedCacheError
from reportgen.results.read import MANIFEST, Results
from reportgen.results.write import remove_superseded
from reportgen.spec.code import imported_afresh, modules_beside
from reportgen.spec.digests import own_modules
from reportgen.spec.experiment import Experiment
from reportgen.spec.load import load

if TYPE_CHECKING:
    from reportgen.data.dataset import Dataset

LARGEST_HANDED_OVER = 2**27  # bytes of a file; its data set exists twice on its way from another process
MOST_LISTED = 3  # tasks whose own rankings the terminal shows


@contextmanager
def opened(file: Path) -> Iterator[Experiment]:
    """The experiment, with the modules beside it importable. A mistake has estimators checked too."""

    def estimator_mistakes(experiment: Experiment) -> Iterator[UserError]:
        from reportgen.fitting import validation

        return validation.estimator_mistakes(experiment)

    with modules_beside(file.parent):
        experiment = load(file, estimator_mistakes)
        with imported_afresh(own_modules(experiment)):
            yield experiment


def update(context: Context, file: Path, stamp: Stamp) -> Outcome:
    folder, fitted = context.project.results(file.stem), 0
    with opened(file) as experiment:
        stamp.watch(read_paths(experiment))
        results = Results(folder) if (folder / MANIFEST).exists() and not context.force else None
        checksums = Checksums.of(experiment)
        if results is None or not is_complete(checksums, results):
            fits = context.project.cache / "fits" / experiment.name
            checksums, results, fitted = evaluated(context, checksums, results, fits, folder)
        else:
            remove_superseded(folder, results.manifest.files)  # A run may have been killed just before that.
    report = Report(experiment, results)
    return Outcome(
        name=experiment.name,
        fitted=fitted,
        failed=int(failures(report.experiment, results)["failed"].sum()),
        unchecked=checksums.absent,
        standings=report.standings.to_dict("records"),
        overall=_overall(report),
        decimals=METRICS[report.metric].decimals(report.standings["mean"]),
        remarks=[*kept_groups(report, results.data), *([report.finding.sentence] if caveats(report) else [])],
        notes=[asdict(note) for note in report.notes],
    )


def _overall(report: Report) -> list[dict[str, Any]]:
    if report.standings.groupby(["data", "task"]).ngroups <= MOST_LISTED or not (ranking := report.headline):
        return []
    shared = {"title": ranking.title, "metric": ranking.metric}
    return [shared | {"model": s.label, "mean": s.mean, "reason": s.reason} for s in ranking.standings]


def evaluated(
    context: Context, checksums: Checksums, stored: Results | None, fits: Path, folder: Path
) -> tuple[Checksums, Results, int]:
    """With the cache of fits in `fits`, and the results going to `folder`. Absent data is downloaded."""
    loaded = _first_source(context, checksums)

    from reportgen.commands.evaluate import evaluate
    from reportgen.plan.plan import AbsentDataError, Plan

    experiment = checksums.experiment
    while True:
        state = np.random.get_state()  # Fits seed the global generator, which is the caller's.
        try:
            plan = Plan(checksums, stored, context.project.documents, loaded)
            return checksums, *evaluate(context, plan, fits, folder)
        except DamagedCacheError:
            context.listener.say("The cache was damaged, and is being made again.")
        except AbsentDataError as error:
            fetch_source(experiment, error.source, context.listener)
            checksums = Checksums.of(experiment)
            if error.source in checksums.absent:
                raise experiment.document.error([error]) from None
        finally:
            np.random.set_state(state)


def _first_source(context: Context, checksums: Checksums) -> dict[str, "Dataset"]:
    """One core reads data while the other imports scikit-learn, which takes about as long.

    If that fails, the plan reads the source again, and reports the mistake with the others.
    """
    from reportgen.data import load as data
    from reportgen.data.formats.generated import Variant
    from reportgen.workers.pool import FORKS, pool, worker_count

    experiment = checksums.experiment
    files = [
        (name, source)
        for name, source in experiment.sources.items()
        if source.path and checksums.sources[name]
    ]
    if not FORKS or not files or worker_count(context.jobs) == 1 or "sklearn" in sys.modules:
        return {}
    name, source = files[0]
    if any(path.stat().st_size > LARGEST_HANDED_OVER for path in paths(source, experiment.folder)):
        return {}
    with pool(partial(data.load, experiment, name, cache=context.project.documents), workers=1) as submit:
        dataset = submit(Variant(name))
        importlib.import_module("reportgen.commands.evaluate")
        return {} if dataset.exception() else {name: dataset.result()}
