"""The `projection` view."""

from dataclasses import dataclass

import altair as alt
import numpy as np
import pandas as pd

from reportgen.analysis.prose.words import counted, sentences
from reportgen.analysis.report import Report
from reportgen.results.records import Task
from reportgen.spec.experiment import Experiment
from reportgen.spec.views import Mistakes, View
from reportgen.views.kit import charts, labels
from reportgen.views.kit.labels import DATA, FEATURES, REPLICATE, TASK
from reportgen.views.kit.parts import (
    MOST_PANELS,
    Cell,
    Figure,
    Part,
    Table,
    count_cell,
    dash,
    left_out,
    share_cell,
)
from reportgen.views.kit.selection import select
from reportgen.views.kit.series import Style, channels

ENOUGH = 0.95  # of the variance
MOST_POINTS = 4000  # in a figure
TAGGED = ("Negatives", "Items with the tag")
KEYS = ["data", "task", "features"]


@dataclass(frozen=True, eq=False)
class Plot:
    names: dict[str, str]  # its labels, by axis
    task: Task
    classes: tuple[str, ...]  # as the legend has them; plots with the same share a figure
    points: pd.DataFrame  # item, x and y
    shares: np.ndarray  # of the variance, by component

    @property
    def titles(self) -> list[str]:
        place = labels.title({axis: text for axis, text in self.names.items() if axis != FEATURES})
        return list(filter(None, [place, self.names.get(FEATURES)]))

    @property
    def needed(self) -> int | None:
        enough = np.cumsum(self.shares) >= ENOUGH - 1e-9
        return int(enough.argmax()) + 1 if enough.any() else None


class ProjectionView(View):
    """The items on two principal components of a feature set."""

    heading = "Principal components"
    usual_page = "Data"
    projects = True
    accepts = "classification"
    useless_keys = ("best", "average")

    def mistakes(self, experiment: Experiment) -> Mistakes:
        for axis in self.where.keys() & {"model", "size"}:
            yield ("where", axis), f"A projection has no {axis}: it shows all items of a feature set."

    def draw(self, report: Report) -> list[Part]:
        points, variance = report.results.table("projection"), report.results.table("variance")
        if points.empty:
            return []
        selection = select(report, self, rows=points[KEYS].drop_duplicates().assign(reported=False))
        axes = selection.varying([DATA, REPLICATE, TASK, FEATURES])
        rows = selection.rows.sort_values([DATA, REPLICATE, TASK, FEATURES])
        by_points, by_variance = points.groupby(KEYS), variance.sort_values("component").groupby(KEYS)
        plots = []
        for row in rows.head(MOST_PANELS).to_dict("records"):
            key = tuple(row[name] for name in KEYS)
            task = report.results.tasks[key[0], key[1]]
            shares = by_variance.get_group(key)["share"].to_numpy()
            is_tag = TASK in axes and row[TASK] != ""
            names = {axis: row[axis] for axis in axes}
            plots.append(
                Plot(names, task, TAGGED if is_tag else task.target.classes, by_points.get_group(key), shares)
            )
        figures = [
            _figure([plot for plot in plots if plot.classes == classes], classes, selection.context())
            for classes in dict.fromkeys(plot.classes for plot in plots)
        ]
        return [*figures, _table(plots), *left_out(len(rows))] if plots else []


def _points(plot: Plot, most: int) -> pd.DataFrame:
    """Thinned so that small classes keep their items, which are drawn on top."""
    truth = pd.Series(plot.task.truth, plot.task.items)
    points = plot.points.assign(series=plot.points["item"].map(truth)).sample(frac=1, random_state=0)
    classes = points.groupby("series")["series"]
    points = points.assign(turn=classes.cumcount(), size=classes.transform("size")).nsmallest(most, "turn")
    return points.sort_values("size", ascending=False, kind="stable")[["x", "y", "series"]].astype(
        {"x": float, "y": float}
    )


def _figure(plots: list[Plot], classes: tuple[str, ...], context: str) -> Figure:
    most = max(MOST_POINTS // len(plots), 300)
    rows = pd.concat(_points(plot, most).assign(panel=panel) for panel, plot in enumerate(plots))
    axis, scale = alt.Axis(tickCount=4, grid=False), alt.Scale(zero=False, nice=False, padding=8)
    dots = (
        alt.Chart()
        .transform_calculate(label=charts.lookup(classes, "series"))
        .mark_point(filled=True, opacity=0.7, size=40 if len(plots) == 1 else 26 if len(rows) < 1500 else 16)
        .encode(
            x=alt.X("x:Q", title="Component 1", scale=scale, axis=axis),
            y=alt.Y("y:Q", title="Component 2", scale=scale, axis=axis),
            tooltip=charts.tooltips(Class="label:N", Component_1="x:Q", Component_2="y:Q"),
            **channels([Style.numbered(name, number) for number, name in enumerate(classes)]),
        )
    )
    titles = [plot.titles for plot in plots]
    paired = len(plots) in (2, 4) or len({plot.names.get(FEATURES) for plot in plots}) == 2
    chart = charts.multiples([dots], titles, 2 if paired else 3, ratio=0.75 if paired else 0.95, gap=60)
    if any(titles):
        chart = chart.resolve_scale(x="independent", y="independent")
    thinned = any(len(plot.points) > most for plot in plots)
    caption = sentences(
        "Each mark is an item. The components are fitted for this picture alone, and no score uses them.",
        f"A panel shows at most {most:,} items, sampled from the largest classes." if thinned else "",
        context,
    )
    alt_text = f"Scatter plots of {counted(len(classes), 'class')} in {counted(len(plots), 'panel')}."
    return Figure("Items on the first two components", caption, alt_text, charts.spec(chart, rows=rows))


def _table(plots: list[Plot]) -> Table:
    rows = [
        [*map(Cell, plot.names.values()), count_cell(len(plot.points))]
        + [share_cell(share, "there is no such component") for share in [*plot.shares, np.nan, np.nan][:2]]
        + [count_cell(plot.needed) if plot.needed else dash("not reached")]
        for plot in plots
    ]
    header = [*plots[0].names, "Items", "Component 1", "Component 2", f"Components for {ENOUGH:.0%}"]
    caption = f"The share of the variance along each component, and how many it takes to reach {ENOUGH:.0%}."
    sampled = any(len(plot.points) < len(plot.task.items) for plot in plots)
    caption = sentences(
        caption, "Large data sets were sampled; the items counted are those used." if sampled else ""
    )
    return Table("Explained variance", caption, header, rows, row_headers=len(plots[0].names))
