"""Cells laid out in a table by their labels."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from reportgen.analysis.prose.words import listing, sentences
from reportgen.analysis.scores.metrics import METRICS
from reportgen.spec.source import WHOLE
from reportgen.views.kit import labels
from reportgen.views.kit.cells import dash
from reportgen.views.kit.parts import Cell, Table
from reportgen.views.kit.selection import Selection

METRIC = "Metric"
FIGURE = "Figure"  # the label column that tells apart several figures of one score
WIDEST = 12  # columns; what would need more is parted into several tables


@dataclass(frozen=True)
class Grid:
    rows: Sequence[str]
    columns: Sequence[str]  # The last one heads the columns, and the others their groups.

    @property
    def axes(self) -> list[str]:
        return [*self.rows, *self.columns]

    def table(self, cells: pd.DataFrame, title: str, caption: str) -> Table:
        """`cells` has the label columns, and a `Cell` in `cell`."""
        rows = [axis for axis in self.rows if (cells[axis] != "").any()]
        down, across = _keys(cells, rows), _keys(cells, self.columns)
        keys = zip(*(cells[axis] for axis in (*rows, *self.columns)), strict=True)
        found, missing = dict(zip(keys, cells["cell"], strict=True)), dash("not run")
        body = [
            [*map(_heading, rows, row), *(found.get(row + top, missing) for top in across)] for row in down
        ]
        *outer, inner = self.columns
        # A row of numbers has its axis above it, once.
        above = [inner] if inner in labels.NUMBERED else []
        header = [top[-1] or "None" for top in across]
        titles = [labels.title(dict(zip(outer, top, strict=False))) for top in across]
        groups = [": ".join(filter(None, [title, *above])) for title in titles]
        spans = [""] * len(rows) + groups if any(groups) else None
        return Table(title, caption, [*rows, *header], body, spans, len(rows))

    def of_metrics(
        self, selection: Selection, cells: pd.DataFrame, metrics: list[str], caption: str
    ) -> Table:
        """Metrics head groups of columns, unless there is one, which the title names."""
        inner = [axis for axis in (*self.columns, FIGURE) if axis in cells and (cells[axis] != "").any()]
        grid = Grid(self.rows, inner if inner and len(metrics) == 1 else [METRIC, *inner])
        names = {metric: selection.metric_label(metric) for metric in metrics}
        caption = sentences(selection.context(), caption)
        return grid.table(with_metrics(cells, names), metrics_title(names), caption)


def metrics_title(names: Mapping[str, str]) -> str:
    return labels.capital(listing(names.values(), len(METRICS)))


def with_metrics(rows: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    capitals = {metric: labels.capital(name) for metric, name in names.items()}
    return rows.assign(**{METRIC: labels.column(rows["metric"], capitals)})


def with_figures(means: pd.DataFrame, figures: Mapping[str, Sequence[Cell]]) -> pd.DataFrame:
    """A row for each mean and each of its figures."""
    parts = pd.concat([means.assign(**{FIGURE: name, "cell": cells}) for name, cells in figures.items()])
    return parts.astype({FIGURE: pd.CategoricalDtype(list(figures), ordered=True)})


def _keys(cells: pd.DataFrame, axes: Sequence[str]) -> list[tuple[str, ...]]:
    distinct = cells[list(axes)].drop_duplicates().sort_values(list(axes))
    return list(distinct.itertuples(index=False, name=None)) if axes else [()]


def _heading(axis: str, text: str) -> Cell:
    """Numbers get a value, so that they sort as numbers."""
    if axis not in labels.NUMBERED:
        return Cell(text)
    value = float(WHOLE if text == "all" else pd.to_numeric(text.replace(",", ""), errors="coerce"))
    return Cell(text, None if math.isnan(value) else value)
