"""The `table` view."""

from functools import partial

import pandas as pd

from reportgen.analysis.report import Report
from reportgen.spec.views import TableView
from reportgen.views import labels
from reportgen.views.cells import score_cell
from reportgen.views.gap import gap_table
from reportgen.views.grid import WIDEST, Grid, with_figures
from reportgen.views.labels import SETTING
from reportgen.views.marks import higher_is_better, tested_marks
from reportgen.views.panels import sentences
from reportgen.views.parts import Cell, Part
from reportgen.views.select import both
from reportgen.views.selection import Selection
from reportgen.views.summary import summarise


def table(report: Report, view: TableView) -> list[Part]:
    rows, columns = labels.headings(view.rows), labels.headings(view.columns)
    gap = labels.headings([view.gap] if view.gap else [])
    named = [*rows, *columns, *gap, *labels.headings(view.average)]
    # The winners of `best` differ from row to row, so each row names its own.
    rows += [
        axis
        for axis in SETTING
        if axis not in named and (not view.rows or axis in labels.headings(view.best))
    ]
    return both(report, view, [rows, columns, gap], partial(_tables, view, Grid(rows, columns)))


def _tables(view: TableView, grid: Grid, selection: Selection) -> list[Part]:
    metrics = selection.metrics(selection.report.experiment.main_metrics)
    width = len(labels.joined(selection.rows, grid.columns).categories)
    width *= 3 if view.gap else len(view.summary) or 1
    groups = [metrics] if 0 < width * len(metrics) <= WIDEST else [[metric] for metric in metrics]
    if view.gap:
        return [
            part for group in groups for part in gap_table(labels.HEADINGS[view.gap], grid, selection, group)
        ]
    return [_table(view, grid, selection, group) for group in groups]


def _table(view: TableView, grid: Grid, selection: Selection, metrics: list[str]) -> Part:
    summary = summarise(selection, selection.scores(metrics), ["metric", *grid.axes])
    marks, marked = tested_marks(grid, selection, summary.means)
    if view.summary:
        figures = _figures(summary.means, marks)
        cells = with_figures(summary.means, {name.capitalize(): figures[name] for name in view.summary})
        deviation = "The deviation is the sample standard deviation." * ("deviation" in view.summary)
        caption = sentences(f"Over {summary.over or 'one run'}.", deviation, summary.warning)
    else:
        cells, caption = summary.means.assign(cell=summary.cells(marks)), summary.caption()
    is_marked = not view.summary or "mean" in view.summary
    return grid.of_metrics(selection, cells, metrics, sentences(caption, marked * is_marked))


def _figures(means: pd.DataFrame, marks: pd.Series) -> dict[str, list[Cell]]:
    higher = higher_is_better(means)
    reasons = means["reason"].where(means["mean"].isna(), "one value has no deviation")
    values = {
        "mean": means["mean"],
        "deviation": means["spread"],
        "best": means["high"].where(higher, means["low"]),
        "worst": means["low"].where(higher, means["high"]),
    }
    return {
        name: [
            score_cell(value, reason=reason, mark=name == "mean" and mark)
            for value, reason, mark in zip(column, reasons, marks, strict=True)
        ]
        for name, column in values.items()
    }
