"""The `curve` view."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any, Literal

import altair as alt
import pandas as pd

from reportgen.analysis.prose.words import capital, counted, number, sentences
from reportgen.analysis.report import Report
from reportgen.analysis.scores.metrics import METRICS
from reportgen.spec.base import Many, Text
from reportgen.spec.experiment import Experiment
from reportgen.spec.source import WHOLE
from reportgen.spec.views import RATIO, MetricView, Mistakes
from reportgen.views.kit import charts, labels
from reportgen.views.kit.grid import METRIC, WIDEST, Grid, Summary, metrics_title, summarise, with_metrics
from reportgen.views.kit.labels import SETTING, SIZE, TASK
from reportgen.views.kit.parameters import positions, swept_rows, x_axis
from reportgen.views.kit.parts import MOST_PANELS, Figure, Part, left_out, panels
from reportgen.views.kit.selection import Selection, select, selections
from reportgen.views.kit.series import Style, channels, styled

AVERAGE = "Average"  # the title of the plot over all tasks
PLOT = "Plot"

MOST_LINES = 12  # in one plot
FEW_LINES = 2  # Single runs would hide more lines than these.
MOST_RUNS = 10


@dataclass(frozen=True, eq=False)
class Plot:
    group: str
    task: str
    selection: Selection
    x: str  # the label column that goes with the number `x`
    lines: list[str]
    is_average: bool = False

    @property
    def titles(self) -> list[str]:
        return [title for title in (self.group, self.task) if title]

    def summary(self, metrics: list[str]) -> Summary:
        """A point that averages fewer tasks than the rest of its line would bend it for no reason."""
        scores, line = self.selection.scores(metrics), ["metric", *self.lines]
        if averaged := self.selection.varying(self.selection.averaged):
            scores = scores.assign(case=scores.groupby(averaged).ngroup())
            cases = scores.groupby([*line, self.x])["case"].transform("nunique")
            scores = scores[cases == cases.groupby([scores[axis] for axis in line]).transform("max")]
        return summarise(self.selection, scores, ["metric", self.x, *self.lines])


class CurveView(MetricView):
    """Scores against training size, a generator's parameter or a swept parameter."""

    heading = "Scores"
    usual_page = "Parameters"
    shows_reported = True

    x: Text = "size"
    """`size`, `negatives_per_positive`, a generator's parameter, or a parameter in a model's `sweep`."""
    lines: Many[Text] = []
    """The axes that get a line for each value. Default: feature sets and models."""
    log: bool | None = None
    """Whether `x` is on a log scale. Default: where that spreads its values more evenly."""
    show: Many[Literal["chart", "runs", "table"]] = ["chart", "runs", "table"]
    """The chart, the single runs in it, and the table below it."""

    @property
    def along(self) -> str:
        return self.x

    @property
    def x_column(self) -> str:
        return labels.HEADINGS.get(self.x, self.x)

    @property
    def line_columns(self) -> list[str]:
        return labels.headings(self.lines) or [a for a in SETTING if a not in labels.headings(self.average)]

    def mistakes(self, experiment: Experiment) -> Mistakes:
        if (
            self.x == "size"
            and not experiment.scores
            and not any(s.sizes for s in experiment.sources.values())
        ):
            yield (
                ("x",),
                "A curve over `size` needs `sizes`, as in `sizes: [10, 50, all]`. Or give another `x`.",
            )

    def draw(self, report: Report) -> list[Part]:
        found = [selection for selection in _selections(report, self) if len(selection.rows)]
        plots = [plot for selection in found for plot in _plots(self, selection)]
        metrics = list(dict.fromkeys(m for s in found for m in s.metrics([report.metric])))
        shown, charted = plots[:MOST_PANELS], metrics if "chart" in self.show else []
        figures = [figure for metric in charted for figure in _figure(self, shown, metric)]
        return [*figures, *(_tables(shown, metrics) if "table" in self.show else []), *left_out(len(plots))]


def _selections(report: Report, view: CurveView) -> list[Selection]:
    """Each with the number `x` beside the label column."""
    x, sides = view.x_column, (view.line_columns, [view.x_column])
    if view.x not in labels.HEADINGS:
        swept = select(report, view, *sides, rows=swept_rows(report, view.x))
        values = {params: json.loads(params)[view.x] for params in swept.rows["params"].unique()}
        return [swept.narrowed(positions(swept.rows, values, x))]
    found = selections(report, view, *sides)
    if view.x not in (RATIO, "classes"):  # Only these move the baseline.
        found = [selection.without_baseline() for selection in found]
    return [selection.narrowed(_numbered(selection, x)) for selection in found]


