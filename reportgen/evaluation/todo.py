"""What stands between a cache and complete results. Working it out finds every mistake, and fits nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import pandas as pd

from reportgen.errors import DataError, Key, UserError
from reportgen.evaluation.contents import SCORES
from reportgen.evaluation.extracts import kept_extracts, make_extract
from reportgen.evaluation.given import Given
from reportgen.evaluation.plan import Part, Plan
from reportgen.evaluation.reported import read_reported
from reportgen.evaluation.schedule import Recipes, missing
from reportgen.evaluation.validation import estimator_mistakes
from reportgen.evaluation.work import Unit, Workload
from reportgen.results.cache import Cache
from reportgen.results.records import Fit
from reportgen.spec.definition import extracts, scores_key


class Todo:
    def __init__(self, plan: Plan, cache: Cache | None) -> None:
        self.plan, self.contents, self.experiment = plan, plan.contents, plan.contents.experiment
        self.mistakes = list(plan.mistakes)
        self.units: list[Unit] = []
        self.given: list[tuple[str, str, Fit]] = []  # needs no fitting; by split's and setting's key
        self._given = Given(plan)
        for part in plan.parts.values():
            self._add(part, list(missing(self.contents, part, cache)))

    @property
    def fits(self) -> int:
        return sum(len(unit.settings) for unit in self.units)

    def _add(self, part: Part, units: list[Unit]) -> None:
        fitted = {name for name, model in self.experiment.models_for().items() if model.steps}
        given = {i: setting for i, setting in enumerate(part.settings) if setting.model not in fitted}
        rest = {
            settings: tuple(i for i in settings if i not in given) for settings in {u.settings for u in units}
        }
        self.units += [replace(unit, settings=rest[unit.settings]) for unit in units if rest[unit.settings]]
        for index, setting in given.items():
            if lacking := [unit for unit in units if index in unit.settings]:
                with self._noting(("models", setting.model, "predictions")):
                    fits = self._given.fits(part, setting.model, lacking)
                    self.given += [(split, setting.key, fit) for split, fit in fits]

    def workloads(self) -> dict[str, Workload]:
        """This reads the data that is needed."""
        if not self.units and not self.mistakes:
            return {}
        if unsound := list(estimator_mistakes(self.experiment)):
            self.mistakes += unsound
            return {}
        settings: dict[str, set[int]] = {}
        for data, some in {(unit.data, unit.settings) for unit in self.units}:
            settings.setdefault(data, set()).update(some)
        recipes, workloads = Recipes(self.experiment, {}), {}
        for name, part in self.plan.parts.items():
            if name in settings:
                with self._noting_source(part):
                    workloads[name] = recipes.workload(part, settings[name])
        return workloads

    def extracts(self) -> dict[str, pd.DataFrame]:
        """By table. Stored ones are taken over, unless their data has changed."""
        experiment, stored = self.experiment, self.contents.stored
        wanted = extracts(experiment, self.contents.inputs)
        pairs = [
            (extract, p)
            for extract in wanted
            for p in self.plan.parts.values()
            if p.data.source == extract.source
        ]
        known = stored.manifest.extracts if stored else ()
        kept = {
            (extract.key, part.data.name)
            for extract, part in pairs
            if part.is_stored and extract.key in known
        }
        tables = list(kept_extracts(stored, kept)) if stored else []
        for extract, part in pairs:
            if (extract.key, part.data.name) not in kept and not self.mistakes:
                with self._noting_source(part):
                    tables += make_extract(experiment, extract, part)
        pieces: dict[str, list[pd.DataFrame]] = {}
        for name, table in tables:
            if len(table):
                pieces.setdefault(name, []).append(table)
        return {name: pd.concat(frames, ignore_index=True) for name, frames in pieces.items()}

    def reported(self) -> dict[str, pd.DataFrame]:
        experiment, stored = self.experiment, self.contents.stored
        if (
            stored
            and SCORES in self.contents.absent_files
            and scores_key(experiment) in stored.manifest.extracts
        ):
            return {"reported": stored.table("reported")}
        if experiment.scores:
            with self._noting(("scores",)):
                file = self.contents.present(SCORES)
                return {"reported": read_reported(file, experiment.folder, experiment.main_metrics[0])}
        return {}

    @contextmanager
    def _noting(self, key: Key) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.mistakes.append(DataError(str(error), key))

    @contextmanager
    def _noting_source(self, part: Part) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.mistakes.append(self.experiment.about(part.data.source, error))
