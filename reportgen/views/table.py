"""The `table` view."""

from dataclasses import replace
from functools import partial
from typing import Literal

import pandas as pd

from reportgen.analysis.prose.words import sentences
from reportgen.analysis.report import Report
from reportgen.spec.base import Many, Text
from reportgen.spec.experiment import Experiment
from reportgen.spec.views import MetricView, Mistakes
from reportgen.views.kit import labels
from reportgen.views.kit.grid import (
    WIDEST,
    Grid,
    Summary,
    higher_is_better,
    summarise,
    tested_marks,
    with_figures,
)
from reportgen.views.kit.labels import SETTING
from reportgen.views.kit.parts import Cell, Part, gain_cell, score_cell
from reportgen.views.kit.selection import Selection, scored_panels


class TableView(MetricView):
    """Scores in a table, with the best in bold."""

    heading = "Scores"
    shows_reported = True
    useless_keys = ("headline",)

    rows: Many[Text] = []
    """The axes down the side. Default: feature sets and models, unless they are named elsewhere."""
    columns: Many[Text] = []
    """The axes along the top. Default: none, which leaves a column per metric."""
    summary: Many[Literal["mean", "deviation", "best", "worst"]] = []
    """Give these figures over the data sets: the replicates, and the axes in `average`."""
    gap: Text | None = None
    """An axis, such as `size` or `data`: give the scores at its first and last value, and the difference."""

    @property
    def along(self) -> str | None:
        return self.gap

    def mistakes(self, experiment: Experiment) -> Mistakes:
        if self.gap and self.summary:
            yield ("gap",), "Give `gap` and `summary` a table each."

    def draw(self, report: Report) -> list[Part]:
        rows, columns = labels.headings(self.rows), labels.headings(self.columns)
        gap = labels.headings([self.gap] if self.gap else [])
        named = [*rows, *columns, *gap, *labels.headings(self.average)]
        # The winners of `best` differ from row to row, so each row names its own.
        rows += [
            axis
            for axis in SETTING
            if axis not in named and (not self.rows or axis in labels.headings(self.best))
        ]
        return scored_panels(report, self, [rows, columns, gap], partial(_tables, self, Grid(rows, columns)))


def _tables(view: TableView, grid: Grid, selection: Selection) -> list[Part]:
    metrics = selection.metrics(selection.report.experiment.metrics)
    width = len(labels.joined(selection.rows, grid.columns).categories)
    width *= 3 if view.gap else len(view.summary) or 1
    groups = [metrics] if 0 < width * len(metrics) <= WIDEST else [[metric] for metric in metrics]
    if view.gap:
        return [
            part for group in groups for part in _gap_table(labels.HEADINGS[view.gap], grid, selection, group)
        ]
    return [_table(view, grid, selection, group) for group in groups]


def _table(view: TableView, grid: Grid, selection: Selection, metrics: list[str]) -> Part:
    summary = summarise(
        selection,
        selection.scores(metrics),
        ["metric", *grid.axes],
        [axis for axis in SETTING if axis in grid.axes],
    )
    marks, marked = tested_marks(grid, selection, summary.means)
    if view.summary:
        figures = _figures(summary, marks)
        cells = with_figures(summary.means, {name.capitalize(): figures[name] for name in view.summary})
        deviation = "The deviation is the sample standard deviation." if "deviation" in view.summary else ""
        caption = sentences(f"Over {summary.over or 'one run'}.", deviation, summary.warning)
    else:
        cells, caption = summary.means.assign(cell=summary.cells(marks)), summary.caption()
    is_marked = not view.summary or "mean" in view.summary
    return grid.of_metrics(selection, cells, metrics, sentences(caption, marked if is_marked else ""))


def _figures(summary: Summary, marks: pd.Series) -> dict[str, list[Cell]]:
    means, higher = summary.means, higher_is_better(summary.means)
    reasons = means["reason"].where(means["mean"].isna(), "one value has no deviation")
    values = {
        "mean": means["mean"],
        "deviation": means["spread"],
        "best": means["high"].where(higher, means["low"]),
        "worst": means["low"].where(higher, means["high"]),
    }
    return {
        name: [
            score_cell(value, reason=reason, mark=name == "mean" and mark, decimals=decimals)
            for value, reason, mark, decimals in zip(column, reasons, marks, summary.decimals, strict=True)
        ]
        for name, column in values.items()
    }


def _gap_table(axis: str, grid: Grid, selection: Selection, metrics: list[str]) -> list[Part]:
    """Each case is paired with itself at the other end, so that both means cover the same cases."""
    by, case = ["metric", *grid.axes], ["metric", *(other for other in selection.axes if other != axis)]
    ends = _ends(
        (selection if axis == labels.MODEL else selection.without_baseline()).scores(metrics), axis, case
    )
    if ends[0].empty:
        return []
    start, stop = (summarise(selection, end, case).means for end in ends)
    reasons = start["reason"].where(start["mean"].isna(), stop["reason"])
    gaps = summarise(selection, stop.assign(value=stop["mean"] - start["mean"], repeat=0, reason=reasons), by)
    words = ("Smallest", "Largest") if axis in labels.NUMBERED else ("First", "Last")
    figures = {
        _heading(axis, end, word): [
            replace(cell, detail="", further=()) for cell in summarise(selection, end, by).cells()
        ]
        for end, word in zip(ends, words, strict=True)
    }
    decimals = summarise(selection, ends[1], by).decimals
    figures["Gap"] = list(
        map(gain_cell, *(gaps.means[name] for name in ("mean", "spread", "reason")), decimals)
    )
    repeats = "Repeats are averaged first." if ends[0]["repeat"].nunique() > 1 else ""
    caption = sentences(
        "The gap is the second score minus the first.", repeats, gaps.caption("± after a gap")
    )
    return [grid.of_metrics(selection, with_figures(gaps.means, figures), metrics, caption)]


def _ends(scores: pd.DataFrame, axis: str, case: list[str]) -> list[pd.DataFrame]:
    """The scores at the first and at the last value, of the cases that have two."""
    scores = scores[scores[axis] != ""]
    places = scores[axis].cat.codes
    first, last = (places.groupby([scores[a] for a in case]).transform(end) for end in ("min", "max"))
    return [scores[(places == end) & (first < last)] for end in (first, last)]


def _heading(axis: str, scores: pd.DataFrame, word: str) -> str:
    values = scores[axis].unique()
    return labels.title({axis: values[0]}) if len(values) == 1 else f"{word} {labels.NOUNS[axis]}"
