"""The `curve` view."""

import json
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter

import pandas as pd

from reportgen.analysis.report import Report
from reportgen.spec.source import WHOLE
from reportgen.spec.view_axes import RATIO
from reportgen.spec.views import CurveView
from reportgen.views import labels
from reportgen.views.curve_chart import Plot, curve_figure
from reportgen.views.grid import METRIC, WIDEST, Grid, metrics_title, with_metrics
from reportgen.views.labels import SETTING, SIZE, TASK
from reportgen.views.panels import MOST, left_out, panels, sentences
from reportgen.views.parameters import positions, swept_rows
from reportgen.views.parts import Part
from reportgen.views.select import computed, reported
from reportgen.views.selection import Selection

AVERAGE = "Average"  # the title of the plot over all tasks
PLOT = "Plot"


@dataclass(frozen=True)
class Curves:
    view: CurveView
    x: str  # the label column
    lines: list[str]


def curve(report: Report, view: CurveView) -> list[Part]:
    named = labels.headings([*view.lines, *view.average])
    lines = labels.headings(view.lines) + [a for a in SETTING if a not in named and not view.lines]
    curves = Curves(view, labels.HEADINGS.get(view.x, view.x), lines)
    selections = [s for s in _selections(report, curves) if len(s.rows)]
    if not selections:
        return []
    plots = [plot for selection in selections for plot in _plots(curves, selection)]
    metrics = list(dict.fromkeys(m for s in selections for m in s.metrics([report.metric])))
    shown, charted = plots[:MOST], metrics if "chart" in view.show else []
    figures = [figure for metric in charted for figure in curve_figure(view, shown, metric)]
    return [*figures, *(_tables(shown, metrics) if "table" in view.show else []), *left_out(len(plots))]


def _selections(report: Report, curves: Curves) -> list[Selection]:
    """Each with the number `x` beside the label column."""
    view, x, sides = curves.view, curves.x, (curves.lines, [curves.x])
    if view.x not in labels.HEADINGS:
        swept = computed(report, view, *sides, rows=swept_rows(report, view.x))
        values = {params: json.loads(params)[view.x] for params in swept.rows["params"].unique()}
        return [swept.narrowed(positions(swept.rows, values, x))]
    found = [computed(report, view, *sides)] if report.experiment.data else []
    if view.x not in (RATIO, "classes"):  # Only these move the baseline.
        found = [selection.without_baseline() for selection in found]
    if view.x == "size" and len(report.reported):
        theirs = reported(report, view, *sides)
        found.append(theirs.narrowed(theirs.rows[theirs.rows["size"] != WHOLE]))
    return [selection.narrowed(_numbered(selection, x)) for selection in found]


def _numbered(selection: Selection, x: str) -> pd.DataFrame:
    rows = selection.rows[selection.rows[x] != ""]
    if x != SIZE:
        return rows.assign(x=rows[x].astype(str).astype(float))
    tasks = selection.report.results.tasks
    whole = {
        key: round(pd.Series([task.train_size(s) for s in task.splits if s.size == WHOLE] or [0]).mean())
        for key, task in tasks.items()
    }
    places = zip(rows["data"], rows["task"], rows["size"], strict=True)
    return rows.assign(x=[whole[data, task] if size == WHOLE else size for data, task, size in places])


def _plots(curves: Curves, selection: Selection) -> list[Plot]:
    """A plot for each task and, of our own figures, their average. One point makes no curve."""
    plots = []
    for group, part in selection.split([axis for axis in selection.free if axis != TASK]):
        group = ", ".join(filter(None, ["As reported" * selection.reported, group]))
        tasks = list(part.split([TASK] if TASK in selection.free else []))
        plots += [Plot(group, task, each, curves.x, curves.lines) for task, each in tasks]
        if len(tasks) > 1 and not selection.reported:
            view = curves.view.model_copy(update={"average": [*curves.view.average, "task"]})
            plots.append(
                Plot(group, AVERAGE, replace(part, view=view), curves.x, curves.lines, is_average=True)
            )
    return [plot for plot in plots if plot.selection.varying([curves.x])] or plots


def _tables(plots: list[Plot], metrics: list[str]) -> list[Part]:
    """The plots of a group share a table, if it is narrow enough."""
    titled: list[tuple[str, list[Plot]]] = []
    for group, run in groupby(plots, attrgetter("group")):
        members = list(run)
        width = len(metrics) * sum(len(labels.joined(p.selection.rows, p.lines).categories) for p in members)
        first = sorted(members, key=lambda plot: not plot.is_average)  # Only the first of many is open.
        titled += [(group, members)] if width <= WIDEST else [(", ".join(p.titles), [p]) for p in first]
    return panels(titled, lambda members: _table(members, metrics))


def _table(plots: list[Plot], metrics: list[str]) -> list[Part]:
    summaries = [plot.summary(metrics) for plot in plots]
    cells = pd.concat(
        [summary.means.assign(cell=summary.cells()) for summary in summaries], keys=range(len(plots))
    )
    if cells.empty:
        return []
    first, places = plots[0], cells.index.get_level_values(0).to_series()
    cells[PLOT] = labels.column(places, dict(enumerate(plot.task for plot in plots)))
    names = {m: first.selection.metric_label(m) for m in metrics if (cells["metric"] == m).any()}
    lines = [axis for axis in first.lines if cells[axis].nunique() > 1]
    outer = [PLOT] * (len(plots) > 1) + [METRIC] * (len(names) > 1 or (not lines and len(plots) == 1))
    is_wide = len(labels.joined(cells, lines).categories) > max(6, cells[first.x].nunique())
    grid = Grid(lines, [*outer, first.x]) if is_wide else Grid([first.x], [*outer, *lines])
    average = f"{AVERAGE}: {summaries[-1].caption().lower()}" * (len(plots) > 1 and plots[-1].is_average)
    caption = sentences(first.selection.context(), summaries[0].caption(), average)
    return [grid.table(with_metrics(cells, names), metrics_title(names), caption)]
