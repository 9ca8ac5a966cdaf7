"""From an experiment to stored results: plan, fit what is missing, write."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

from reportgen.evaluation.contents import Contents
from reportgen.evaluation.estimators import estimator_names
from reportgen.evaluation.plan import AbsentDataError, Plan, make_plan
from reportgen.evaluation.schedule import cut
from reportgen.evaluation.todo import Todo
from reportgen.evaluation.versions import current_versions, default_arguments
from reportgen.evaluation.work import Done, Unit, Workload
from reportgen.listener import Listener
from reportgen.results.cache import Cache, open_cache, split_key
from reportgen.results.records import Manifest
from reportgen.results.store import Results
from reportgen.results.write import write_results
from reportgen.spec.definition import definition


class Executor(Protocol):
    @property
    def workers(self) -> int: ...

    def run(self, workloads: Mapping[str, Workload], units: Iterable[Unit]) -> Done: ...


@dataclass(frozen=True)
class Evaluation:
    executor: Executor
    listener: Listener
    documents: Path  # the cache of parsed documents
    fits: Path  # the cache of fits
    force: bool = False

    def run(self, contents: Contents, folder: Path) -> tuple[Results, int]:
        """The new results in `folder`, and how many fits were made for them."""
        experiment, plan = contents.experiment, make_plan(contents, self.documents)
        versions = self._versions(plan)
        with open_cache(self.fits, versions) as cache:
            todo = Todo(plan, None if self.force else cache)
            workloads, small = todo.workloads(), todo.reported() | todo.extracts()
            for mistake in todo.mistakes:
                if isinstance(mistake, AbsentDataError) and experiment.sources[mistake.source].download:
                    raise mistake
            if todo.mistakes:
                raise experiment.document.error(todo.mistakes)
            contents.confirm()
            for split, setting, fit in todo.given:
                cache.put(split, [(setting, fit)])
            succeeded = self._fit(todo, workloads, cache) if todo.units else 0
            planned = [(task, part.settings) for part in plan.parts.values() for task in part.tasks]
            write_results(folder, _manifest(plan, versions, bool(succeeded)), planned, cache, small)
            results = Results(folder)
            cache.mark_absorbed(results)
        return results, todo.fits

    def _versions(self, plan: Plan) -> dict[str, str]:
        """The versions that the results will name. The stored fits go into the cache of their own."""
        current, stored = current_versions(plan.contents.experiment), plan.contents.stored
        if stored is None:
            return current
        then = stored.manifest.versions
        changes = [
            f"{name} {then[name]} to {now}" for name, now in current.items() if then.get(name, now) != now
        ]
        with open_cache(self.fits, then if changes else current) as cache:
            cache.absorb(stored)
            if not changes:
                return current
            if not Todo(plan, cache).units:
                return then
        self.listener.say(f"Everything is fitted again, since versions have changed: {', '.join(changes)}.")
        return current

    def _fit(self, todo: Todo, workloads: dict[str, Workload], cache: Cache) -> int:
        """Returns how many fits succeeded."""
        parts, name, total = todo.plan.parts, todo.experiment.name, todo.fits
        done, failures = 0, Counter[tuple[str, str]]()
        causes: dict[tuple[str, str], str] = {}
        self.listener.progress(name, done, total)
        for unit, fits in self.executor.run(workloads, cut(todo.units, parts, self.executor.workers)):
            task = parts[unit.data].tasks[unit.task]
            settings = [parts[unit.data].settings[index] for index in unit.settings]
            cache.put(
                split_key(task, task.splits[unit.split]), zip((s.key for s in settings), fits, strict=True)
            )
            for setting, fit in zip(settings, fits, strict=True):
                if fit.failure:
                    failures[setting.model, fit.failure] += 1
                    causes.setdefault((setting.model, fit.failure), fit.message.strip()[:600])
            done += len(fits)
            self.listener.progress(name, done, total)
        for (model, failure), count in failures.items():
            self.listener.warn(
                f"{model} failed in {count:,} of its fits. {failure}: {causes[model, failure]}"
            )
        return done - failures.total()


def _manifest(plan: Plan, versions: dict[str, str], has_new_fits: bool) -> Manifest:
    contents, experiment = plan.contents, plan.contents.experiment
    before = contents.stored.manifest if contents.stored else None
    kinds = {part.data.sparse for part in plan.parts.values()}
    models = [model for sparse in kinds for model in experiment.models_for(sparse).values()]
    steps = [step for chain in (*experiment.features.values(), *models) for step in chain.steps]
    if before and not has_new_fits and {step.name for step in steps} <= before.defaults.keys():
        created, defaults = before.created, before.defaults
    else:
        names = sorted({name for step in steps for name in estimator_names(step)})
        created, defaults = (
            datetime.now(UTC).date().isoformat(),
            {name: default_arguments(name) for name in names},
        )
    class_counts = {len(task.classes) for part in plan.parts.values() for task in part.tasks}
    return Manifest(
        definition=definition(experiment),
        created=created,
        versions=versions,
        probabilities=tuple(sorted(filter(experiment.needs_probabilities, class_counts))),
        extracts=contents.extract_keys,
        inputs=contents.inputs,
        defaults=defaults,
        data=tuple(part.data for part in plan.parts.values()),
    )
