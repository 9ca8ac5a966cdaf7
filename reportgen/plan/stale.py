"""Whether stored results answer to an experiment file, its data and its code. It is quick to import."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import pandas as pd

from reportgen.analysis.prose.words import listing
from reportgen.analysis.scores.metrics import METRICS
from reportgen.data.files.locate import checksum, paths
from reportgen.data.files.storage import walk
from reportgen.errors import DataError, RunError, UserError
from reportgen.files import canonical
from reportgen.results.read import Results
from reportgen.results.records import RULES
from reportgen.spec.digests import code_checksums, definition, extract_keys, own_modules, used_packages
from reportgen.spec.experiment import Experiment
from reportgen.spec.rules import view_mistakes
from reportgen.spec.source import File
from reportgen.targets.base import Target

SCORES = "scores"


def predictions_input(model: str) -> str:
    return f"predictions of {model}"


def side_files(experiment: Experiment) -> dict[str, File]:
    """Predictions and scores made elsewhere, by their names in the manifest's `inputs`."""
    models = experiment.models.items()
    files = {
        predictions_input(name): File(path=model.predictions) for name, model in models if model.predictions
    }
    return files | ({SCORES: experiment.scores} if experiment.scores else {})


def read_paths(experiment: Experiment) -> list[Path]:
    """Every file or folder whose content matters, whether or not it exists."""
    files = [*experiment.sources.values(), *side_files(experiment).values()]
    code = [file for files in own_modules(experiment).values() for file in files]
    beside = [experiment.folder / f"{package}.py" for package in used_packages(experiment)]
    downloads = [source.download for source in experiment.sources.values() if source.download]
    registries = [experiment.folder / download.registry for download in downloads if download.registry]
    return [*(path for file in files for path in paths(file, experiment.folder)), *registries, *code, *beside]


def _last_changes(experiment: Experiment) -> list[int]:
    found = []
    for path in dict.fromkeys(read_paths(experiment)):
        with suppress(OSError, DataError):
            files = (f"{path}/{name}" for name in walk(str(path))) if path.is_dir() else [str(path)]
            found.append(sum(stat.st_ctime_ns + stat.st_mtime_ns for stat in map(os.stat, files)))
    return found


@dataclass(frozen=True)
class Checksums:
    """Of the files that an experiment reads, as far as they are on this machine."""

    experiment: Experiment
    sources: dict[str, str | None]  # None where the data is absent
    inputs: dict[str, str | None]  # the same for modules, and for predictions and scores made elsewhere
    changes: list[int] = field(default_factory=list)  # when the files had last changed before

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        changes, sources, mistakes = _last_changes(experiment), {}, []
        for name, source in experiment.sources.items():
            try:
                sources[name] = checksum(source, experiment.folder)
            except DataError as error:
                mistakes.append(experiment.about(name, error))
        if mistakes:
            raise experiment.document.error(mistakes)
        files = {name: checksum(file, experiment.folder) for name, file in side_files(experiment).items()}
        return cls(experiment, sources, files | code_checksums(experiment), changes)

    @classmethod
    def of_code(cls, experiment: Experiment) -> Self:
        return cls(experiment, {}, code_checksums(experiment))

    def confirm(self) -> None:
        """Call this once all is read, since fits are stored under the checksums."""
        if _last_changes(self.experiment) != self.changes:
            raise RunError(
                f"The data or code of {self.experiment.name} changed while it was read. Run again."
            )

    @property
    def absent(self) -> list[str]:
        files = {name: self.inputs[name] for name in side_files(self.experiment)}
        return [name for name, value in [*self.sources.items(), *files.items()] if not value]

    def completed(self, stored: Results | None) -> dict[str, str]:
        """The inputs, with the stored checksum in place of a file that is absent."""
        then = stored.manifest.inputs if stored else {}
        return {name: found for name, now in sorted(self.inputs.items()) if (found := now or then.get(name))}

    def changed(self, stored: Results) -> list[str]:
        """The sources and inputs whose content is not that of the stored results."""
        data = {data.source: data.checksum for data in stored.manifest.data}
        files = {
            name: now for name, now in self.sources.items() if not self.experiment.sources[name].generate
        }
        pairs = [(files, data), (self.inputs, stored.manifest.inputs)]
        return [name for now, then in pairs for name in now if now[name] not in (None, then.get(name))]


