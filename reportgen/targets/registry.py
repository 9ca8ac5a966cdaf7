"""The kinds of target, and the defaults that follow from them."""

from collections.abc import Iterable, Mapping

from reportgen.errors import UserError
from reportgen.spec.base import Problem
from reportgen.spec.experiment import Defaults, Experiment
from reportgen.spec.source import Source
from reportgen.targets.base import Cells, Target
from reportgen.targets.classes import Classes
from reportgen.targets.numbers import Numbers

TARGETS: dict[Problem, type[Target]] = {target.problem: target for target in (Classes, Numbers)}


def target_of(cells: Cells, source: Source) -> type[Target]:
    if source.problem:
        return TARGETS[source.problem]
    return Numbers if not source.tasks and cells.are_measurements else Classes


def defaults_for(experiment: Experiment, problems: Mapping[str, Problem], sparse: Iterable[str]) -> Defaults:
    """`problems` is by source, and `sparse` are the sources whose automatic features are."""
    if len(sources := {problem: source for source, problem in problems.items()}) > 1:
        both = " and ".join(f"{source} is {problem}" for problem, source in sources.items())
        mistake = UserError(
            f"The sources must pose one problem, but {both}. Set `problem`, or part them.", ("data",)
        )
        raise experiment.document.error([mistake])
    target = TARGETS[next(iter(problems.values()), experiment.problem or "classification")]
    return Defaults(
        problem=target.problem,
        metrics=target.default_metrics(experiment),
        models=target.default_models(sparse=False),
        models_on={source: target.default_models(sparse=True) for source in sparse},
    )
