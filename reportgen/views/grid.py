"""Cells laid out in a table by their labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.analysis.metrics import METRICS
from reportgen.spec.source import WHOLE
from reportgen.views import labels
from reportgen.views.labels import DATA, SETTING, TASK
from reportgen.views.parts import Cell, Table
from reportgen.views.selection import Selection
from reportgen.views.summary import NOT_RUN

METRIC = "Metric"
EQUAL = 1e-12  # Means that differ by less differ only in the order of their sums.


@dataclass(frozen=True)
class Grid:
    rows: Sequence[str]
    columns: Sequence[str]  # The last one heads the columns, and the others their groups.

    def table(self, cells: pd.DataFrame, title: str, caption: str) -> Table:
        """`cells` has the label columns, and a `Cell` in `cell`."""
        rows = [axis for axis in self.rows if (cells[axis] != "").any()]
        down, across = _keys(cells, rows), _keys(cells, self.columns)
        keys = zip(*(cells[axis] for axis in (*rows, *self.columns)), strict=True)
        found = dict(zip(keys, cells["cell"], strict=True))
        body = [
            [*map(_heading, rows, row), *(found.get((*row, *column), NOT_RUN) for column in across)]
            for row in down
        ]
        *outer, inner = self.columns
        header = [labels.title({inner: column[-1]}) or "None" for column in across]
        groups = [labels.title(dict(zip(outer, column, strict=False))) for column in across]
        spans = [""] * len(rows) + groups if any(groups) else None
        return Table(title, caption, [*rows, *header], body, spans, len(rows))


def _keys(cells: pd.DataFrame, axes: Sequence[str]) -> list[tuple[str, ...]]:
    distinct = cells[list(axes)].drop_duplicates().sort_values(list(axes))
    return list(distinct.itertuples(index=False, name=None)) if axes else [()]


def _heading(axis: str, text: str) -> Cell:
    """Numbers get a value, so that they sort as numbers."""
    if axis in (DATA, TASK, *SETTING) or axis not in labels.HEADINGS.values():
        return Cell(text)
    value = pd.to_numeric(text.replace(",", ""), errors="coerce")
    return Cell(text, float(WHOLE) if text == "all" else None if np.isnan(value) else float(value))


def with_metric_labels(selection: Selection, cells: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
    names = {metric: labels.capital(selection.metric_label(metric)) for metric in metrics}
    return cells.assign(**{METRIC: labels.column(cells["metric"], names)})


def best_marks(cells: pd.DataFrame, within: Sequence[str]) -> pd.Series:
    """Mark the best mean among the cells that share a metric and `within`, if there is any contest."""
    higher = cells["metric"].map(lambda name: METRICS[name].higher_is_better).astype(bool)
    merit = cells["mean"].where(higher, -cells["mean"])
    groups = merit.groupby([cells[axis] for axis in ("metric", *within)])
    is_best = (merit >= groups.transform("max") - EQUAL) & (groups.transform("count") > 1)
    return pd.Series(np.where(is_best, "best", None), cells.index, dtype=object)
