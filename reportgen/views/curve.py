"""The `curve` view."""

import json
from dataclasses import dataclass, replace

import pandas as pd

from reportgen.analysis.report import Report
from reportgen.spec.source import WHOLE
from reportgen.spec.view_axes import RATIO
from reportgen.spec.views import CurveView
from reportgen.views import labels
from reportgen.views.curve_chart import AVERAGE, Plot, curve_figure
from reportgen.views.grid import METRIC, Grid, with_metric_labels
from reportgen.views.labels import SETTING, SIZE, TASK
from reportgen.views.panels import MOST, left_out, panels, sentences
from reportgen.views.parameters import positions, swept_rows
from reportgen.views.parts import Part
from reportgen.views.selection import Selection, computed, reported
from reportgen.views.summary import score_cells, summarise

WIDEST = 12  # columns of a table that serves several plots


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
    context = sentences(*dict.fromkeys(s.context() for s in selections[:1]))
    figures = [
        curve_figure(view, plots[:MOST], metric, context) for metric in metrics if "chart" in view.show
    ]
    tables = _tables(curves, plots[:MOST], metrics) if "table" in view.show else []
    return [*filter(None, figures), *tables, *left_out(len(plots))]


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
    lines = [axis for axis in curves.lines if axis in selection.rows]
    for group, part in selection.split([axis for axis in selection.free if axis != TASK]):
        group = labels.title({"": "As reported", labels.DATA: group}) if selection.reported else group
        tasks = list(part.split([TASK] if TASK in selection.free else []))
        if len(tasks) > 1 and not selection.reported:
            view = curves.view.model_copy(update={"average": [*curves.view.average, "task"]})
            tasks.append((AVERAGE, replace(part, view=view)))
        plots += [Plot(group, task, each, curves.x, lines) for task, each in tasks]
    return [plot for plot in plots if plot.selection.varying([curves.x])] or plots


def _tables(curves: Curves, plots: list[Plot], metrics: list[str]) -> list[Part]:
    """The plots of a group share a table, if it is narrow enough."""
    groups: dict[str, list[Plot]] = {}
    for plot in plots:
        groups.setdefault(plot.group, []).append(plot)
    titled: list[tuple[str, list[Plot]]] = []
    for group, members in groups.items():
        width = len(metrics) * sum(len(labels.joined(p.selection.rows, p.lines).categories) for p in members)
        titled += [(group, members)] if width <= WIDEST else [(", ".join(p.titles), [p]) for p in members]
    return panels(titled, lambda members: _table(curves, members, metrics))


def _table(curves: Curves, plots: list[Plot], metrics: list[str]) -> list[Part]:
    selection, lines = plots[0].selection, plots[0].selection.varying(plots[0].lines)
    summaries = [
        summarise(plot.selection, plot.selection.scores(metrics), ["metric", curves.x, *plot.lines])
        for plot in plots
    ]
    cells = pd.concat([s.cells.assign(Plot=plot.task) for plot, s in zip(plots, summaries, strict=True)])
    if cells.empty:
        return []
    cells["Plot"] = pd.Categorical(cells["Plot"], cells["Plot"].unique(), ordered=True)
    cells = with_metric_labels(selection, cells.assign(cell=score_cells(cells)), metrics)
    captions = [summaries[0].caption()]
    if len(plots) > 1 and plots[-1].task == AVERAGE and not selection.reported:
        captions.append(f"{AVERAGE}: {summaries[-1].caption().lower()}")
    names = cells[METRIC].cat.categories
    outer = ["Plot"] * (len(plots) > 1) + [METRIC] * (len(names) > 1 or (not lines and len(plots) == 1))
    grid = Grid([curves.x], [*outer, *lines])
    if len(outer) < 2 and len(labels.joined(cells, lines).categories) > max(6, cells[curves.x].nunique()):
        grid = Grid(lines, [*outer, curves.x])
    title = f"{names[0] if len(names) == 1 else 'Scores'} in figures"
    return [grid.table(cells, title, sentences(selection.context(), *captions))]
