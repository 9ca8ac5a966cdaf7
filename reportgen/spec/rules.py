"""Rules that tie the keys of an experiment file, and those of its views, to each other."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from math import prod
from typing import Any

from reportgen import limits
from reportgen.errors import Key, UserError, suggest
from reportgen.spec.base import same
from reportgen.spec.experiment import ALL, BASELINE, NO_FEATURES, Experiment
from reportgen.spec.models import INNER_FOLDS, Model
from reportgen.spec.private import is_secret
from reportgen.spec.source import METHODS_OF, Source, Splitting
from reportgen.spec.views import GENERATOR_AXES, RATIO, Mistakes, View, ratio_tasks

Levels = dict[str, list[Any]]  # the values of each axis

_AXIS_KEYS = ("rows", "columns", "gap", "x", "lines", "average")
_REPORTED_AXES = ("data", "task", "features", "model", "size")


def rule_mistakes(experiment: Experiment) -> Iterator[UserError]:
    references = list(_references(experiment))
    yield from references
    yield from _test_files(experiment)
    if not references:
        yield from list(_too_large(experiment)) or _unused(experiment)


def _unknown(names: Sequence[str], known: Collection[str], what: str, key: Key) -> Iterator[UserError]:
    for index, name in enumerate(names):
        if name not in known:
            yield UserError(f"There is no {what} {name!r}. {suggest(name, known)}", (*key, index))


def _references(experiment: Experiment) -> Iterator[UserError]:
    yield from _unknown(experiment.focus, experiment.data, "source", ("focus",))
    for name, features in experiment.features.items():
        yield from _unknown(features.data, experiment.data, "source", ("features", name, "data"))
        yield from _unknown(features.union, experiment.features, "feature set", ("features", name, "union"))
        if name == NO_FEATURES:
            yield UserError("The baseline's feature set has this name. Choose another.", ("features", name))
    for name, model in experiment.models.items():
        yield from _secrets(name, model)
        yield from _unknown(model.data, experiment.data, "source", ("models", name, "data"))
        yield from _unknown(model.features, experiment.features, "feature set", ("models", name, "features"))
        if name == BASELINE:
            yield UserError("The baseline has this name. Choose another.", ("models", name))
    try:
        TopologicalSorter({name: features.union for name, features in experiment.features.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        yield UserError(f"The union contains itself: {' -> '.join(cycle)}.", ("features", cycle[0], "union"))


def _secrets(name: str, model: Model) -> Iterator[UserError]:
    for key, values in model.varied():
        if is_secret(values, str(key[-1])):
            yield UserError(
                "These values name their results, so they are published, and one looks like an absolute "
                "path, an address or a credential. Use a relative path, or a model for each value.",
                ("models", name, *key),
            )


def _test_files(experiment: Experiment) -> Iterator[UserError]:
    all_have_one = all(source.test for source in experiment.data.values())
    for name, source in experiment.sources.items():
        is_its_split = all_have_one or "split" in experiment.data[name].model_fields_set
        split = source.split
        is_drawn = split.method != Splitting().method or "folds" in split.model_fields_set
        if source.test and is_its_split and is_drawn:
            message = "A `test` file is the test set, so `split` can only give `repeats` and `groups`."
            yield UserError(message, ("data", name, "test"))


def _unused(experiment: Experiment) -> Iterator[UserError]:
    for name, model in experiment.models.items():
        if not any(experiment.features_for(source, model) for source in experiment.data):
            yield UserError("No source and feature set are left to fit this model on.", ("models", name))
        places = ((source, point) for source, keys in experiment.data.items() for point in _points(keys))
        if model.vary_on and not any(model.is_varied_on(*place) for place in places):
            message = "No data set has these values. The axes are `data` and a generator's parameters."
            yield UserError(message, ("models", name, "vary_on"))


def fits_per_split(experiment: Experiment, source: str, point: Mapping[str, float]) -> int:
    """With the inner fits of `tune`."""
    fits = 0
    for model in experiment.models.values():
        varied = len(model.swept()) + (model.sample.draws if model.sample else 0)
        settings = len(experiment.features_for(source, model)) * (
            1 + varied * model.is_varied_on(source, point)
        )
        fits += settings * (1 + INNER_FOLDS * prod(map(len, model.tune.values())) if model.tune else 1)
    return fits


def _data_sets(source: Source) -> int:
    generator = source.generate
    return generator.replicates * prod(map(len, generator.axes.values())) if generator else 1


def _points(source: Source) -> list[dict[str, float]]:
    return source.generate.points() if source.generate else [{}]


def planned_splits(source: Source, folds: int) -> int:
    """Over all the tasks of one data set."""
    tasks = (
        len(source.tasks.one_vs_rest) * (len(source.tasks.negatives_per_positive) or 1) if source.tasks else 1
    )
    return tasks * (len(source.sizes.train) if source.sizes else 1) * source.split.repeats * folds


def too_many_fits(fits: int) -> Iterator[UserError]:
    if fits > limits.FITS:
        yield UserError(
            f"This asks for at least {fits:,} fits, and the limit is {limits.FITS:,}. "
            "Use fewer repeats, folds or settings, or divide it into several experiments.",
            ("split",),
        )


def planned_fits(experiment: Experiment) -> int:
    """At least so many. The data decides on leave-one-out, on folds from a column and on default models."""
    fits = 0
    for name, source in experiment.sources.items():
        folds = source.split.folds if source.split.method in METHODS_OF["folds"] and not source.test else 1
        splits = planned_splits(source, folds) * (source.generate.replicates if source.generate else 1)
        fits += splits * sum(max(fits_per_split(experiment, name, point), 1) for point in _points(source))
    return fits


def _too_large(experiment: Experiment) -> Iterator[UserError]:
    if (data_sets := sum(map(_data_sets, experiment.sources.values()))) > limits.DATA_SETS:
        message = f"This makes {data_sets:,} data sets; the limit is {limits.DATA_SETS:,}. Use fewer."
        yield UserError(message, ("data",))
    else:
        yield from too_many_fits(planned_fits(experiment))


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
