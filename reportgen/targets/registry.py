"""The kinds of target, and the defaults that follow from them."""

from collections.abc import Iterable, Mapping

from reportgen.spec.base import Problem
from reportgen.spec.experiment import Defaults, Experiment
from reportgen.targets.base import Target
from reportgen.targets.classes import Classes

TARGETS: dict[Problem, type[Target]] = {target.problem: target for target in (Classes,)}


def defaults_for(experiment: Experiment, problems: Mapping[str, Problem], sparse: Iterable[str]) -> Defaults:
    """`problems` is by source, and `sparse` are the sources whose automatic features are."""
    target = TARGETS[next(iter(problems.values()), "classification")]
    return Defaults(
        problem=target.problem,
        metrics=target.default_metrics(experiment),
        models=target.default_models(sparse=False),
        models_on={source: target.default_models(sparse=True) for source in sparse},
    )
