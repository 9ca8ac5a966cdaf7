"""Mistakes in estimators and their arguments, found without fitting."""

import inspect
import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import product
from typing import Any

from reportgen.errors import Key, UserError, suggest
from reportgen.fitting.estimators import Estimator, defaults, find
from reportgen.spec.experiment import Experiment
from reportgen.spec.models import Model, Step, argument
from reportgen.targets.base import Target, mixins
from reportgen.transformers.base import Transformer

QUOTED = "'([^']+)'"


def estimator_mistakes(experiment: Experiment, target: type[Target] | None = None) -> Iterator[UserError]:
    """The target is known only once the data is read."""
    for name, features in experiment.features.items():
        for index, step in enumerate(features.steps):
            yield from _step_mistakes(step, "transform", ("features", name, "steps", index, step.name))
    for name, model in experiment.models.items():
        for index, step in enumerate(model.steps):
            key: Key = ("models", name, "steps", index, step.name)
            method = "predict" if step is model.steps[-1] else "transform"
            if mistakes := list(_step_mistakes(step, method, key)):
                yield from mistakes
            elif target and method == "predict" and (mistake := target.model_mistake(find(step.name))):
                yield UserError(f"{step.name} {mistake}", key)
        for key, values in model.varied():
            yield from _varied_mistakes(experiment, model, values, ("models", name, *key))


def _step_mistakes(step: Step, method: str, key: Key) -> Iterator[UserError]:
    try:
        kind = find(step.name)
    except UserError as error:
        yield UserError(str(error), key)
        return
    if not _is_estimator(step):
        yield UserError(
            f"{step.name} is not an estimator: it must be a class with `fit` and `{method}`.", key
        )
    elif method == "transform" and not hasattr(kind, method):
        yield UserError(f"{step.name} has no `transform`, so it can only be the last step of a model.", key)
    elif method == "predict" and (
        not hasattr(kind, method) or mixins(kind) & {"ClusterMixin", "OutlierMixin"}
    ):
        example = f" Write a pipeline as `name: [{step.name}, SVC]`." if hasattr(kind, "transform") else ""
        yield UserError(
            f"{step.name} is not a classifier or regressor, and a model must end in one.{example}", key
        )
    else:
        yield from _argument_mistakes(step, step.args, key)


def _is_estimator(step: Step) -> bool:
    try:
        return inspect.isclass(find(step.name)) and hasattr(find(step.name), "fit")
    except UserError:
        return False


def _argument_mistakes(step: Step, args: dict[str, Any], key: Key) -> Iterator[UserError]:
    """Each argument is tried alone, since an estimator stops at its first bad one."""
    kind = find(step.name)
    parameters = inspect.signature(kind).parameters.values()
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    required = [p.name for p in parameters if p.default is p.empty and p.kind is not p.VAR_KEYWORD]
    if missing := [name for name in required if name not in step.args]:
        yield UserError(f"{step.name} needs the argument {missing[0]!r}.", key)
        return
    for name, value in args.items():
        # A class that takes any keyword may know more than it declares, so only a near miss is a typo.
        is_doubted = not takes_any or get_close_matches(name, defaults(kind), cutoff=0.85)
        if name.partition("__")[0] not in defaults(kind) and is_doubted:
            yield UserError(
                f"{step.name} has no parameter {name!r}. {suggest(name, defaults(kind))}", (*key, name)
            )
            continue
        needed = {
            other: v for other, v in step.args.items() if other in required or name.startswith(f"{other}__")
        }
        try:
            check_values(Estimator.of(step.name, **needed | {name: value}).build(0, ()))
        except Exception as error:  # A constructor may raise anything.
            yield UserError(_explained(str(error)), (*key, name))


def _explained(message: str) -> str:
    """scikit-learn lists the options in a random order, and suggests none."""
    if found := re.search(r"(The '.*?' parameter of \S+) .*\{(.*?)\}.* Got '(.*)' instead", message):
        return f"{found[1]} can't be {found[3]!r}. {suggest(found[3], sorted(re.findall(QUOTED, found[2])))}"
    return message


def check_values(estimator: Any) -> None:
    nested = estimator.get_params().values() if hasattr(estimator, "get_params") else ()
    for part in (estimator, *nested):
        if isinstance(part, Transformer):
            part.check_arguments()
        elif hasattr(part, "_parameter_constraints") and not inspect.isclass(part):
            part._validate_params()


def _varied_mistakes(
    experiment: Experiment, model: Model, values: list[Any], key: Key
) -> Iterator[UserError]:
    parameter = str(key[-1])
    for features in model.features or experiment.features:
        if not (steps := experiment.reached(features, model, parameter)):
            owner = parameter.rpartition(".")[0]
            advice = suggest(owner, (step.short_name for step in experiment.steps(features, model)))
            yield UserError(f"With the feature set {features!r} there is no step {owner!r}. {advice}", key)
        for step, value in product(filter(_is_estimator, steps), values):
            yield from _argument_mistakes(step, {argument(parameter): value}, key)
