"""Which fits are missing, cut into units of work."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from reportgen.evaluation.contents import Contents, deliberate
from reportgen.evaluation.features import Pipelines
from reportgen.evaluation.inputs import Inputs
from reportgen.evaluation.pipeline import Apply, with_params
from reportgen.evaluation.plan import Part
from reportgen.evaluation.tune import Search
from reportgen.evaluation.work import Unit, Workload
from reportgen.results.cache import Cache, split_key
from reportgen.spec.experiment import Experiment

UNIT_SETTINGS = 200  # keeps the progress bar moving, and what a kill loses small
UNITS_PER_WORKER = 4


def missing(contents: Contents, part: Part, cache: Cache | None) -> Iterator[Unit]:
    """A unit per split that lacks fits. A failure is tried again, unless it is a draw's or has no data."""
    experiment, chosen = contents.experiment, deliberate(contents.experiment)
    has_data = contents.sources[part.data.source] is not None
    retried = {s.key for s in part.settings if has_data and (s.model, s.params) in chosen}
    shared: dict[tuple[int, ...], tuple[int, ...]] = {}  # Most splits lack the same settings.
    for t, task in enumerate(part.tasks):
        probabilities = experiment.needs_probabilities(len(task.classes))
        for s, split in enumerate(task.splits):
            known = cache.known(split_key(task, split), probabilities) if cache else {}
            done = {key for key, failure in known.items() if not (failure and key in retried)}
            if lacking := tuple(i for i, setting in enumerate(part.settings) if setting.key not in done):
                yield Unit(part.data.name, t, s, shared.setdefault(lacking, lacking))


def cut(units: Sequence[Unit], parts: dict[str, Part], workers: int) -> Iterator[Unit]:
    """A split's fits stay together to share their work, unless that would leave workers idle.

    A model's settings are always cut at the same places, so no shortcut depends on the number of workers.
    """
    is_scarce = len(units) < UNITS_PER_WORKER * workers and workers > 1
    for unit in units:
        settings = parts[unit.data].settings
        batch: tuple[int, ...] = ()
        for _, members in groupby(unit.settings, key=lambda i: settings[i][:2]):
            model = tuple(members)
            for start in range(0, len(model), UNIT_SETTINGS):
                piece = model[start : start + UNIT_SETTINGS]
                if batch and (is_scarce or len(batch) + len(piece) > UNIT_SETTINGS):
                    yield Unit(unit.data, unit.task, unit.split, batch)
                    batch = ()
                batch += piece
        yield Unit(unit.data, unit.task, unit.split, batch)


@dataclass(frozen=True)
class Recipes:
    """Settings as pipelines. Data sets with the same columns share them."""

    experiment: Experiment
    made: dict[tuple[Apply, str], Apply]

    def workload(self, part: Part, settings: set[int]) -> Workload:
        experiment = self.experiment
        pipelines, models = Pipelines(experiment, part.dataset), experiment.models_for(part.data.sparse)
        recipes: dict[int, Apply | Search] = {}
        for (features, name), members in groupby(sorted(settings), key=lambda i: part.settings[i][:2]):
            model, base = models[name], pipelines.of(features, models[name].steps)
            assert isinstance(base, Apply)
            for index in members:
                params = part.settings[index].params
                if (base, params) not in self.made:
                    self.made[base, params] = with_params(base, json.loads(params))
                pipeline = self.made[base, params]
                metric = experiment.main_metrics[0]
                recipes[index] = Search(pipeline, model.grid(), metric, None) if model.tune else pipeline
        probabilities = [experiment.needs_probabilities(len(task.classes)) for task in part.tasks]
        return Workload(Inputs(part.dataset), part.tasks, recipes, experiment.seed, probabilities)
