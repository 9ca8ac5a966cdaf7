"""What the pages need from the data, since rendering has none."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.random import RandomState

from reportgen.errors import DataError
from reportgen.evaluation.evidence import evidence, slice_evidence
from reportgen.evaluation.features import Pipelines
from reportgen.evaluation.fit import features
from reportgen.evaluation.fold import Fold, StepError, watching
from reportgen.evaluation.inputs import Inputs
from reportgen.evaluation.plan import Part
from reportgen.results.records import Task
from reportgen.results.store import Results
from reportgen.spec.definition import Extract
from reportgen.spec.experiment import Experiment
from reportgen.spec.view_axes import admits
from reportgen.spec.views import ProjectionView

PROJECTED_ITEMS = 2_000  # A chart can't show more, and the time grows with the cube.
TABLES = ("evidence", "slices", "shown", "projection", "variance")

Tables = Iterator[tuple[str, pd.DataFrame]]


def kept_extracts(stored: Results, kept: set[tuple[str, str]]) -> Tables:
    """The stored rows for these pairs of an extract's key and a data set."""
    for name in TABLES:
        if len(table := stored.table(name)):
            yield name, table[pd.MultiIndex.from_frame(table[["extract", "data"]]).isin(list(kept))]


def make_extract(experiment: Experiment, extract: Extract, part: Part) -> Tables:
    for name, table in _make(experiment, extract, part):
        yield name, table.assign(data=part.data.name, extract=extract.key)


def _make(experiment: Experiment, extract: Extract, part: Part) -> Tables:
    source = experiment.sources[extract.source]
    if extract.kind == "evidence":
        yield "evidence", evidence(part.dataset, part.tasks, source, experiment)
    elif extract.kind == "projection":
        yield from _projections(experiment, part)
    elif (name := extract.column) in (verbatim := part.dataset.verbatim):
        yield extract.kind, pd.DataFrame({"column": name, "item": verbatim.index, "value": verbatim[name]})
        if extract.kind == "slices" and name != part.dataset.target:
            yield "evidence", slice_evidence(verbatim[name], part.tasks)


def _projections(experiment: Experiment, part: Part) -> Tables:
    views = [view for view in experiment.views if isinstance(view, ProjectionView)]
    inputs = Inputs(part.dataset)
    for task in part.tasks:
        for name in experiment.feature_sets(part.data.source):
            if any(admits(experiment, view, part.data, task.name, name) for view in views):
                for table, frame in _project(experiment, inputs, task, name):
                    yield table, frame.assign(task=task.name, features=name)


def _project(experiment: Experiment, inputs: Inputs, task: Task, name: str) -> Tables:
    """Principal components through the Gram matrix, which serves wide and sparse features alike."""
    from sklearn.decomposition import KernelPCA

    chosen = np.sort(RandomState(experiment.seed).permutation(len(task.items))[:PROJECTED_ITEMS])
    rows = inputs.dataset.labels.index.get_indexer(task.items[chosen])
    fold = Fold(inputs, rows, rows[:1], task.truth[chosen], task.classes, experiment.seed)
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
    yield (
        "projection",
        pd.DataFrame({"item": task.items[chosen], "x": points[:, 0], "y": points[:, 1]}).astype(
            {"x": "float32", "y": "float32"}
        ),
    )
    yield "variance", pd.DataFrame({"component": np.arange(len(shares)) + 1, "share": shares})
