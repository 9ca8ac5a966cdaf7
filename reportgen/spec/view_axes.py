"""The axes that views name, and what `where` admits."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from reportgen.spec.base import same
from reportgen.spec.experiment import Experiment
from reportgen.spec.source import Source
from reportgen.spec.views import View

RATIO = "negatives_per_positive"
GENERATOR_AXES = ("classes", "per_class", "dimensions", "separation", "factors")
DATA_AXES = ("data", *GENERATOR_AXES, "replicate")
TASK_AXES = ("task", RATIO)
VIEW_AXES = (*DATA_AXES, *TASK_AXES, "features", "model", "size")
SIZE_WORDS = ("all", "smallest", "largest")

Place = dict[str, Any]  # a value for each axis that applies


class DataSet(Protocol):
    """What the manifest records of one."""

    @property
    def name(self) -> str: ...
    @property
    def source(self) -> str: ...
    @property
    def parameters(self) -> Mapping[str, float]: ...
    @property
    def replicate(self) -> int | None: ...


def ratio_tasks(source: Source) -> dict[str, Place]:
    """The tasks of a source that has several ratios, by name."""
    if source.tasks is None or len(set(source.tasks.negatives_per_positive)) < 2:
        return {}
    tags, ratios = source.tasks.one_vs_rest, source.tasks.negatives_per_positive
    return {f"{tag} 1:{ratio:g}": {"task": tag, RATIO: ratio} for tag in tags for ratio in ratios}


def place(experiment: Experiment, data: DataSet, task: str) -> Place:
    """Where a task lies: `data` is its source, and `task` its tag."""
    source = experiment.sources[data.source]
    found: Place = {"data": data.source, "task": task} | ratio_tasks(source).get(task, {})
    if source.generate:
        found |= {axis: values[0] for axis, values in source.generate.axes.items()}
        found |= {**data.parameters, "replicate": data.replicate or 1}
    return found


def is_wanted(view: View, axis: str, values: Iterable[object]) -> bool:
    """`values` are the names that one thing goes by."""
    return axis not in view.where or any(same(text, value) for value in values for text in view.where[axis])


def admits_place(view: View, found: Place, data: str, task: str) -> bool:
    names = {"data": data, "task": task}
    return all(is_wanted(view, axis, [found.get(axis), names.get(axis)]) for axis in (*DATA_AXES, *TASK_AXES))


def admits(experiment: Experiment, view: View, data: DataSet, task: str, features: str) -> bool:
    found = place(experiment, data, task)
    return admits_place(view, found, data.name, task) and is_wanted(view, "features", [features])
