"""Checksums of the files that an experiment reads, as far as they are on this machine."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from reportgen.data.locate import checksum, paths
from reportgen.data.storage import walk
from reportgen.errors import DataError, RunError
from reportgen.files import canonical
from reportgen.results.current import why_stale
from reportgen.results.store import Results
from reportgen.spec.definition import code_checksums, extracts, own_modules, scores_key, used_packages
from reportgen.spec.experiment import Experiment
from reportgen.spec.source import File

if TYPE_CHECKING:
    from reportgen.data.dataset import Dataset

SCORES = "scores"


def predictions_input(model: str) -> str:
    return f"predictions of {model}"


def side_files(experiment: Experiment) -> dict[str, File]:
    """Predictions and scores made elsewhere, by their names in the manifest's `inputs`."""
    models = experiment.models_for().items()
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
class Contents:
    experiment: Experiment
    stored: Results | None
    sources: dict[str, str | None]  # None where the data is absent
    inputs: dict[str, str]  # The stored checksum stands in for a file that is absent.
    absent_files: frozenset[str]
    changes: list[int]  # when the files had last changed, before the checksums were taken
    loaded: dict[str, "Dataset"] = field(default_factory=dict)  # sources that have been read already

    @classmethod
    def of(cls, experiment: Experiment, stored: Results | None) -> "Contents":
        changes = _last_changes(experiment)
        sources, mistakes = {}, []
        for name, source in experiment.sources.items():
            try:
                sources[name] = checksum(source, experiment.folder)
            except DataError as error:
                mistakes.append(experiment.about(name, error))
        if mistakes:
            raise experiment.document.error(mistakes)
        files = {name: checksum(file, experiment.folder) for name, file in side_files(experiment).items()}
        names = {*files, *(f"module {package}" for package in used_packages(experiment))}
        inputs = {
            name: value for name, value in (stored.manifest.inputs if stored else {}).items() if name in names
        }
        inputs |= {name: value for name, value in files.items() if value} | code_checksums(experiment)
        absent = frozenset(name for name, value in files.items() if not value)
        return cls(experiment, stored, sources, dict(sorted(inputs.items())), absent, changes)

    def confirm(self) -> None:
        """Call this once all is read, since fits are stored under the checksums."""
        if _last_changes(self.experiment) != self.changes:
            raise RunError(
                f"The data or code of {self.experiment.name} changed while it was read. Run again."
            )

    @property
    def absent(self) -> list[str]:
        return [*(name for name, value in self.sources.items() if not value), *sorted(self.absent_files)]

    @property
    def extract_keys(self) -> tuple[str, ...]:
        keys = [extract.key for extract in extracts(self.experiment, self.inputs)]
        return tuple(sorted(filter(None, [*keys, scores_key(self.experiment)])))

    def present(self, name: str) -> File:
        file = side_files(self.experiment)[name]
        if name in self.absent_files:
            raise DataError(f"There is no file {file.path}. Paths are relative to the experiment file.")
        return file

    def changed(self) -> list[str]:
        """The sources and inputs whose content is not that of the stored results."""
        manifest = self.stored.manifest if self.stored else None
        then = {data.source: data.checksum for data in manifest.data} if manifest else {}
        files = [name for name, source in self.experiment.sources.items() if not source.generate]
        sources = [name for name in files if self.sources[name] not in (None, then.get(name))]
        return sources + [
            n for n, value in self.inputs.items() if not manifest or manifest.inputs.get(n) != value
        ]

    def are_stored(self) -> bool:
        """Whether a run has nothing to do."""
        if self.stored is None or why_stale(self.experiment, self.stored) or self.changed():
            return False
        can_retry = any(
            self.sources[self.stored.data[name].source]
            for name in failures(self.experiment, self.stored)["data"]
        )
        return self.stored.manifest.extracts == self.extract_keys and not can_retry


def deliberate(experiment: Experiment) -> set[tuple[str, str]]:
    """The models and params that must not fail. A random draw may well be invalid."""
    models = experiment.models_for().items()
    return {(name, canonical(params)) for name, model in models for params in [{}, *model.swept()]}


def failures(experiment: Experiment, results: Results) -> pd.DataFrame:
    """The rows of the index that fail a run."""
    failed, counted = results.index[results.index["failed"] > 0], deliberate(experiment)
    return failed.loc[[key in counted for key in zip(failed["model"], failed["params"], strict=True)]]
