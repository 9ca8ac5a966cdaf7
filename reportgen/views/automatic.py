"""The views of an experiment that has no `report`."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from reportgen.analysis.report import Report
from reportgen.spec import views
from reportgen.spec.experiment import BASELINE
from reportgen.spec.view_axes import RATIO, ratio_tasks
from reportgen.views.panels import MOST_OPEN

LARGEST = {"size": ["largest"]}
MOST_DETAILED = 12  # tasks; with more, nobody reads a confusion matrix for each
MOST_ROWS = 30  # of a table that covers all tasks; a longer one is parted into panels


def automatic_views(report: Report) -> list[views.View]:
    rows = pd.concat([report.ranked, report.reported]) if len(report.reported) else report.ranked
    return [
        *_tables(report, rows[rows["model"] != BASELINE]),
        *_details(report),
        *_curves(report),
        views.TuningView(where=LARGEST, average=["data", "task"] * (len(report.rankings) > MOST_OPEN)),
        views.CompareView(where=LARGEST),
    ]


def headline_views(report: Report) -> Iterator[views.View]:
    """The view that asks for it. A lone model has nothing to be ranked against, so its curve is the news."""
    experiment = report.experiment
    focus = experiment.focus or list(experiment.sources)
    chosen = [view for view in experiment.views if view.headline]
    sizes = [experiment.sources[name].sizes for name in focus]
    if focus and len(experiment.models_for()) == 1 and all(each and len(each.train) > 2 for each in sizes):
        chosen.append(
            views.CurveView(where={"data": focus}, lines=["data", "features", "model"] * (len(focus) > 1))
        )
    for view in chosen:
        yield (
            _averaged(view, list(experiment.sources)) if isinstance(view, views.CurveView) and focus else view
        )


def _averaged(view: views.CurveView, sources: list[str]) -> views.View:
    """The home has room for one plot: the average of our own tasks."""
    where = {"data": sources} | view.where
    return view.model_copy(update={"where": where, "average": [*view.average, "task"], "show": ["chart"]})


def _tables(report: Report, rows: pd.DataFrame) -> Iterator[views.View]:
    """The ranking has the first metric already."""
    first, places = report.experiment.main_metrics[:1], rows[["data", "task"]].drop_duplicates()
    features, models = rows["features"].nunique(), rows["model"].nunique()
    if len(places) > 1:
        sides = [["data", "task"], ["features", "model"]]
        down, across = reversed(sides) if len(places) <= 6 < features * models else sides
        yield views.TableView(
            title="Scores by data set", rows=down, columns=across, metrics=first, where=LARGEST
        )
    elif features > 1 and models > 1:
        title = "Feature sets and models"
        yield views.TableView(title=title, rows=["features"], columns=["model"], metrics=first, where=LARGEST)
    several = len(report.experiment.main_metrics) > 1 and report.experiment.data
    lines = len(rows[["data", "task", "features", "model"]].drop_duplicates())
    if (several or report.reported["metric"].nunique() > 1) and len(report.rankings) <= 3 * MOST_DETAILED:
        down = ["data", "task", "features", "model"] if len(places) > 1 and lines <= MOST_ROWS else []
        yield views.TableView(title="All metrics", rows=down, where=LARGEST)


def _details(report: Report) -> Iterator[views.View]:
    """Generated classes mean nothing by themselves, so they get no page."""
    sources = report.experiment.sources
    real = [name for name, source in sources.items() if not source.generate]
    tasks = [task for task in report.results.tasks.values() if report.results.data[task.data].source in real]
    if not real and (report.reported["class"] != "").any():
        yield views.PerClassView(where=LARGEST)
    if not 0 < len(tasks) <= MOST_DETAILED:
        return
    where = LARGEST | ({"data": real} if len(real) < len(sources) else {})
    best: list[Any] = ["model"] * (len(report.experiment.features) > 1)
    binary = all(len(task.classes) == 2 for task in tasks)
    plain = binary and len(tasks) > 1  # Two rows of numbers need no chart for each task.
    yield views.PerClassView(where=where, best=best, show=["table"] if plain else ["table", "chart"])
    yield views.ConfusionView(
        where=where,
        best=["features", "model"],
        show=["counts"] if plain else ["chart"] if binary else ["chart", "pairs"],
    )
    if binary:
        yield views.RocView(where=where)
    yield views.SlicesView(where=where)
    if report.experiment.publish.items:
        yield views.ErrorsView(where=where)


def _curves(report: Report) -> Iterator[views.View]:
    experiment, data = report.experiment, report.results.data.values()
    chosen = experiment.metrics or experiment.main_metrics[:1]
    if any(source.sizes for source in experiment.sources.values()) or report.reported["size"].nunique() > 1:
        yield views.CurveView(metrics=chosen if experiment.data else [])
    for axis in dict.fromkeys(axis for each in data for axis in each.parameters):
        yield views.CurveView(x=axis, where=LARGEST)
    if any(map(ratio_tasks, experiment.sources.values())):
        yield views.CurveView(x=RATIO, metrics=chosen, where=LARGEST)
