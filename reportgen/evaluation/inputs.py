"""A data set's columns in the forms that estimators take."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from reportgen.data.dataset import Dataset
from reportgen.evaluation.pipeline import Input
from reportgen.results.records import Ints


@dataclass
class Inputs:
    """Nothing here learns, so it serves all folds."""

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
