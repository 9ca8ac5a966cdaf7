"""Mistakes in `report` that can be found before anything is fitted."""

from typing import Any

from reportgen.errors import UserError, suggest
from reportgen.spec.base import same
from reportgen.spec.experiment import ALL, BASELINE, NO_FEATURES, Experiment
from reportgen.spec.source import Source
from reportgen.spec.views import GENERATOR_AXES, RATIO, Mistakes, View, ratio_tasks

Levels = dict[str, list[Any]]  # the values of each axis

_AXIS_KEYS = ("rows", "columns", "gap", "x", "lines", "average")
_REPORTED_AXES = ("data", "task", "features", "model", "size")


def view_mistakes(experiment: Experiment) -> list[UserError]:
    return [
        UserError(message, ("report", index, view.name, *key))
        for index, view in enumerate(experiment.views)
        for rule in (_keys, _axes, _values)
        for key, message in rule(experiment, view)
    ]


def _levels(experiment: Experiment) -> Levels:
    levels: Levels = {axis: [] for axis in _REPORTED_AXES}
    levels["data"] += experiment.sources
    levels["features"] += [*experiment.features, NO_FEATURES]
    levels["model"] += [*experiment.models, BASELINE]
    levels["size"] += ["all", "smallest", "largest"]
    for source in experiment.sources.values():
        for axis, values in _source_levels(source).items():
            levels.setdefault(axis, []).extend(values)
    return levels


def _source_levels(source: Source) -> Levels:
    levels: Levels = {"task": [*source.tasks.one_vs_rest, *ratio_tasks(source)] if source.tasks else [ALL]}
    if source.sizes:
        levels["size"] = [size for size in source.sizes.train if size > 1]
    if source.tasks and ratio_tasks(source):
        levels[RATIO] = source.tasks.negatives_per_positive
    if source.generate:
        levels |= {**source.generate.axes, "replicate": list(range(1, source.generate.replicates + 1))}
    return levels


def _axes(experiment: Experiment, view: View) -> Mistakes:
    axes = list(_levels(experiment))
    numeric = [axis for axis in axes if axis in ("size", RATIO, *GENERATOR_AXES)]
    swept = [name for model in experiment.models.values() for name in model.sweep]
    choices = dict.fromkeys(_AXIS_KEYS, axes) | {"x": [*numeric, *swept]}
    seen: dict[str, str] = {}
    for key in _AXIS_KEYS:
        named = getattr(view, key, None) or []
        for axis in [named] if isinstance(named, str) else named:
            if axis not in choices[key]:
                advice = suggest(axis, choices[key])
                yield (key,), f"{axis!r} is not an axis that `{key}` can take here. {advice}"
            elif axis in seen:
                yield (key,), f"{axis!r} is in `{seen[axis]}` already. Name an axis once."
            seen[axis] = key
    for axis in {*view.best} & {*view.average}:
        yield ("best",), f"Take either the best or the average of {axis!r}."


def _values(experiment: Experiment, view: View) -> Mistakes:
    levels = _levels(experiment)
    for axis, texts in view.where.items():
        if axis not in levels:
            yield ("where", axis), f"This experiment has no axis {axis!r}. {suggest(axis, levels)}"
            continue
        for text in texts:
            if not any(same(text, value) for value in levels[axis]) and not _may_come(experiment, axis, text):
                yield ("where", axis), f"There is no {axis} {text!r}. {suggest(text, levels[axis])}"


def _may_come(experiment: Experiment, axis: str, text: str) -> bool:
    """Some values are known only once the files are read."""
    sources = experiment.sources
    if experiment.scores and axis in _REPORTED_AXES:
        return axis != "size" or text.isdecimal()
    if axis == "model":
        return not experiment.models
    if axis == "size":
        return text.isdecimal() and any(s.sizes and min(s.sizes.train) < 1 for s in sources.values())
    return axis == "data" and any(s.generate and text.startswith(f"{name} ") for name, s in sources.items())


def _keys(experiment: Experiment, view: View) -> Mistakes:
    if not experiment.data and not view.shows_reported:
        yield (), "This view needs `data`, and the experiment has only `scores`."
        return
    yield from view.mistakes(experiment)
    for key in view.useless_keys:
        if getattr(view, key):
            yield (key,), f"`{key}` has no meaning for `{view.name}`. Remove it."
    if getattr(view, "show", None) in ([], ["runs"]):
        yield ("show",), "This leaves nothing to show. Name a chart or a table."
    for axis in sorted({*view.average} & {"features", "model"}) if view.sets_settings_apart else ():
        yield ("average",), f"This view sets each value of {axis!r} apart, so it can't average them."
    if view.headline and view is not next(other for other in experiment.views if other.headline):
        yield ("headline",), "An earlier view is the headline already. Keep one."
