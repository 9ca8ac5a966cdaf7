"""All the fits of an experiment: its data sets, each with its tasks and settings."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from reportgen.data.dataset import Dataset
from reportgen.data.generate import Variant, variants
from reportgen.data.load import load
from reportgen.errors import SourceError, UserError
from reportgen.evaluation.contents import Contents, predictions_input
from reportgen.evaluation.features import is_sparse
from reportgen.evaluation.tasks import make_tasks
from reportgen.files import canonical, digest
from reportgen.results.records import DEFAULTS, Data, Setting, Task
from reportgen.spec.definition import features_key, model_key, reading_keys, source_keys
from reportgen.spec.experiment import BASELINE, NO_FEATURES
from reportgen.spec.rules import fits_per_split, metric_mistakes, planned_splits, too_many_fits


class AbsentDataError(SourceError):
    def __init__(self, source: str, path: str | None) -> None:
        super().__init__(
            f"There is no data at {path}, and the stored results can't stand in for it. "
            "Paths are relative to the experiment file.",
            ("data", source, "path"),
        )
        self.source = source


@dataclass(frozen=True)
class Part:
    """One data set. It is read only if something needs it."""

    data: Data
    tasks: list[Task]
    settings: list[Setting]
    is_stored: bool  # whether the stored results are of the same content and tasks
    read: Callable[[], Dataset]

    @property
    def dataset(self) -> Dataset:
        return self.read()


@dataclass(frozen=True)
class Plan:
    contents: Contents
    parts: dict[str, Part]
    mistakes: list[UserError]  # A source with a mistake has no parts.


def make_plan(contents: Contents, cache_folder: Path) -> Plan:
    planner, parts = _Planner(contents, cache_folder), []
    mistakes: list[UserError] = []
    for name, source in contents.experiment.sources.items():
        try:
            parts += [planner.part(name, variant) for variant in variants(name, source)]
        except UserError as error:
            mistakes.append(contents.experiment.about(name, error))
    experiment = contents.experiment
    for task in (task for part in parts for task in part.tasks):
        mistakes += metric_mistakes(experiment, task.classes, task.positive)
    if refusal := list(too_many_fits(planner.fits)):
        raise experiment.document.error(refusal)
    return Plan(contents, {part.data.name: part for part in parts}, mistakes)


class _Planner:
    def __init__(self, contents: Contents, cache_folder: Path) -> None:
        self.contents, self.experiment, self.cache_folder = contents, contents.experiment, cache_folder
        self.settings = cache(lambda *place: list(dict.fromkeys(self._settings(*place))))
        self.fits = 0
        self.stored_tasks: dict[str, list[Task]] = {}
        for task in contents.stored.tasks.values() if contents.stored else ():
            self.stored_tasks.setdefault(task.data, []).append(task)

    def part(self, name: str, variant: Variant) -> Part:
        read = cache(partial(self._read, name, variant))
        data, tasks, is_stored = self._tasks(name, variant, read)
        models = self.experiment.models_for().items()
        varied = frozenset(model for model, keys in models if keys.is_varied_on(name, variant.point))
        self.fits += sum(len(task.splits) for task in tasks) * fits_per_split(
            self.experiment, name, variant.point
        )
        return Part(data, tasks, self.settings(name, data.sparse, varied), is_stored, read)

    def _tasks(
        self, name: str, variant: Variant, read: Callable[[], Dataset]
    ) -> tuple[Data, list[Task], bool]:
        source, stored = self.experiment.sources[name], self.contents.stored
        point = [variant.point, variant.replicate or 0]
        definition = digest(self.experiment.seed, source_keys(source), point)
        checksum = digest(self.experiment.seed, point) if source.generate else self.contents.sources[name]
        old = stored.data.get(variant.name) if stored else None
        if old and old.definition == definition and checksum in (None, old.checksum):
            return old, self.stored_tasks[old.name], True
        dataset = read()
        data = Data(
            name=variant.name,
            source=name,
            parameters=variant.parameters,
            replicate=variant.replicate,
            definition=definition,
            checksum=checksum or "",
            format=dataset.format,
            target=dataset.target,
            items=len(dataset.labels),
            sparse=is_sparse(dataset),
            columns=dataset.columns,
            left_out=dataset.left_out,
            notes=dataset.notes,
        )
        if source.split.method == "leave_one_out" and source.split.groups is None:
            for mistake in too_many_fits(planned_splits(source, data.items)):  # before the splits are made
                raise mistake
        key = digest(checksum, dataset.format, reading_keys(source))
        return data, make_tasks(data.name, key, dataset, source, self.experiment.seed), False

    def _read(self, name: str, variant: Variant) -> Dataset:
        if self.contents.sources[name] is None:
            raise AbsentDataError(name, self.experiment.sources[name].path)
        return self.contents.loaded.get(name) or load(self.experiment, name, variant, self.cache_folder)

    def _settings(self, source: str, sparse: bool, varied: frozenset[str]) -> Iterator[Setting]:
        experiment, inputs = self.experiment, self.contents.inputs
        for name, model in experiment.models_for(sparse).items():
            key = model_key(experiment, model, inputs)
            if model.predictions:
                key = digest(key, name, inputs.get(predictions_input(name)))
            others = [*model.swept(), *model.drawn(experiment.seed)] if name in varied else []
            points = [DEFAULTS, *map(canonical, others)]
            for features in experiment.features_for(source, model):
                base = digest(key, features_key(experiment, features, inputs))
                yield from (Setting(features, name, params, digest(base, params)) for params in points)
        skewed = experiment.sources[source].split.skews_classes
        yield Setting(NO_FEATURES, BASELINE, DEFAULTS, digest(BASELINE, skewed))
