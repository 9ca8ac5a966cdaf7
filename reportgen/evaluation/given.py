"""Predictions that need no fitting: the baseline's, and those that were made elsewhere."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from reportgen.errors import DataError
from reportgen.evaluation.contents import predictions_input
from reportgen.evaluation.elsewhere import PredictionsFile
from reportgen.evaluation.plan import Part, Plan
from reportgen.evaluation.work import Unit
from reportgen.results.cache import split_key
from reportgen.results.records import Fit, Split, Task
from reportgen.spec.experiment import BASELINE


@dataclass(frozen=True)
class Given:
    plan: Plan
    files: dict[str, tuple[PredictionsFile, int]] = field(default_factory=dict)  # with how many data sets

    def fits(self, part: Part, model: str, units: list[Unit]) -> Iterator[tuple[str, Fit]]:
        """For at least these units, each with its split's key."""
        experiment = self.plan.contents.experiment
        if model != BASELINE:
            for task in (part.tasks[index] for index in sorted({unit.task for unit in units})):
                yield from ((split_key(task, split), fit) for split, fit in self._read(part, task, model))
            return
        sees_all = experiment.sources[part.data.source].split.skews_classes
        for task, split in ((part.tasks[u.task], part.tasks[u.task].splits[u.split]) for u in units):
            probabilities = experiment.needs_probabilities(len(task.classes))
            yield split_key(task, split), baseline(task, split, sees_all, probabilities)

    def _read(self, part: Part, task: Task, model: str) -> Iterator[tuple[Split, Fit]]:
        contents, name = self.plan.contents, predictions_input(model)
        if model not in self.files:
            file = PredictionsFile.read(contents.present(name), contents.experiment.folder, model)
            parts = self.plan.parts.values()
            self.files[model] = file, sum(any(s.model == model for s in each.settings) for each in parts)
        (file, data_sets), stored = self.files[model], contents.stored
        is_same = stored and stored.manifest.inputs.get(name) == contents.inputs[name]
        old = stored.tasks.get((task.data, task.name)) if stored and is_same else None
        if old and "truth" not in file.table and not np.array_equal(old.truth, task.truth):
            raise DataError(
                "The rows or labels of the data have changed, and this file has not. "
                "Make it again, or add a column `truth`, so that it can be checked."
            )
        return file.fits(task, ["data"] * (data_sets > 1) + ["task"] * (len(part.tasks) > 1))


def baseline(task: Task, split: Split, sees_all: bool, probabilities: bool) -> Fit:
    """The largest class of the rows that are not tested, whatever share of them a model is trained on."""
    counts = np.bincount(
        task.truth if sees_all else np.delete(task.truth, split.test), None, len(task.classes)
    )
    shares = np.tile(counts / counts.sum(), (len(split.test), 1))
    score = shares[:, task.scored_class] if len(task.classes) == 2 else None
    return Fit(shares.argmax(axis=1), score, shares if probabilities else None)
