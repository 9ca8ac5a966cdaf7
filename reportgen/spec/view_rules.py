"""Mistakes in `report` that can be found before anything is fitted."""

from collections.abc import Iterator
from typing import Any

from reportgen.errors import Key, UserError, suggest
from reportgen.spec import views
from reportgen.spec.base import same
from reportgen.spec.experiment import ALL, BASELINE, NO_FEATURES, Experiment
from reportgen.spec.source import Source
from reportgen.spec.view_axes import GENERATOR_AXES, RATIO, SIZE_WORDS, ratio_tasks

Levels = dict[str, list[Any]]  # the values of each axis
Mistakes = Iterator[tuple[Key, str]]

_AXIS_KEYS = ("rows", "columns", "gap", "x", "lines", "average")
_REPORTED_AXES = ("data", "task", "features", "model", "size")
_CLASS_METRICS = ("precision", "recall", "sensitivity", "specificity", "f1", *sorted(views.RANKING_METRICS))
_SHOWS_REPORTED = (views.TableView, views.PerClassView, views.CurveView, views.CompareView, views.TextView)
_USELESS_KEYS = {
    "text": ("where", "best", "average", "headline"),
    "table": ("headline",),
    "projection": ("best", "average"),
    "errors": ("average", "headline"),
}


def view_mistakes(experiment: Experiment) -> list[UserError]:
    return [
        UserError(message, ("report", index, entry.name, *key))
        for index, entry in enumerate(experiment.report or ())
        for rule in (_input, _axes, _values, _keys)
        for key, message in rule(experiment, entry)
    ]


def _levels(experiment: Experiment) -> Levels:
    levels: Levels = {axis: [] for axis in _REPORTED_AXES}
    levels["data"] += experiment.sources
    levels["features"] += [*experiment.features, NO_FEATURES]
    levels["model"] += [*experiment.models_for(), BASELINE]
    levels["size"] += SIZE_WORDS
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


def _swept(experiment: Experiment) -> list[str]:
    return [name for model in experiment.models_for().values() for name in model.sweep]


def _input(experiment: Experiment, entry: views.ReportEntry) -> Mistakes:
    """Whether the experiment makes what the view shows."""
    sources, models = experiment.sources.values(), experiment.models_for().values()
    slices = [column for source in sources for column in source.slices]
    match entry.view:
        case view if not sources and not isinstance(view, _SHOWS_REPORTED):
            yield (), "This view needs `data`, and the experiment has only `scores`."
        case views.ErrorsView() if not experiment.publish.items:
            yield (), "This view shows single items. Allow that with `publish: {items: true}`."
        case views.TuningView() if not any(model.sweep or model.sample or model.tune for model in models):
            yield (), "This view needs a model with `sweep`, `sample` or `tune`."
        case views.SlicesView() if not slices:
            yield (), "Name the columns at the top of the file, as in `slices: [publisher]`."
        case views.SlicesView(by=columns):
            for column in (column for column in columns if column not in slices):
                yield ("by",), f"{column!r} is not in `slices`. {suggest(column, slices)}"
        case views.CurveView(x="size") if not experiment.scores and not any(s.sizes for s in sources):
            yield (
                ("x",),
                "A curve over `size` needs `sizes`, as in `sizes: [10, 50, all]`. Or give another `x`.",
            )


def _axes(experiment: Experiment, entry: views.ReportEntry) -> Mistakes:
    axes = list(_levels(experiment))
    numeric = [axis for axis in axes if axis in ("size", RATIO, *GENERATOR_AXES)]
    choices = dict.fromkeys(_AXIS_KEYS, axes) | {"x": [*numeric, *_swept(experiment)]}
    seen: dict[str, str] = {}
    for key in _AXIS_KEYS:
        named = getattr(entry.view, key, None) or []
        for axis in [named] if isinstance(named, str) else named:
            if axis not in choices[key]:
                yield (
                    (key,),
                    f"{axis!r} is not an axis that `{key}` can take here. {suggest(axis, choices[key])}",
                )
            elif axis in seen:
                yield (key,), f"{axis!r} is in `{seen[axis]}` already. Name an axis once."
            seen[axis] = key
    for axis in {*entry.view.best} & {*entry.view.average}:
        yield ("best",), f"Take either the best or the average of {axis!r}."


def _values(experiment: Experiment, entry: views.ReportEntry) -> Mistakes:
    levels = _levels(experiment)
    for axis, texts in entry.view.where.items():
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
    if axis == "size":
        return text.isdecimal() and any(s.sizes and min(s.sizes.train) < 1 for s in sources.values())
    return axis == "data" and any(s.generate and text.startswith(f"{name} ") for name, s in sources.items())


def _keys(experiment: Experiment, entry: views.ReportEntry) -> Mistakes:
    view = entry.view
    for key in (key for key in _USELESS_KEYS.get(entry.name, ()) if getattr(view, key)):
        yield (key,), f"`{key}` has no meaning for `{entry.name}`. Remove it."
    for key in (key for key in ("show",) if getattr(view, key, None) in ([], ["runs"])):
        yield (key,), "This leaves nothing to show. Name a chart or a table."
    if view.headline and view is not next(other for other in experiment.views if other.headline):
        yield ("headline",), "An earlier view is the headline already. Keep one."
    match view:
        case views.TableView(gap=str(), summary=[_, *_]):
            yield ("gap",), "Give `gap` and `summary` a table each."
        case views.PerClassView(metrics=metrics):
            for metric in (metric for metric in metrics if metric not in _CLASS_METRICS):
                yield (
                    ("metrics",),
                    f"{metric!r} has no value per class. Choose from {', '.join(_CLASS_METRICS)}.",
                )
        case views.ProjectionView(where=where):
            for axis in where.keys() & {"model", "size"}:
                yield ("where", axis), f"A projection has no {axis}: it shows all items of a feature set."
        case views.TuningView(average=axes) | views.CompareView(average=axes):
            for axis in {*axes} & {"features", "model"}:
                yield ("average",), f"This view sets each value of {axis!r} apart, so it can't average them."
