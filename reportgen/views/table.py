"""The `table` view."""

from dataclasses import replace
from functools import partial

import pandas as pd

from reportgen.analysis.metrics import METRICS
from reportgen.analysis.report import Report
from reportgen.analysis.words import listing
from reportgen.spec.views import TableView
from reportgen.views import labels
from reportgen.views.grid import METRIC, Grid, best_marks, with_metric_labels
from reportgen.views.labels import FEATURES, MODEL, SETTING
from reportgen.views.panels import sentences
from reportgen.views.parts import Part, Table
from reportgen.views.selection import Selection, both
from reportgen.views.summary import CASE, UNTESTED, gain_cell, legend, score_cell, score_cells, summarise

FIGURE = "Figure"  # the column that tells apart the figures of one score
WIDEST = 12  # columns; metrics that would need more get a table each
MOST_TESTED = 60  # comparisons in one table


def table(report: Report, view: TableView) -> list[Part]:
    rows, columns = labels.headings(view.rows), labels.headings(view.columns)
    gap = labels.headings([view.gap] if view.gap else [])
    named = [*rows, *columns, *gap, *labels.headings(view.average)]
    rows += [axis for axis in (labels.headings(view.best) if rows else SETTING) if axis not in named]
    return both(report, view, [rows, columns, gap], partial(_tables, view, Grid(rows, columns)))


def _tables(view: TableView, grid: Grid, selection: Selection) -> list[Part]:
    metrics = selection.metrics(selection.report.experiment.main_metrics)
    grid = Grid(*([axis for axis in side if axis in selection.rows] for side in (grid.rows, grid.columns)))
    draw = _gaps if view.gap else _figures if view.summary else _means
    width = len(labels.joined(selection.rows, grid.columns).categories)
    width *= 3 if view.gap else len(view.summary) or 1
    groups = [metrics] if width * len(metrics) <= WIDEST else [[metric] for metric in metrics]
    return [part for group in groups if group for part in draw(view, grid, selection, group)]


def _table(grid: Grid, selection: Selection, cells: pd.DataFrame, metrics: list[str], caption: str) -> Table:
    """Metrics head groups of columns, unless the title says all there is to say."""
    inner = [axis for axis in grid.columns if (cells[axis] != "").any()] + [FIGURE] * (FIGURE in cells)
    columns = inner if inner and len(metrics) == 1 else [METRIC, *inner]
    title = labels.capital(listing(map(selection.metric_label, metrics), len(METRICS)))
    cells = with_metric_labels(selection, cells, metrics)
    return Grid(grid.rows, columns).table(cells, title, sentences(selection.context(), caption))


def _means(view: TableView, grid: Grid, selection: Selection, metrics: list[str]) -> list[Part]:
    summary = summarise(selection, selection.scores(metrics), ["metric", *grid.rows, *grid.columns])
    marks, marked = _marks(grid, selection, summary.cells)
    cells = summary.cells.assign(cell=score_cells(summary.cells.assign(mark=marks)))
    return [_table(grid, selection, cells, metrics, sentences(summary.caption(), marked))]


def _rivals(grid: Grid, selection: Selection) -> list[str]:
    """The axes along which cells compete. Across a table of feature sets by models, only models do."""
    rivals = selection.varying([axis for axis in SETTING if axis in (*grid.rows, *grid.columns)])
    return [MODEL] if len(rivals) == 2 and (MODEL in grid.rows) != (FEATURES in grid.rows) else rivals


def _marks(grid: Grid, selection: Selection, cells: pd.DataFrame) -> tuple[pd.Series, str]:
    rivals = _rivals(grid, selection)
    within = [axis for axis in (*grid.rows, *grid.columns) if axis not in rivals]
    full = cells["count"] == cells.groupby(["metric", *within])["count"].transform("max")
    marks = best_marks(cells.assign(mean=cells["mean"].where(full)), within)
    if marks.isna().all():
        return marks, ""
    each = listing(labels.NOUNS[axis] for axis in selection.varying(within))
    scope = f"{labels.capital(labels.plurals(rivals))} are compared for each {each}." * bool(each)
    contests = cells.groupby(["metric", *within])
    if contests.ngroups > MOST_TESTED or selection.varying([a for a in SETTING if a in selection.averaged]):
        return marks, sentences(scope, legend(marks), UNTESTED)
    methods = []
    for (metric, *values), part in contests:
        rows = selection.rows[(selection.rows[within] == values).all(axis=1)]
        ranking = selection.narrowed(rows).rank(metric)
        tied = [(standing.features, standing.model, standing.params) for standing in ranking.tied]
        rows = rows[rows.set_index(["features", "model", "params"]).index.isin(tied)]
        is_tied = part.set_index(rivals).index.isin(rows.set_index(rivals).index)
        marks[part.index[is_tied & marks[part.index].isna()]] = "tie"
        methods += [ranking.method] * (len(part) > 1)
    return marks, sentences(scope, legend(marks), *list(dict.fromkeys(methods))[:3])


