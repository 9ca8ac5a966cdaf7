"""What the pages need from the data, since rendering has none."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from numpy.random import RandomState

from reportgen.errors import DataError
from reportgen.fitting.features import Pipelines
from reportgen.fitting.fit import features
from reportgen.fitting.fold import Fold, StepError, watching
from reportgen.fitting.pipeline import Inputs
from reportgen.plan.evidence import evidence, slice_evidence
from reportgen.plan.plan import Plan, PlannedData
from reportgen.results.records import Task
from reportgen.spec.digests import Extract, extracts
from reportgen.spec.experiment import Experiment

PROJECTED_ITEMS = 2_000  # A chart can't show more, and the time grows with the cube.
TABLES = ("evidence", "slices", "shown", "projection", "variance")

Tables = Iterator[tuple[str, pd.DataFrame]]


def extract_tables(plan: Plan) -> dict[str, pd.DataFrame]:
    """Stored extracts are taken over, unless their data has changed."""
    known, kept = plan.stored.manifest.extracts if plan.stored else (), []
    pieces: dict[str, list[pd.DataFrame]] = {name: [] for name in TABLES}
    for extract, planned in product(extracts(plan.experiment, plan.inputs), plan.data.values()):
        if planned.data.source != extract.source:
            continue
        if planned.is_stored and extract.key in known:
            kept.append((extract.key, planned.data.name))
        elif not plan.mistakes:
            with plan.noting(extract.source):
                for name, table in _made(plan.experiment, extract, planned):
                    pieces[name].append(table.assign(data=planned.data.name, extract=extract.key))
    for name, frames in pieces.items():
        if plan.stored and len(table := plan.stored.table(name)):
            frames.insert(0, table[pd.MultiIndex.from_frame(table[["extract", "data"]]).isin(kept)])
    filled = {name: list(filter(len, frames)) for name, frames in pieces.items()}
    return {name: pd.concat(frames, ignore_index=True) for name, frames in filled.items() if frames}


def _made(experiment: Experiment, extract: Extract, planned: PlannedData) -> Tables:
    dataset, name = planned.read(), extract.column
    if extract.kind == "evidence":
        yield "evidence", evidence(dataset, planned.tasks, experiment.sources[extract.source], experiment)
    elif extract.kind == "projection":
        yield from _projections(experiment, planned)
    elif name in (verbatim := dataset.verbatim):
        yield extract.kind, pd.DataFrame({"column": name, "item": verbatim.index, "value": verbatim[name]})
        if extract.kind == "slices" and name != dataset.target:
            yield "evidence", slice_evidence(verbatim[name], planned.tasks)


def _projections(experiment: Experiment, planned: PlannedData) -> Tables:
    data, inputs = planned.data, Inputs(planned.read())
    for task, name in product(planned.tasks, experiment.feature_sets(data.source)):
        views = [view for view in experiment.views if view.projects and view.wants("features", name)]
        if any(view.admits(data.place(experiment, task.name), data.name, task.name) for view in views):
            for table, frame in _project(experiment, inputs, task, name):
                yield table, frame.assign(task=task.name, features=name)


def _project(experiment: Experiment, inputs: Inputs, task: Task, name: str) -> Tables:
    """Principal components through the Gram matrix, which serves wide and sparse features alike."""
    from sklearn.decomposition import KernelPCA

    chosen = np.sort(RandomState(experiment.seed).permutation(len(task.items))[:PROJECTED_ITEMS])
    rows = inputs.dataset.rows(task.items[chosen])
    fold = Fold(inputs, rows, rows[:1], task.truth[chosen], task.target, experiment.seed, {})
    try:
        with watching():
            matrix = features(fold, Pipelines(experiment, inputs.dataset).of(name)).train
            pca = KernelPCA()
            points = np.pad(pca.fit_transform(matrix), [(0, 0), (0, 2)])
            if not pca.eigenvalues_.sum() > 0:
                raise ValueError("all its items are alike.")
    except (StepError, ValueError) as error:
        raise DataError(f"The feature set can't be projected: {error}", ("features", name)) from error
    shares = pca.eigenvalues_ / pca.eigenvalues_.sum()
    shares = shares[: max(np.searchsorted(shares.cumsum(), 0.95) + 1, 2)]
    x, y = points[:, :2].T.astype(np.float32)
    yield "projection", pd.DataFrame({"item": task.items[chosen], "x": x, "y": y})
    yield "variance", pd.DataFrame({"component": np.arange(len(shares)) + 1, "share": shares})
