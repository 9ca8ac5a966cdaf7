"""What is sent to a worker, and what it does with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn import config_context

from reportgen.evaluation.fit import fit_all
from reportgen.evaluation.fold import Fold
from reportgen.evaluation.inputs import Inputs
from reportgen.evaluation.pipeline import Apply
from reportgen.evaluation.tune import Search
from reportgen.results.records import Fit, Task


@dataclass(frozen=True)
class Unit:
    """Some settings on one split. The numbers index a `Workload`'s lists."""

    data: str
    task: int
    split: int
    settings: tuple[int, ...]


@dataclass(frozen=True)
class Workload:
    """All that the fits of one data set need. A worker gets it once."""

    inputs: Inputs
    tasks: Sequence[Task]
    recipes: dict[int, Apply | Search]  # by setting
    seed: int
    probabilities: Sequence[bool]  # by task

    def run(self, unit: Unit) -> list[Fit]:
        task = self.tasks[unit.task]
        split = task.splits[unit.split]
        train, items = task.train(split), self.inputs.dataset.labels.index.to_numpy()
        fold = Fold(
            self.inputs,
            train=np.searchsorted(items, task.items[train]),
            test=np.searchsorted(items, task.items[split.test]),
            labels=task.truth[train].astype(np.int64),
            classes=task.classes,
            seed=self.seed + split.repeat,
            scored_class=task.scored_class if len(task.classes) == 2 else None,
            probabilities=self.probabilities[unit.task],
        )
        groups = None if task.groups is None else task.groups[train]
        recipes = [self.recipes[setting] for setting in unit.settings]
        with config_context(transform_output="default"):
            fits = fit_all(fold, [recipe for recipe in recipes if isinstance(recipe, Apply)])
            return [
                fits[r] if isinstance(r, Apply) else replace(r, positive=task.positive).fit(fold, groups)
                for r in recipes
            ]


Done = Iterator[tuple[Unit, list[Fit]]]
