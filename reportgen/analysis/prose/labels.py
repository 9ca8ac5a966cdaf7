"""The names that readers see."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reportgen.analysis.scores.metrics import METRICS
from reportgen.results.read import Results
from reportgen.results.records import DEFAULTS
from reportgen.spec.experiment import ALL, BASELINE, NO_FEATURES, Experiment
from reportgen.spec.models import Chain
from reportgen.spec.source import WHOLE, Source


@dataclass(frozen=True)
class Labels:
    experiment: Experiment
    results: Results
    with_features: bool  # whether feature sets vary, and so belong in a setting's name

    @cached_property
    def _known(self) -> dict[str, dict[Any, str]]:
        experiment, data = self.experiment, self.results.data.items()
        sources = _distinct(experiment.sources)
        models = experiment.models if experiment.data else {}
        return {
            "source": sources,
            "data": {name: _data(sources[one.source], one.parameters, one.replicate) for name, one in data},
            "point": {name: _data(sources[one.source], one.parameters) for name, one in data},
            "features": _distinct(experiment.features),
            "model": {BASELINE: "Baseline"} | _distinct(models, "Baseline"),
            "params": {DEFAULTS: "defaults"},
            "size": {WHOLE: "all"},
            "metric": {name: metric.label for name, metric in METRICS.items()},
        }

    def __call__(self, axis: str, value: Any) -> str:
        if axis == "params" and value != DEFAULTS:
            return assignments(json.loads(value))
        return self._known.get(axis, {}).get(value, str(value))

    def point(self, data: str) -> str:
        """A data set's label without its replicate."""
        return self("point", data)

    def place(self, data: str, task: str) -> str:
        """Where a score was got: the data set, and the task if there are tasks."""
        return self.point(data) if task == ALL else f"{self.point(data)}: {task}"

    def setting(self, features: str, model: str, params: str = DEFAULTS) -> str:
        label = self("model", model)
        if self.with_features and features != NO_FEATURES:
            is_alone = list(self.experiment.models) == [model]
            label = self("features", features) if is_alone else f"{label} on {self('features', features)}"
        return label if params == DEFAULTS else f"{label} ({self('params', params)})"

    def setting_name(self, features: str, model: str, params: str) -> str:
        """What the export calls it."""
        name = f"{features}/{model}" if self.with_features and features != NO_FEATURES else model
        return name if params == DEFAULTS else f"{name} {params}"

    def metric(self, name: str, tasks: set[tuple[str, str]]) -> str:
        """A class metric of tasks without a positive class is a macro average."""
        known = self.results.tasks
        macro = {known[task].target.positive is None for task in tasks if task in known}
        label = METRICS[name].label
        if not METRICS[name].per_class or True not in macro:
            return label
        return f"{label} (macro where no class is positive)" if False in macro else f"macro {label}"


def _distinct(entries: Mapping[str, Chain | Source], *taken: str) -> dict[str, str]:
    """Scores are grouped by their labels, so those that are shared get the name added."""
    labels = {name: entry.label or name for name, entry in entries.items()}
    uses = Counter([*labels.values(), *taken])
    return {name: label if uses[label] == 1 else f"{label} ({name})" for name, label in labels.items()}


def assignments(params: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {value_text(value)}" for name, value in params.items())


def value_text(value: Any) -> str:
    """As typed, since 1 and 1.0 can mean different things."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else str(value)


def point_text(parameters: Mapping[str, float]) -> str:
    """Of a generator."""
    return ", ".join(f"{name} = {value:g}" for name, value in parameters.items())


def _data(source: str, parameters: dict[str, Any], replicate: int | None = None) -> str:
    details = ", ".join(filter(None, [point_text(parameters), f"replicate {replicate}" if replicate else ""]))
    return f"{source} ({details})" if details else source
