"""A pipeline as a graph of hashable nodes, so that pipelines which begin alike share their work."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from reportgen.evaluation.estimators import Estimator
from reportgen.spec.models import Params

Form = Literal["values", "table", "numbers", "codes", "matrix"]


@dataclass(frozen=True)
class Input:
    """Columns of the data set, in the form that the next step wants."""

    form: Form
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Apply:
    """A transformer, or at the end a classifier, fitted on what its parent gives."""

    estimator: Estimator
    parent: "Node"


@dataclass(frozen=True)
class Join:
    """Features side by side."""

    parts: "tuple[Node, ...]"


Node = Input | Apply | Join


def lineage(node: Node) -> Iterator[Node]:
    """The node and all that it is made from."""
    yield node
    for parent in [node.parent] if isinstance(node, Apply) else node.parts if isinstance(node, Join) else []:
        yield from lineage(parent)


def with_params(pipeline: Apply, params: Params) -> Apply:
    """A bare name is a parameter of the last step, and `Step.parameter` one of the steps of that name."""
    for name, value in params.items():
        step, _, parameter = name.rpartition(".")
        last = pipeline.estimator
        if not step or _is_named(last, step):
            pipeline = replace(pipeline, estimator=Estimator.of(last.name, **last.args | {parameter: value}))
        if step:
            pipeline = replace(pipeline, parent=_with_argument(pipeline.parent, step, {parameter: value}))
    return pipeline


def _with_argument(node: Node, step: str, argument: Params) -> Node:
    match node:
        case Apply(estimator, parent):
            if _is_named(estimator, step):
                estimator = Estimator.of(estimator.name, **estimator.args | argument)
            return Apply(estimator, _with_argument(parent, step, argument))
        case Join(parts):
            return Join(tuple(_with_argument(part, step, argument) for part in parts))
    return node


def _is_named(estimator: Estimator, step: str) -> bool:
    return f".{estimator.name}".endswith(f".{step}")
