"""What is sent to a worker, and what it does with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from sklearn import config_context

from reportgen.evaluation.fit import fit_all
from reportgen.evaluation.fold import Fold
from reportgen.evaluation.inputs import Inputs
from reportgen.evaluation.pipeline import Apply
from reportgen.evaluation.tune import Search
from reportgen.results.records import Fit, Ints, Task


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

    @cached_property
    def _used_inputs(self) -> Inputs:
        """Small training sizes may leave most of a corpus alone, and then it need not be tokenised."""
        used = []
        for task in self.tasks:
            is_used = np.zeros(len(task.items), dtype=bool)
            for split in task.splits:
                is_used[split.test] = is_used[slice(None) if split.train is None else split.train] = True
            used.append(task.items[is_used])
        return Inputs(self.inputs.dataset, self._rows(np.unique(np.concatenate(used))))

    def _rows(self, items: Ints) -> Ints:
        return np.searchsorted(self.inputs.dataset.labels.index.to_numpy(), items)

    def run(self, unit: Unit) -> list[Fit]:
        task = self.tasks[unit.task]
        split = task.splits[unit.split]
        train = task.train(split)
        fold = Fold(
            self._used_inputs,
            train=self._rows(task.items[train]),
            test=self._rows(task.items[split.test]),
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