def _numbered(selection: Selection, x: str) -> pd.DataFrame:
    """Nobody knows how large the whole training set of a reported score was."""
    rows = selection.rows[
        (selection.rows[x] != "") & ~(selection.rows["reported"] & (selection.rows["size"] == WHOLE))
    ]
    if x != SIZE:
        return rows.assign(x=rows[x].astype(str).astype(float))
    tasks = selection.report.results.tasks
    whole = {
        key: round(pd.Series([s.train_size for s in task.splits if s.size == WHOLE] or [0]).mean())
        for key, task in tasks.items()
    }
    places = zip(rows["data"], rows["task"], rows["size"], strict=True)
    return rows.assign(x=[whole[data, task] if size == WHOLE else size for data, task, size in places])


def _plots(view: CurveView, selection: Selection) -> list[Plot]:
    """A plot for each task and, of our own figures, their average. One point makes no curve."""
    plots, x, lines = [], view.x_column, view.line_columns
    for group, part in selection.split([axis for axis in selection.free if axis != TASK]):
        group = ", ".join(filter(None, ["As reported" if selection.reported else "", group]))
        tasks = list(part.split([TASK] if TASK in selection.free else []))
        plots += [Plot(group, task, each, x, lines) for task, each in tasks]
        if len(tasks) > 1 and not selection.reported:
            averaged = replace(part, view=view.model_copy(update={"average": [*view.average, "task"]}))
            plots.append(Plot(group, AVERAGE, averaged, x, lines, is_average=True))
    return [plot for plot in plots if plot.selection.varying([x])] or plots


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
    outer = ([PLOT] if len(plots) > 1 else []) + (
        [METRIC] if len(names) > 1 or (not lines and len(plots) == 1) else []
    )
    is_wide = len(labels.joined(cells, lines).categories) > max(6, cells[first.x].nunique())
    grid = Grid(lines, [*outer, first.x]) if is_wide else Grid([first.x], [*outer, *lines])
    average = (
        f"{AVERAGE}: {summaries[-1].caption().lower()}" if len(plots) > 1 and plots[-1].is_average else ""
    )
    caption = sentences(first.selection.context(), summaries[0].caption(), average)
    return [grid.table(with_metrics(cells, names), metrics_title(names), caption)]


def _figure(view: CurveView, plots: list[Plot], metric: str) -> list[Part]:
    cut = [replace(plot, selection=plot.selection.leaders(plot.lines, MOST_LINES)) for plot in plots]
    is_cut = any(a.selection is not b.selection for a, b in zip(plots, cut, strict=True))
    drawn = {plot: summary for plot in cut if (summary := plot.summary([metric])).means["mean"].notna().any()}
    if not drawn:
        return []
    plots, styles = list(drawn), _styles(list(drawn))
    means, runs = _rows(drawn, list(styles), METRICS[metric].bounds)
    crowded = means.groupby("panel")["series"].nunique().max() > FEW_LINES
    runs = runs[:0] if crowded or "runs" not in view.show else runs[runs["run"] < MOST_RUNS]
    name = capital(plots[0].selection.metric_label(metric))
    scale = charts.score_scale(pd.concat([means["mean"], means["low"], means["high"], runs["mean"]]), metric)
    y = alt.Y("mean:Q", title=name, scale=scale, axis=alt.Axis(tickCount=5))
    x = x_axis(means["x"], means["at"], plots[0].x, view.log)
    decimals = METRICS[metric].decimals(means["mean"])
    chart = _chart(partial(_layers, y, list(styles.values()), decimals), x, plots)
    title = f"{name} by {labels.spoken(view.x)}"
    caption = sentences(
        _caption(drawn),
        f"Faint lines are the single runs, up to {MOST_RUNS}." if len(runs) else "",
        f"Only the {MOST_LINES} best lines are drawn." if is_cut else "",
    )
    span = (
        f"Scores run from {number(means['mean'].min(), decimals)} to {number(means['mean'].max(), decimals)}."
    )
    alt_text = f"{title}: {counted(len(styles), 'line')} in {counted(len(plots), 'panel')}. {span}"
    return [Figure(title, caption, alt_text, charts.spec(chart, rows=charts.kinds(mean=means, run=runs)))]


def _styles(plots: list[Plot]) -> dict[tuple[bool, str], Style]:
    """By whether a line is reported, and its label. No reported line takes the colour of one of ours."""
    styles: dict[tuple[bool, str], Style] = {}
    for reported in dict.fromkeys(plot.selection.reported for plot in plots):
        own = [plot for plot in plots if plot.selection.reported == reported]
        rows = pd.concat([plot.selection.rows for plot in own], ignore_index=True)
        taken = [style.colour for style in styles.values()]
        for style in styled(own[0].selection.narrowed(rows), rows, own[0].lines)[1]:
            look = Style.numbered("", len(styles)) if style.colour in taken else style
            label = sentences(style.label, "(reported)") if taken else style.label
            styles[reported, style.label] = replace(look, label=label)
    return styles


