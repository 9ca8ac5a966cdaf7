"""Fits in batches for the workers, and what a worker does with one."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
from sklearn import config_context

from reportgen.data.dataset import Dataset
from reportgen.fitting.features import Pipelines
from reportgen.fitting.fit import fit_all
from reportgen.fitting.fold import Fold
from reportgen.fitting.outputs import declared
from reportgen.fitting.pipeline import Apply, Inputs, with_params
from reportgen.fitting.tune import Search
from reportgen.plan.splits import Items, inner_splits
from reportgen.results.records import Fit, Setting, Split, Task
from reportgen.spec.experiment import Experiment

BATCH_SETTINGS = 200  # keeps the progress bar moving, and what a kill loses small
BATCHES_PER_WORKER = 4


class Batch(NamedTuple):
    """Some settings on one split."""

    data: str
    task: int  # index into the data set's tasks
    split: int  # index into the task's splits
    settings: tuple[Setting, ...]


Done = Iterator[tuple[Batch, list[Fit]]]


def cut(batches: Sequence[Batch], workers: int) -> Iterator[Batch]:
    """A split's fits stay together to share their work, unless that would leave workers idle.

    A model's settings are always cut at the same places, so no shortcut depends on the number of workers.
    """
    is_scarce = len(batches) < BATCHES_PER_WORKER * workers and workers > 1
    for batch in batches:
        settings: tuple[Setting, ...] = ()
        for _, members in groupby(batch.settings, key=lambda setting: (setting.features, setting.model)):
            while piece := tuple(islice(members, BATCH_SETTINGS)):
                if settings and (is_scarce or len(settings) + len(piece) > BATCH_SETTINGS):
                    yield batch._replace(settings=settings)
                    settings = ()
                settings += piece
        yield batch._replace(settings=settings)


@dataclass(frozen=True)
class Workload:
    """All that the fits of one data set need. A worker gets it once."""

    dataset: Dataset
    items: Items  # its rows, as the split sees them
    tasks: Sequence[Task]
    recipes: dict[Setting, Apply | Search]
    seed: int

    @cached_property
    def _inputs(self) -> Inputs:
        """Small training sizes may leave most of a corpus alone, and then it need not be tokenised."""
        is_used = np.zeros(len(self.dataset.truth), dtype=bool)
        for task in self.tasks:
            rows = self.dataset.rows(task.items)
            for split in task.splits:
                is_used[rows[split.test]] = is_used[rows[split.train]] = True
                if is_used.all():
                    return Inputs(self.dataset)
        return Inputs(self.dataset, np.flatnonzero(is_used))

    def run(self, batch: Batch) -> list[Fit]:
        task = self.tasks[batch.task]
        split = task.splits[batch.split]
        seen, seed = split.train, self.seed + split.repeat
        train, test = (self.dataset.rows(task.items[side]) for side in (seen, split.test))
        truth = task.truth[seen].astype(f"{task.truth.dtype.kind}8")
        fold = Fold(self._inputs, train, test, truth, task.target, seed, declared(task.outputs))

        def inner() -> list[Split]:
            return inner_splits(self.items.take(train, task.target.strata(truth)), seed)

        recipes = [self.recipes[setting] for setting in batch.settings]
        with config_context(transform_output="default"):
            fits = fit_all(fold, [recipe for recipe in recipes if isinstance(recipe, Apply)])
            return [fits[one] if isinstance(one, Apply) else one.fit(fold, inner) for one in recipes]


def recipes(
    experiment: Experiment, source: str, dataset: Dataset, settings: Iterable[Setting]
) -> dict[Setting, Apply | Search]:
    base = cache(lambda features, model: Pipelines(experiment, dataset).of(features, models[model].steps))
    models, found = experiment.models_on(source), dict[Setting, Apply | Search]()
    for setting in settings:
        model = models[setting.model]
        pipeline = _varied(base(setting.features, setting.model), setting.params)
        found[setting] = (
            Search(pipeline, model.candidates(), experiment.metrics[0]) if model.tune else pipeline
        )
    return found


@lru_cache(maxsize=2**14)
def _varied(pipeline: Apply, params: str) -> Apply:
    """Data sets with the same columns share these."""
    return with_params(pipeline, json.loads(params))
