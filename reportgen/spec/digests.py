"""Digests of the parts of an experiment file that decide what is stored. Wording and order are in none."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from reportgen.files import digest
from reportgen.spec.base import Entry
from reportgen.spec.code import code_checksum, own_files, packages
from reportgen.spec.experiment import Experiment
from reportgen.spec.models import Chain, Features, Model
from reportgen.spec.source import Source


def _keys(entry: Entry, *ignored: str) -> dict[str, Any]:
    """Defaults are left out, so that a new key in a later release changes no digest."""
    return entry.model_dump(mode="python", exclude_defaults=True, exclude={"label", *ignored})


def source_keys(source: Source) -> dict[str, Any]:
    """What decides the tasks and splits of any one data set of a source."""
    return _keys(source, "download", "slices", "generate")


def reading_keys(source: Source) -> dict[str, Any]:
    """What decides the features, given the content."""
    of_tasks = ["problem", "positive", "tasks", "split", "sizes"]
    keys = _keys(source, "download", "slices", "generate", "path", "test", *of_tasks)
    keys.get("metadata", {}).pop("path", None)
    split = source.split  # The inner folds of `tune` follow its groups and its times.
    return keys | {"split": [split.groups, split.column, *([split.gap] if split.time_column else [])]}


def definition(experiment: Experiment) -> str:
    """Of a resolved experiment."""
    sources = {
        name: [source_keys(source), source.generate and _keys(source.generate)]
        for name, source in experiment.sources.items()
    }
    features = {name: _keys(features) for name, features in experiment.features.items()}
    models = {name: [_keys(model), _tuned_on(experiment, model)] for name, model in experiment.models.items()}
    return digest(experiment.seed, sources, features, models, scores_key(experiment))


def scores_key(experiment: Experiment) -> str:
    problem = [experiment.problem] if experiment.problem else []  # It decides on the default metric.
    return digest(_keys(experiment.scores), experiment.metrics[0], *problem) if experiment.scores else ""


def _tuned_on(experiment: Experiment, model: Model) -> str | None:
    return experiment.metrics[0] if model.tune else None


def _code(chain: Chain, inputs: Mapping[str, str]) -> list[str]:
    return [inputs[name] for package in sorted(packages(chain)) if (name := f"module {package}") in inputs]


def features_key(experiment: Experiment, name: str, inputs: Mapping[str, str]) -> str:
    features = experiment.features.get(name, Features())
    parts = [features_key(experiment, part, inputs) for part in features.union]
    return digest(_keys(features, "data", "union"), parts, _code(features, inputs))


def model_key(experiment: Experiment, model: Model, inputs: Mapping[str, str]) -> str:
    keys = _keys(model, "data", "features", "sweep", "sample", "vary_on")
    return digest(keys, _tuned_on(experiment, model), _code(model, inputs))


def used_packages(experiment: Experiment) -> set[str]:
    chains = [*experiment.features.values(), *experiment.models.values()]
    return {package for chain in chains for package in packages(chain)}


def own_modules(experiment: Experiment) -> dict[str, list[Path]]:
    found = map(own_files, used_packages(experiment))
    return {name: files for modules in found for name, files in modules.items()}


def code_checksums(experiment: Experiment) -> dict[str, str | None]:
    """None for a library, and for a module that is absent."""
    return {f"module {package}": code_checksum(package) for package in used_packages(experiment)}


@dataclass(frozen=True)
class Extract:
    """Something of a source's data that the pages need."""

    kind: Literal["evidence", "slices", "shown", "projection"]
    source: str
    key: str
    column: str = ""


def extracts(experiment: Experiment, inputs: Mapping[str, str]) -> list[Extract]:
    features = {
        name: [features_key(experiment, name, inputs), f.data] for name, f in experiment.features.items()
    }
    projections = [view.where for view in experiment.views if view.projects]
    found = []
    for name, source in experiment.sources.items():
        found.append(Extract("evidence", name, digest("evidence", name, features)))
        if projections:
            found.append(Extract("projection", name, digest("projection", name, [projections, features])))
        # A column is an extract of its own, so that it can be withdrawn where the data is absent.
        columns: dict[Any, list[str]] = {"slices": source.slices, "shown": experiment.publish.columns}
        found += [
            Extract(kind, name, digest(kind, name, column), column)
            for kind, listed in columns.items()
            for column in dict.fromkeys(listed)
        ]
    return found


def extract_keys(experiment: Experiment, inputs: Mapping[str, str]) -> tuple[str, ...]:
    keys = [extract.key for extract in extracts(experiment, inputs)]
    return tuple(sorted(filter(None, [*keys, scores_key(experiment)])))