def _rows(
    drawn: dict[Plot, Summary], series: list[tuple[bool, str]], bounds: tuple[float, float]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The means with their bands, and the single runs."""
    means, runs = [], []
    for panel, (plot, summary) in enumerate(drawn.items()):
        means.append(_placed(plot, summary.means, series).assign(panel=panel))
        single = _placed(plot, summary.runs.rename(columns={"mean": "", "value": "mean"}), series)
        runs.append(single[["series", "x", "run", "mean"]].assign(panel=panel)[: None if summary.over else 0])
    rows = pd.concat(means)[["panel", "series", "label", "x", "at", "mean", "spread"]]
    top = None if rows["mean"].max() > bounds[1] else bounds[1]  # Reported figures may be percentages.
    low = (rows["mean"] - rows["spread"]).clip(bounds[0])
    high = (rows["mean"] + rows["spread"]).clip(None, top)
    return rows.assign(low=low, high=high), pd.concat(runs)


def _placed(plot: Plot, rows: pd.DataFrame, series: list[tuple[bool, str]]) -> pd.DataFrame:
    names = labels.joined(rows, plot.lines)
    places = plot.selection.rows.groupby(plot.x)["x"].mean()
    return rows.assign(
        series=[series.index((plot.selection.reported, name)) for name in names],
        label=list(names),
        x=places[rows[plot.x]].to_numpy(),
        at=rows[plot.x].astype(str),
    )


def _chart(layers: Callable[[alt.X, int], list[Any]], x: alt.X, plots: list[Plot]) -> Any:
    """Each group of plots starts a row, and one title serves all their x axes."""
    titles = [plot.titles for plot in plots]
    if len(plots) == 1:
        return charts.multiples(layers(x, 50), titles, 1)
    groups = [plot.group for plot in plots] if any(plot.task for plot in plots) else [""] * len(plots)
    widest = max(Counter(groups).values())
    columns = 2 if widest in (1, 2, 4) else 3
    if columns == 3 and x["scale"]["type"] == "log" and len(x["axis"]["values"]) > 6:
        x["axis"]["values"] = charts.round_ticks(x["axis"]["values"])
    every = charts.multiples(layers(x.title(None), 30), titles, columns, ratio=0.62)
    every = every.resolve_axis(x="independent")
    rows = [
        every.transform_filter(
            alt.FieldOneOfPredicate(field="panel", oneOf=[i for i, g in enumerate(groups) if g == group])
        )
        for group in dict.fromkeys(groups)
    ]
    title = alt.Title(x["title"], orient="bottom", anchor="middle")
    return alt.vconcat(*rows, title=title).resolve_scale(x="shared")


def _layers(y: alt.Y, styles: list[Style], decimals: int, x: alt.X, size: int) -> list[Any]:
    look, dash = channels(styles), channels(styles, "lines")["strokeDash"].legend(None)
    means, runs = (charts.layer(kind).encode(x=x, y=y, color=look["color"]) for kind in ("mean", "run"))
    tips = charts.tooltips(decimals, Line="label:N", At="at:N", Mean="mean:Q", Standard_deviation="spread:Q")
    band = means.transform_filter("isValid(datum.low)").mark_area(opacity=min(0.18, 0.45 / len(styles)))
    return [
        band.encode(y=alt.Y("low:Q", scale=y["scale"], title=y["title"]), y2="high:Q"),
        runs.mark_line(strokeWidth=0.6, opacity=0.35).encode(detail="run:N"),
        means.mark_line(strokeWidth=1.8).encode(strokeDash=dash),
        means.mark_point(filled=True, opacity=1, size=size).encode(shape=look["shape"], tooltip=tips),
    ]


def _caption(drawn: dict[Plot, Summary]) -> str:
    def over(is_average: bool) -> str:
        overs = (summary.over for plot, summary in drawn.items() if plot.is_average == is_average)
        return " or ".join(dict.fromkeys(filter(None, overs)))

    bands = f"Lines are means over {over(False)}, and bands one standard deviation to either side."
    first, last = (plot.selection for plot in (next(iter(drawn)), next(reversed(drawn))))
    return sentences(
        first.context(),
        bands
        if over(False)
        else "Each point is the score over all test items, from one repeat."
        if not first.reported
        else "",
        f"The average has the mean and a band of one standard deviation over {over(True)}."
        if over(True)
        else "",
        "Reported figures have panels of their own." if last.reported and not first.reported else "",
        *dict.fromkeys(summary.warning for summary in drawn.values()),
    )
