"""From `report`, or the automatic choice, to the sections of an experiment's pages."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from altair.utils.schemapi import debug_mode

from reportgen.analysis.report import Report
from reportgen.analysis.scores.scores import is_baseline
from reportgen.spec.views import GENERATOR_AXES, RATIO, Page, View, ratio_tasks
from reportgen.views.breakdown import PerClassView, SlicesView
from reportgen.views.compare import CompareView
from reportgen.views.confusion import ConfusionView
from reportgen.views.curve import CurveView
from reportgen.views.errors import ErrorsView
from reportgen.views.kit import labels
from reportgen.views.kit.parts import MOST_OPEN, Figure, Panel, Paragraph, Part, Section
from reportgen.views.ranking import headline_figure, ranking_sections
from reportgen.views.residuals import ResidualsView
from reportgen.views.roc import RocView
from reportgen.views.table import TableView
from reportgen.views.text import TextView
from reportgen.views.tuning.view import TuningView

# A curve or a gap goes on the page of its axis.
PAGES: dict[str | None, Page] = {"size": "Training size", **dict.fromkeys((*GENERATOR_AXES, RATIO), "Data")}
NOTHING = Paragraph("No results match this view.")

LARGEST = {"size": ["largest"]}
MOST_DETAILED = 12  # tasks; with more, nobody reads a confusion matrix for each
MOST_ROWS = 30  # of a table that covers all tasks; a longer one is parted into panels


def sections(report: Report) -> list[Section]:
    is_automatic = report.experiment.report is None
    chosen = _automatic(report) if is_automatic else report.experiment.views
    with debug_mode(False):  # Checking each object against the schema takes longer than drawing it.
        found, closing = ranking_sections(report)
        for index, view in enumerate(chosen):
            parts = view.draw(report)
            if parts or not is_automatic:
                found.append(Section(_title(view), _page(report, chosen, index), parts or [NOTHING]))
    return found + closing


def headline(report: Report) -> Figure | None:
    chosen = _headlines(report)
    with debug_mode(False):
        figures = (figure for view in chosen for figure in _figures(view.draw(report)))
        return next(figures, None) or headline_figure(report)


def _figures(parts: list[Part]) -> Iterator[Figure]:
    for part in parts:
        if isinstance(part, Figure):
            yield part
        elif isinstance(part, Panel):
            yield from _figures(part.parts)


def _title(view: View) -> str:
    return view.title or (f"{view.heading} by {labels.spoken(view.along)}" if view.along else view.heading)


def _page(report: Report, chosen: list[View], index: int) -> Page:
    """Text goes with the view that follows it, or else with the one before."""
    for view in (*chosen[index:], *reversed(chosen[:index])):
        if view.page:
            return view.page
        if not isinstance(view, TextView):
            return PAGES.get(view.along, view.usual_page or report.target.words.page)
    return "Summary"


def _automatic(report: Report) -> list[View]:
    """The views of an experiment that has no `report`."""
    rows = pd.concat([report.fitted, report.index[report.index["reported"]]])
    places = len(report.means.drop_duplicates(["point", "task"])) if len(report.fitted) else 0
    views = [
        *_tables(report, rows[~is_baseline(rows)], places),
        *_details(report),
        *_curves(report),
        TuningView(where=LARGEST, average=["data", "task"] if places > MOST_OPEN else []),
        CompareView(where=LARGEST),
    ]
    return [view for view in views if view.accepts in (None, report.target.problem)]


def _headlines(report: Report) -> Iterator[View]:
    """The view that asks for it. A lone model has nothing to be ranked against, so its curve is the news."""
    experiment = report.experiment
    focus = report.focus
    chosen = [view for view in experiment.views if view.headline]
    sizes = [experiment.sources[name].sizes for name in focus]
    if focus and len(experiment.models) == 1 and all(each and len(each.train) > 2 for each in sizes):
        chosen.append(
            CurveView(where={"data": focus}, lines=["data", "features", "model"] if len(focus) > 1 else [])
        )
    for view in chosen:
        yield (_averaged(view, list(experiment.sources)) if isinstance(view, CurveView) and focus else view)


def _averaged(view: CurveView, sources: list[str]) -> View:
    """The home has room for one plot: the average of our own tasks."""
    where = {"data": sources} | view.where
    return view.model_copy(update={"where": where, "average": [*view.average, "task"], "show": ["chart"]})


def _tables(report: Report, rows: pd.DataFrame, rankings: int) -> Iterator[View]:
    """The ranking has the first metric already."""
    first, places = report.experiment.metrics[:1], rows[["data", "task"]].drop_duplicates()
    features, models = rows["features"].nunique(), rows["model"].nunique()
    if len(places) > 1:
        sides = [["data", "task"], ["features", "model"]]
        down, across = reversed(sides) if len(places) <= 6 < features * models else sides
        yield TableView(title="Scores by data set", rows=down, columns=across, metrics=first, where=LARGEST)
    elif features > 1 and models > 1:
        title = "Feature sets and models"
        yield TableView(title=title, rows=["features"], columns=["model"], metrics=first, where=LARGEST)
    several = len(report.experiment.metrics) > 1 and report.experiment.data
    lines = len(rows[["data", "task", "features", "model"]].drop_duplicates())
    if (several or report.imported["metric"].nunique() > 1) and rankings <= 3 * MOST_DETAILED:
        down = ["data", "task", "features", "model"] if len(places) > 1 and lines <= MOST_ROWS else []
        yield TableView(title="All metrics", rows=down, where=LARGEST)


def _details(report: Report) -> Iterator[View]:
    """Generated classes mean nothing by themselves, so they get no page."""
    sources = report.experiment.sources
    real = [name for name, source in sources.items() if not source.generate]
    tasks = [task for task in report.results.tasks.values() if report.results.data[task.data].source in real]
    if not real and (report.imported["class"] != "").any():
        yield PerClassView(where=LARGEST)
    if not 0 < len(tasks) <= MOST_DETAILED:
        return
    where = LARGEST | ({"data": real} if len(real) < len(sources) else {})
    best: list[Any] = ["model"] if len(report.experiment.features) > 1 else []
    binary = all(len(task.target.classes) == 2 for task in tasks)
    plain = binary and len(tasks) > 1  # Two rows of numbers need no chart for each task.
    yield PerClassView(where=where, best=best, show=["table"] if plain else ["table", "chart"])
    yield ConfusionView(
        where=where,
        best=["features", "model"],
        show=["counts"] if plain else ["chart"] if binary else ["chart", "pairs"],
    )
    if binary:
        yield RocView(where=where)
    yield ResidualsView(where=where)
    yield SlicesView(where=where)
    if report.experiment.publish.items:
        yield ErrorsView(where=where)


def _curves(report: Report) -> Iterator[View]:
    experiment, data = report.experiment, report.results.data.values()
    chosen = experiment.metrics[:1] if experiment.has_default_metrics else experiment.metrics
    if any(source.sizes for source in experiment.sources.values()) or report.imported["size"].nunique() > 1:
        yield CurveView(metrics=chosen if experiment.data else [])
    for axis in dict.fromkeys(axis for each in data for axis in each.parameters):
        yield CurveView(x=axis, where=LARGEST)
    if any(map(ratio_tasks, experiment.sources.values())):
        yield CurveView(x=RATIO, metrics=chosen, where=LARGEST)
