"""A pipeline as a graph of hashable nodes, so that pipelines which begin alike share their work."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, cast

import numpy as np
import pandas as pd

from reportgen.data.dataset import Dataset
from reportgen.fitting.estimators import Estimator
from reportgen.results.records import Ints
from reportgen.spec.models import Params, argument, reaches

Form = Literal["values", "table", "numbers", "codes", "matrix"]


@dataclass(frozen=True)
class Input:
    """Columns of the data set, in the form that the next step wants."""

    form: Form
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Apply:
    """A transformer, or at the end a predictor, fitted on what its parent gives."""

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
    for parameter, value in params.items():
        pipeline = cast(Apply, _with_value(pipeline, parameter, value, is_last=True))
    return pipeline


def _with_value(node: Node, parameter: str, value: Any, is_last: bool = False) -> Node:
    match node:
        case Apply(estimator, parent):
            if reaches(parameter, estimator.name, is_last):
                estimator = Estimator.of(estimator.name, **estimator.args | {argument(parameter): value})
            return Apply(estimator, _with_value(parent, parameter, value))
        case Join(parts):
            return Join(tuple(_with_value(part, parameter, value) for part in parts))
    return node


@dataclass
class Inputs:
    """A data set's columns in the forms that estimators take. Nothing here learns, so it serves all folds."""

    dataset: Dataset
    used: Ints | None = None  # the rows that folds will ask for, if not all
    memo: dict[Hashable, Any] = field(default_factory=dict)  # Shortcuts keep their own entries here too.

    def all(self, node: Input) -> Any:
        if node not in self.memo:
            self.memo[node] = self._make(node)
        return self.memo[node]

    def take(self, node: Input, rows: Ints) -> Any:
        return self.all(node).iloc[rows] if node.form == "table" else self.all(node)[rows]

    def _make(self, node: Input) -> Any:
        table = self.dataset.frame[list(node.columns)]
        match node.form:
            case "matrix":
                return self.dataset.matrix
            case "values":
                return table.iloc[:, 0].fillna("").to_numpy(dtype=object)
            case "codes":  # These encode as the categories' names would, with gaps last, only faster.
                codes = [pd.factorize(table[name], sort=True, use_na_sentinel=False)[0] for name in table]
                return np.column_stack(codes)
            case "numbers":
                return np.column_stack([_as_numbers(table[name]) for name in table])
        return table


def _as_numbers(column: pd.Series) -> pd.Series:
    return (column - pd.Timestamp(0)) / pd.Timedelta(days=1) if column.dtype.kind == "M" else column