def wanted_outputs(experiment: Experiment, target: Target) -> set[str]:
    needs = {METRICS[name].needs for name in experiment.all_metrics}
    return target.kept | target.outputs(needs.union(*(view.needs for view in experiment.views)))


def why_stale(checksums: Checksums, stored: Results) -> str | None:
    """A mistake that the stored results show, such as a metric that does not suit them, is raised."""
    manifest, tasks = stored.manifest, stored.tasks.values()
    experiment = checksums.experiment.resolved(manifest.defaults)
    if manifest.definition != definition(experiment):
        return "the experiment file has changed"
    if changed := checksums.changed(stored):
        return f"there are changes to {listing(changed)}"
    if mistakes := resolved_mistakes(experiment, {task.target for task in tasks}):
        raise experiment.document.error(mistakes)
    for target, outputs in {(task.target, task.outputs) for task in tasks}:
        if lacking := sorted(wanted_outputs(experiment, target).difference(outputs)):
            return f"a metric or view needs the fits' {listing(lacking)}, which were not kept"
    if not set(extract_keys(experiment, manifest.inputs)) <= set(manifest.extracts):
        return "a view needs more from the data"
    return None


def resolved_mistakes(experiment: Experiment, targets: Iterable[Target]) -> list[UserError]:
    """What can be found only once the targets and the default models are known."""
    mistakes = view_mistakes(experiment)
    one_sided = [metric for metric in experiment.all_metrics if metric in ("sensitivity", "specificity")]
    for target in targets:
        suitable = [name for name, metric in METRICS.items() if metric.accepts == target.problem]
        found = f"is not for {target.problem}, as which the target is read. Set `problem` if that is wrong"
        for name in (name for name in experiment.all_metrics if name not in suitable):
            mistakes.append(UserError(f"{name} {found}, or choose from {', '.join(suitable)}.", ("metrics",)))
        for index, view in enumerate(experiment.views):
            if view.accepts not in (None, target.problem):
                mistakes.append(UserError(f"This view {found}.", ("report", index, view.name)))
        if one_sided and len(target.classes) == 2 and target.positive is None:
            message = (
                f"{one_sided[0]} needs to know the positive class. The classes are {target.classes[0]!r} and "
                f"{target.classes[1]!r}: add `positive:` with one of them."
            )
            mistakes.append(UserError(message, ("metrics",)))
    return mistakes


def deliberate(experiment: Experiment) -> set[tuple[str, str]]:
    """The models and params that must not fail. A random draw may well be invalid."""
    models = experiment.models.items()
    return {(name, canonical(params)) for name, model in models for params in [{}, *model.swept()]}


def failures(experiment: Experiment, results: Results) -> pd.DataFrame:
    """The rows of the index that fail a run."""
    failed, counted = results.index[results.index["failed"] > 0], deliberate(experiment)
    return failed.loc[[key in counted for key in zip(failed["model"], failed["params"], strict=True)]]


def is_complete(checksums: Checksums, stored: Results) -> bool:
    """Whether a run has nothing to fit, to try again or to withdraw."""
    if why_stale(checksums, stored):
        return False
    experiment = checksums.experiment.resolved(stored.manifest.defaults)
    failed = {stored.data[name].source for name in failures(experiment, stored)["data"]}
    has_leftovers = stored.manifest.extracts != extract_keys(experiment, stored.manifest.inputs)
    outdated = {data.source for data in stored.manifest.data if data.rules < RULES}
    return not has_leftovers and not any(checksums.sources[source] for source in failed | outdated)
