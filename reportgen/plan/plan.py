"""All the fits of an experiment: its data sets, each with its tasks and settings."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import groupby
from pathlib import Path

from reportgen.data.dataset import Dataset
from reportgen.data.formats.generated import Variant, variants
from reportgen.data.load import load
from reportgen.errors import SourceError, UserError
from reportgen.files import canonical, digest
from reportgen.fitting.features import is_sparse
from reportgen.plan.stale import Checksums, predictions_input, resolved_mistakes, wanted_outputs
from reportgen.plan.tasks import make_tasks
from reportgen.results.read import Results
from reportgen.results.records import DEFAULTS, RULES, Data, Setting, Task
from reportgen.spec.digests import features_key, model_key, reading_keys, source_keys
from reportgen.spec.experiment import BASELINE, NO_FEATURES, Defaults
from reportgen.spec.rules import fits_per_split, planned_splits, too_many_fits
from reportgen.targets.registry import TARGETS, defaults_for


class AbsentDataError(SourceError):
    def __init__(self, source: str, path: str | None) -> None:
        super().__init__(
            f"There is no data at {path}, and the stored results can't stand in for it. "
            "Paths are relative to the experiment file.",
            ("data", source, "path"),
        )
        self.source = source


@dataclass(frozen=True)
class PlannedData:
    data: Data
    tasks: list[Task]
    is_stored: bool  # whether the stored results are of the same content and tasks
    read: Callable[[], Dataset]  # It is read only if something needs it, and only once.
    keys: dict[Setting, str] = field(default_factory=dict)  # the settings, with digests of what is fitted


class Plan:
    """A source with a mistake has no data sets here."""

    def __init__(
        self, checksums: Checksums, stored: Results | None, documents: Path, loaded: Mapping[str, Dataset]
    ) -> None:
        """`documents` is the cache of parsed documents, and `loaded` has sources that have been read."""
        self.checksums, self.stored, self.experiment = checksums, stored, checksums.experiment
        self.inputs, self._documents, self._loaded = checksums.completed(stored), documents, loaded
        self.mistakes: list[UserError] = []
        found: list[tuple[Variant, PlannedData]] = []
        for name, source in self.experiment.sources.items():
            with self.noting(name):
                found += [(variant, self._data(name, variant)) for variant in variants(name, source)]
        self.defaults = self._defaults([planned for _, planned in found])
        self.experiment = experiment = self.experiment.resolved(self.defaults)
        self.target = TARGETS[self.defaults.problem] if found else None
        fits = sum(
            len(task.splits) * fits_per_split(experiment, planned.data.source, variant.point)
            for variant, planned in found
            for task in planned.tasks
        )
        if refusal := list(too_many_fits(fits)):
            raise experiment.document.error(refusal)
        self._keys = cache(lambda *place: dict(self._settings(*place)))
        self.data = {planned.data.name: self._completed(planned, variant) for variant, planned in found}
        if found:
            self.mistakes += resolved_mistakes(experiment, {t.target for _, one in found for t in one.tasks})

    @contextmanager
    def noting(self, source: str) -> Iterator[None]:
        """Mistakes are gathered, so that they all come in one error."""
        try:
            yield
        except UserError as error:
            self.mistakes.append(self.experiment.about(source, error))

    @cached_property
    def _stored_tasks(self) -> dict[str, list[Task]]:
        tasks = self.stored.tasks.values() if self.stored else ()
        return {data: list(own) for data, own in groupby(tasks, key=lambda task: task.data)}

    def _data(self, name: str, variant: Variant) -> PlannedData:
        source, seed = self.experiment.sources[name], self.experiment.seed
        point, read = [variant.point, variant.replicate or 0], cache(partial(self._read, name, variant))
        definition = digest(seed, source_keys(source), point)
        checksum = digest(seed, point) if source.generate else self.checksums.sources[name]
        old = self.stored.data.get(variant.name) if self.stored else None
        if (
            old
            and old.definition == definition
            and (checksum is None or (checksum, RULES) == (old.checksum, old.rules))
        ):
            return PlannedData(old, self._stored_tasks[old.name], True, read)
        dataset = read()
        data = Data(
            name=variant.name,
            source=name,
            parameters=variant.parameters,
            replicate=variant.replicate,
            definition=definition,
            rules=RULES,
            checksum=checksum or "",
            items=len(dataset.truth),
            sparse=is_sparse(dataset),
            subject=dataset.subject,
            keeps_subjects=bool(dataset.subject) and dataset.groups is not None,
            keeps_copies=dataset.keeps_copies,
            **{
                key: getattr(dataset, key)
                for key in ("format", "target", "problem", "columns", "left_out", "notes")
            },
        )
        if source.split.method == "leave_one_out" and not source.split.groups and dataset.groups is None:
            for mistake in too_many_fits(planned_splits(source, data.items)):  # before the splits are made
                raise mistake
        found = [dataset.subject, dataset.keeps_copies] if dataset.subject or dataset.keeps_copies else []
        key = digest(checksum, dataset.format, reading_keys(source), *found)
        return PlannedData(data, list(make_tasks(data.name, key, dataset, source, seed)), False, read)

    def _read(self, name: str, variant: Variant) -> Dataset:
        if self.checksums.sources[name] is None:
            raise AbsentDataError(name, self.experiment.sources[name].path)
        return self._loaded.get(name) or load(self.experiment, name, variant, self._documents)

    def _defaults(self, found: list[PlannedData]) -> Defaults:
        """Today's, unless data is absent: then only those of the stored results can serve."""
        if self.stored and found and self.checksums.absent and all(planned.is_stored for planned in found):
            return self.stored.manifest.defaults
        data = [planned.data for planned in found]
        sparse = dict.fromkeys(one.source for one in data if one.sparse)
        return defaults_for(self.experiment, {one.source: one.problem for one in data}, sparse)

    def _completed(self, planned: PlannedData, variant: Variant) -> PlannedData:
        source, experiment = planned.data.source, self.experiment
        varied = [
            name for name, model in experiment.models.items() if model.is_varied_on(source, variant.point)
        ]
        tasks = [
            replace(t, outputs=tuple(sorted(wanted_outputs(experiment, t.target)))) for t in planned.tasks
        ]
        return replace(planned, tasks=tasks, keys=self._keys(source, frozenset(varied)))

    def _settings(self, source: str, varied: frozenset[str]) -> Iterator[tuple[Setting, str]]:
        experiment, inputs = self.experiment, self.inputs
        for name, model in experiment.models_on(source).items():
            key = model_key(experiment, model, inputs)
            if model.predictions:
                key = digest(key, name, inputs.get(predictions_input(name)))
            others = [*model.swept(), *model.drawn(experiment.seed)] if name in varied else []
            for features in experiment.features_for(source, model):
                base = digest(key, features_key(experiment, features, inputs))
                for params in (DEFAULTS, *map(canonical, others)):
                    yield Setting(features, name, params), digest(base, params)
        yield Setting(NO_FEATURES, BASELINE), digest(BASELINE, not experiment.sources[source].tests_apart)