def _figures(view: TableView, grid: Grid, selection: Selection, metrics: list[str]) -> list[Part]:
    summary = summarise(selection, selection.scores(metrics), ["metric", *grid.rows, *grid.columns])
    cells = summary.cells
    marks, marked = _marks(grid, selection, cells)
    higher = cells["metric"].map(lambda name: METRICS[name].higher_is_better).astype(bool)
    best, worst = cells["high"].where(higher, cells["low"]), cells["low"].where(higher, cells["high"])
    values = {"mean": cells["mean"], "deviation": cells["spread"], "best": best, "worst": worst}
    reasons = cells["reason"].where(cells["mean"].isna(), "one value has no deviation")
    figures = {
        name.capitalize(): [
            score_cell(value, reason=reason, mark=mark if name == "mean" else None)
            for value, reason, mark in zip(values[name], reasons, marks, strict=True)
        ]
        for name in view.summary
    }
    deviation = "The deviation is the sample standard deviation." * ("deviation" in view.summary)
    caption = sentences(f"Over {summary.over or 'one run'}.", deviation, summary.warning, marked)
    return [_table(grid, selection, _stacked(cells, figures), metrics, caption)]


def _stacked(cells: pd.DataFrame, figures: dict[str, list]) -> pd.DataFrame:  # type: ignore[type-arg]
    parts = pd.concat([cells.assign(**{FIGURE: name, "cell": column}) for name, column in figures.items()])
    return parts.astype({FIGURE: pd.CategoricalDtype(list(figures), ordered=True)})


def _gaps(view: TableView, grid: Grid, selection: Selection, metrics: list[str]) -> list[Part]:
    """Each case is paired with itself at the other end, so both means cover the same cases."""
    axis, by = labels.HEADINGS[str(view.gap)], ["metric", *grid.rows, *grid.columns]
    if axis not in selection.rows:
        return []
    scores = selection.scores(metrics)
    case = ["metric", *(other for other in selection.axes if other != axis)]
    scores = scores[scores[axis] != ""]
    codes = scores[axis].cat.codes
    first, last = (codes.groupby([scores[a] for a in case]).transform(end) for end in ("min", "max"))
    if not (first < last).any():
        return []
    ends = [scores[(codes == end) & (first < last)] for end in (first, last)]
    start, stop = (summarise(selection, end, [*by, *(a for a in case if a not in by)]).cells for end in ends)
    change = stop.assign(value=stop["mean"] - start["mean"], repeat=0)
    change["reason"] = start["reason"].where(start["mean"].isna(), stop["reason"])
    gaps = summarise(selection, change[[*dict.fromkeys([*case, *CASE]), "repeat", "value", "reason"]], by)
    names = [_end(axis, end, word) for end, word in zip(ends, ("First", "Last"), strict=True)]
    figures = {
        name: [replace(cell, detail="") for cell in score_cells(summarise(selection, end, by).cells)]
        for name, end in zip(names, ends, strict=True)
    }
    figures["Gap"] = list(map(gain_cell, gaps.cells["mean"], gaps.cells["spread"], gaps.cells["reason"]))
    caption = sentences("The gap is the second score minus the first.", gaps.caption("± after a gap"))
    return [_table(grid, selection, _stacked(gaps.cells, figures), metrics, caption)]


def _end(axis: str, scores: pd.DataFrame, word: str) -> str:
    values = scores[axis].unique()
    if len(values) == 1:
        return labels.title({axis: values[0]})
    return f"{dict(First='Smallest', Last='Largest')[word] if axis == labels.SIZE else word} {axis.lower()}"
