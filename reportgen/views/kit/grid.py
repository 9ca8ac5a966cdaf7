"""Averages as a table shows them: cells laid out by their labels, with marks for the best."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.analysis.inference.significance import rounded
from reportgen.analysis.prose.words import capital, listing, sentences, span
from reportgen.analysis.scores.averages import average
from reportgen.analysis.scores.metrics import METRICS
from reportgen.spec.source import WHOLE
from reportgen.views.kit import labels
from reportgen.views.kit.labels import DATA, FEATURES, MODEL, SETTING, plurals
from reportgen.views.kit.parts import UNTESTED, Cell, Table, dash, legend, score_cell
from reportgen.views.kit.selection import Selection

METRIC = "Metric"
FIGURE = "Figure"  # the label column that tells apart several figures of one score
WIDEST = 12  # columns; what would need more is parted into several tables
MOST_TESTED = 60  # contests in one table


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
    return capital(listing(names.values(), len(METRICS)))


def with_metrics(rows: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    capitals = {metric: capital(name) for metric, name in names.items()}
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


@dataclass(frozen=True, eq=False)
class Summary:
    means: pd.DataFrame  # as `Averages` has them
    runs: pd.DataFrame
    over: str  # such as "10 repeats"; empty if each mean is of one value
    warning: str
    reported: bool

    def caption(self, spread: str = "±") -> str:
        """`spread` is how the standard deviation is shown."""
        said = f"Means over {self.over}" + (f"; {spread} is their standard deviation." if spread else ".")
        return sentences(said if self.over else "", self.warning)

    @property
    def decimals(self) -> pd.Series:
        """For each mean. Those of one metric get the same."""
        by_metric = {name: METRICS[name].decimals(own) for name, own in self.means.groupby("metric")["mean"]}
        return self.means["metric"].astype(str).map(by_metric)

    def cells(self, marks: Sequence[str] | None = None) -> list[Cell]:
        """Reported figures get no more digits than they came with."""
        means = self.means
        marks = [""] * len(means) if marks is None else marks
        cells = list(map(score_cell, means["mean"], means["spread"], means["reason"], marks, self.decimals))
        texts = [cell.text for cell in cells if not cell.reason]
        if not self.reported or self.over or not texts or (self.decimals < 3).any():
            return cells
        zeros = min(2, *(len(text) - len(text.rstrip("0")) for text in texts))
        return [cell if cell.reason else replace(cell, text=cell.text[: -zeros or None]) for cell in cells]


def summarise(
    selection: Selection, scores: pd.DataFrame, by: Sequence[str], rivals: Sequence[str] = ()
) -> Summary:
    averages, noun = average(scores, by, rivals), "repeats"
    if averages.over_cases:
        axes = selection.varying([axis for axis in selection.averaged if axis not in by]) or [DATA]
        noun = f"combinations of {plurals(axes)}" if len(axes) > 1 else plurals(axes)
    counts = averages.means.dropna(subset="mean")["count"] if averages.left_out else averages.means["count"]
    warning = sentences(
        "Repeats in which a score is undefined are left out of its mean." if averages.skips_repeats else "",
        "Data on which one of the models has no score is left out for all." if averages.left_out else "",
    )
    over = f"{span(counts)} {noun}" if counts.max() > 1 else ""
    return Summary(averages.means, averages.runs, over, warning, selection.reported)


def higher_is_better(means: pd.DataFrame) -> pd.Series:
    return means["metric"].isin([name for name, metric in METRICS.items() if metric.higher_is_better])


def best_marks(means: pd.DataFrame, within: Sequence[str]) -> pd.Series:
    """Means that share a metric and `within` compete, unless they cover fewer cases than their rivals.

    Where all are equal, none is the best.
    """
    contests = [means[axis] for axis in ("metric", *within)]
    merit = pd.Series(rounded(means["mean"].where(higher_is_better(means), -means["mean"])), means.index)
    merit = merit.where(means["count"] == means["count"].groupby(contests).transform("max"))
    rivals = merit.groupby(contests)
    is_best = (merit == rivals.transform("max")) & (rivals.transform("min") < merit)
    return pd.Series(np.where(is_best, "best", ""), means.index)


def tested_marks(grid: Grid, selection: Selection, means: pd.DataFrame) -> tuple[pd.Series, str]:
    """The marks, and what a caption says of them."""
    rivals = _rivals(grid, selection)
    within = [axis for axis in grid.axes if axis not in rivals]
    marks, contests = best_marks(means, within), means.groupby(["metric", *within])
    if not marks.any():
        return marks, ""
    methods = [UNTESTED]
    if contests.ngroups <= MOST_TESTED and not selection.varying(set(SETTING) & set(selection.averaged)):
        methods = []
        for (metric, *values), part in contests:
            rows = selection.rows[(selection.rows[within] == values).all(axis=1)]
            ranking = selection.narrowed(rows).rank(metric)
            tied = [standing.setting for standing in ranking.tied]
            rows = rows[rows.set_index(["features", "model", "params"]).index.isin(tied)]
            is_tied = part.set_index(rivals).index.isin(rows.set_index(rivals).index)
            if ranking.gaps:  # The test covers other cases than the means do.
                methods.append("Where scores are missing, no ties are marked.")
            else:
                marks[part.index[is_tied & (marks[part.index] == "")]] = "tie"
                methods.append(ranking.method)
    each = listing(labels.NOUNS[axis] for axis in selection.varying(within))
    scope = f"{capital(labels.plurals(rivals))} are compared for each {each}." if each else ""
    return marks, sentences(scope, legend(marks), *_brief(methods))


def _rivals(grid: Grid, selection: Selection) -> list[str]:
    """The axes along which cells compete. Across a table of feature sets by models, only models do."""
    rivals = selection.varying([axis for axis in SETTING if axis in grid.axes])
    return [MODEL] if len(rivals) == 2 and (MODEL in grid.rows) != (FEATURES in grid.rows) else rivals


def _brief(methods: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(filter(None, methods)))
    several = "A model can't be the best if another beats it in the test that suits the split."
    return distinct if len(distinct) < 2 else [several, "Where no test could tell, no ties are marked."]
