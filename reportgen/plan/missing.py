"""What stands between a cache and complete results. Working it out finds every mistake, and fits nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import DataError, Key, UserError
from reportgen.fitting.validation import estimator_mistakes
from reportgen.plan.batches import Batch, Workload, recipes
from reportgen.plan.imported import PredictionsFile, read_reported
from reportgen.plan.plan import Plan, PlannedData
from reportgen.plan.stale import SCORES, deliberate, predictions_input, side_files
from reportgen.plan.tasks import items_of
from reportgen.results.cache import Cache, split_key
from reportgen.results.records import Fit, Setting, Split, Task
from reportgen.spec.digests import scores_key
from reportgen.spec.source import File


class Missing:
    def __init__(self, plan: Plan, cache: Cache | None) -> None:
        self.plan, self.experiment = plan, plan.experiment
        self.batches: list[Batch] = []
        self.ready: list[tuple[str, str, Fit]] = []  # fits that need no fitting, by split's and setting's key
        self._files: dict[str, PredictionsFile] = {}
        for planned in plan.data.values():
            self._add(planned, cache)

    @property
    def fits(self) -> int:
        return sum(len(batch.settings) for batch in self.batches)

    def _add(self, planned: PlannedData, cache: Cache | None) -> None:
        """A failure is tried again, unless it is a draw's or has no data."""
        has_data, must_succeed = self.plan.checksums.sources[planned.data.source], deliberate(self.experiment)
        retried = {key for s, key in planned.keys.items() if has_data and (s.model, s.params) in must_succeed}
        fitted = {name for name, model in self.experiment.models.items() if model.steps}
        shared: dict[tuple[Setting, ...], tuple[Setting, ...]] = {}  # Most splits lack the same settings.
        for t, task in enumerate(planned.tasks):
            unfitted: dict[Setting, list[Split]] = {}
            for s, split in enumerate(task.splits):
                known = cache.known(split_key(task, split), task.outputs) if cache else {}
                done = {key for key, failure in known.items() if not (failure and key in retried)}
                lacking = [setting for setting, key in planned.keys.items() if key not in done]
                if settings := tuple(setting for setting in lacking if setting.model in fitted):
                    self.batches.append(Batch(task.data, t, s, shared.setdefault(settings, settings)))
                for setting in (setting for setting in lacking if setting.model not in fitted):
                    unfitted.setdefault(setting, []).append(split)
            for setting, splits in unfitted.items():
                with self._noting(("models", setting.model, "predictions")):
                    made = (
                        self._baseline(planned, task, splits)
                        if setting.is_baseline
                        else self._imported(planned, task, setting)
                    )
                    for split, outputs in made:
                        fit = Fit({name: outputs.get(name) for name in task.outputs})
                        self.ready.append((split_key(task, split), planned.keys[setting], fit))

    def _baseline(
        self, planned: PlannedData, task: Task, splits: list[Split]
    ) -> Iterator[tuple[Split, dict[str, Any]]]:
        """It learns from all available rows, whatever share of them a model is trained on."""
        everything = None if self.experiment.sources[planned.data.source].tests_apart else task.truth
        for split in splits:
            row = task.target.baseline(task.truth[split.available], everything)
            yield (
                split,
                {name: np.repeat([row[name]], len(split.test), axis=0) for name in row.keys() & task.outputs},
            )

    def _imported(
        self, planned: PlannedData, task: Task, setting: Setting
    ) -> Iterator[tuple[Split, dict[str, Any]]]:
        plan, name = self.plan, predictions_input(setting.model)
        if name not in self._files:
            self._files[name] = PredictionsFile.read(
                self._present(name), self.experiment.folder, setting.model
            )
        file = self._files[name]
        is_same = plan.stored and plan.stored.manifest.inputs.get(name) == plan.inputs[name]
        old = plan.stored.tasks.get((task.data, task.name)) if plan.stored and is_same else None
        if old and "truth" not in file.table and not np.array_equal(old.truth, task.truth):
            raise DataError(
                "The rows or labels of the data have changed, and this file has not. "
                "Make it again, or add a column `truth`, so that it can be checked."
            )
        levels = {
            "data": sum(setting in each.keys for each in plan.data.values()),
            "task": len(planned.tasks),
        }
        return file.outputs(task, [axis for axis, count in levels.items() if count > 1])

    def _present(self, name: str) -> File:
        file = side_files(self.experiment)[name]
        if not self.plan.checksums.inputs[name]:
            raise DataError(f"There is no file {file.path}. Paths are relative to the experiment file.")
        return file

    def workloads(self) -> dict[str, Workload]:
        """This reads the data that is needed."""
        plan, experiment, workloads = self.plan, self.experiment, {}
        if (self.batches or plan.mistakes) and (unsound := list(estimator_mistakes(experiment, plan.target))):
            plan.mistakes += unsound
            return {}
        for name, batches in groupby(self.batches, key=lambda batch: batch.data):
            planned, settings = plan.data[name], set().union(*{batch.settings for batch in batches})
            with plan.noting(planned.data.source):
                dataset, source = planned.read(), planned.data.source
                items = items_of(dataset, experiment.sources[source])
                made = recipes(experiment, source, dataset, settings)
                workloads[name] = Workload(dataset, items, planned.tasks, made, experiment.seed)
        return workloads

    def reported(self) -> dict[str, pd.DataFrame]:
        experiment, stored = self.experiment, self.plan.stored
        if not experiment.scores:
            return {}
        if (
            stored
            and not self.plan.checksums.inputs[SCORES]
            and scores_key(experiment) in stored.manifest.extracts
        ):
            return {"reported": stored.table("reported")}
        with self._noting(("scores",)):
            return {
                "reported": read_reported(self._present(SCORES), experiment.folder, experiment.metrics[0])
            }
        return {}

    @contextmanager
    def _noting(self, key: Key) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.plan.mistakes.append(DataError(str(error), key))
