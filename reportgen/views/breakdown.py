"""The `per_class` and `slices` views: scores for parts of the items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import altair as alt
import pandas as pd

from reportgen.analysis.prose.words import counted, sentences
from reportgen.analysis.report import Report
from reportgen.analysis.scores.metrics import METRICS
from reportgen.analysis.scores.scores import KEY
from reportgen.errors import suggest
from reportgen.spec.base import Many, Text
from reportgen.spec.experiment import Experiment
from reportgen.spec.views import MetricView, Mistakes, View
from reportgen.views.kit import charts, labels
from reportgen.views.kit.grid import METRIC, WIDEST, Grid, best_marks, metrics_title, summarise, with_metrics
from reportgen.views.kit.labels import SETTING
from reportgen.views.kit.parts import UNTESTED, Figure, Part, Table, count_cell, legend, panels
from reportgen.views.kit.selection import Selection, scored_panels, select
from reportgen.views.kit.series import Style, channels, styled

SUBSET = "Subset"  # the label column of the classes or slices
CLASS = "Class"
MOST_SERIES = 10
MOST_DRAWN = 100  # classes or slices in a chart
MOST_LISTED = 1000

MANY = 30  # rows; more are set closer


@dataclass(frozen=True, eq=False)
class Breakdown:
    selection: Selection
    heading: str
    names: dict[str, str]  # of the metrics
    scores: pd.DataFrame  # with the label columns, `SUBSET` and `METRIC`
    items: pd.Series | None  # of each part, in one repeat

    def largest(self, count: int) -> tuple[pd.DataFrame, str]:
        """The scores of the parts with most items, and a sentence if that leaves some out."""
        parts = self.scores[SUBSET].cat.categories
        kept = parts[:count] if self.items is None else self.items.nlargest(count).index
        note = f"These are the {count:,} largest of {len(parts):,}." if len(parts) > count else ""
        return self.scores[self.scores[SUBSET].isin(kept)], note


class PerClassView(MetricView):
    """Precision, recall and F1 for each class."""

    heading = "Scores per class"
    usual_page = "Per class"
    accepts = "classification"
    shows_reported = True

    show: Many[Literal["table", "chart"]] = ["table", "chart"]
    """The parts to show."""

    def mistakes(self, experiment: Experiment) -> Mistakes:
        known = [name for name, metric in METRICS.items() if metric.per_class]
        for metric in (metric for metric in self.metrics if metric not in known):
            yield ("metrics",), f"{metric!r} has no value per class. Choose from {', '.join(known)}."

    def draw(self, report: Report) -> list[Part]:
        return scored_panels(report, self, [_settings(self)], partial(_classes, self))


class SlicesView(MetricView):
    """Scores for each value of the columns in `slices`."""

    heading = "Slices"
    usual_page = None

    by: Many[Text] = []
    """Some of the columns in `slices`. Default: all of them."""

    def mistakes(self, experiment: Experiment) -> Mistakes:
        slices = [column for source in experiment.sources.values() for column in source.slices]
        if not slices:
            yield (), "Name the columns at the top of the file, as in `slices: [publisher]`."
        for column in (column for column in self.by if slices and column not in slices):
            yield ("by",), f"{column!r} is not in `slices`. {suggest(column, slices)}"

    def draw(self, report: Report) -> list[Part]:
        selection = select(report, self, _settings(self)).without_baseline()
        stored = report.results.table("slices")
        if stored.empty:
            return []
        having = stored.groupby("column", sort=False)["data"].unique()
        titled = []
        named = [column for source in report.experiment.sources.values() for column in source.slices]
        for column in dict.fromkeys(self.by or named):
            own = selection.narrowed(selection.rows[selection.rows["data"].isin(having.get(column, []))])
            titled += [
                (", ".join(filter(None, [column, title])), (column, part))
                for title, part in own.split(own.free)
            ]
        return panels(titled, lambda pair: _slices(*pair))


def _settings(view: View) -> list[str]:
    return [axis for axis in SETTING if axis not in labels.headings(view.average)]


def _classes(view: PerClassView, selection: Selection) -> list[Part]:
    selection, report = selection.without_baseline(), selection.report
    metrics = list(dict.fromkeys(view.metrics or ["precision", "recall", "f1"]))
    scores = selection.labelled(report.class_scores(selection.rows, metrics)).rename(
        columns={"class": SUBSET}
    )
    return _parts(
        _breakdown(selection, CLASS, scores, {name: METRICS[name].label for name in metrics}), view.show
    )


def _slices(column: str, selection: Selection) -> list[Part]:
    metrics = selection.metrics([selection.report.metric])
    scores = selection.labelled(selection.report.slice_scores(selection.rows, column, metrics))
    names = {metric: selection.metric_label(metric) for metric in metrics}
    return _parts(
        _breakdown(selection, column, scores.rename(columns={"slice": SUBSET}), names), ["table", "chart"]
    )


def _breakdown(selection: Selection, heading: str, scores: pd.DataFrame, names: dict[str, str]) -> Breakdown:
    order = labels.natural(scores[SUBSET].unique())
    scores[SUBSET] = labels.column(scores[SUBSET], {part: part or "(empty)" for part in order})
    rounds = scores.drop_duplicates(["data", "task", "size", "repeat", SUBSET])
    items = None if rounds["items"].isna().any() else rounds.groupby(SUBSET)["items"].mean()
    return Breakdown(selection, heading, names, with_metrics(scores, names), items)


def _parts(breakdown: Breakdown, show: Sequence[str]) -> list[Part]:
    if breakdown.scores.empty:
        return []
    return [
        *(_figure(breakdown) if "chart" in show else []),
        *(_tables(breakdown) if "table" in show else []),
    ]


def _tables(breakdown: Breakdown) -> list[Table]:
    selection, (scores, note) = breakdown.selection, breakdown.largest(MOST_LISTED)
    settings = _settings(selection.view)
    summary = summarise(selection, scores, ["metric", METRIC, SUBSET, *settings])
    marks = best_marks(summary.means, [SUBSET])
    cells = summary.means.assign(cell=summary.cells(marks), Setting=labels.joined(summary.means, settings))
    counts = "Items are the test items of one repeat." if summary.over and breakdown.items is not None else ""
    caption = sentences(
        selection.context(), summary.caption(), counts, legend(marks), UNTESTED if marks.any() else "", note
    )
    count, metrics = cells["Setting"].nunique(), cells[METRIC].nunique()
    if count == 1 or (metrics > 1 and count * metrics <= WIDEST):
        groups = [(metrics_title(breakdown.names), cells, ["Setting", METRIC])]
    else:
        groups = [(name, part, ["Setting"]) for name, part in cells.groupby(METRIC)]
    return [_counted(breakdown, Grid([SUBSET], top).table(part, name, caption)) for name, part, top in groups]


def _counted(breakdown: Breakdown, table: Table) -> Table:
    items, scores = breakdown.items, table.header[1:]
    if items is None:
        return replace(table, header=[breakdown.heading, *scores])
    rows = [[name, count_cell(items[name.text]), *cells] for name, *cells in table.rows]
    groups = table.groups and ["", *table.groups]
    return replace(table, header=[breakdown.heading, "Items", *scores], rows=rows, groups=groups)


def _figure(breakdown: Breakdown) -> list[Part]:
    selection, (scores, note) = breakdown.selection, breakdown.largest(MOST_DRAWN)
    settings = _settings(selection.view)
    leaders = selection.leaders(settings, MOST_SERIES)
    summary = summarise(selection, scores.merge(leaders.rows[KEY]), [METRIC, SUBSET, *settings])
    cells = summary.means.dropna(subset="mean")
    if cells.empty:
        return []
    series, styles = styled(selection, cells, settings)
    parts, metrics = (cells[axis].cat.remove_unused_categories() for axis in (SUBSET, METRIC))
    rows = cells[["mean"]].assign(series=series, row=parts.cat.codes, panel=metrics.cat.codes, part=parts)
    names, items = list(parts.cat.categories), breakdown.items
    names = names if items is None else [f"{part} ({round(items[part]):,})" for part in names]
    caption = sentences(
        selection.context(),
        "Each mark is one model's score, and undefined scores have none.",
        "The number of test items is in brackets." if items is not None else "",
        summary.caption(spread=""),
        f"Only the {MOST_SERIES} best models are drawn." if len(leaders.rows) < len(selection.rows) else "",
        note,
    )
    means = rows.groupby("part")["mean"].mean()
    alt_text = (
        f"Dot plot of {counted(len(names), 'row')}, from {means.idxmin()} at the lowest to {means.idxmax()}."
    )
    title = f"{metrics_title(breakdown.names)} by {breakdown.heading.replace(CLASS, CLASS.lower())}"
    shown = dict(zip(scores[METRIC], scores["metric"], strict=True))
    spec = _dot_rows(rows, names, styles, {name: shown[name] for name in metrics.cat.categories})
    return [Figure(title, caption, alt_text, spec)]


def _dot_rows(
    rows: pd.DataFrame, names: list[str], styles: list[Style], metrics: dict[str, str]
) -> dict[str, Any]:
    """`rows` has `mean`, and each score's number of `row`, `series` and `panel`; `metrics` is by title."""
    first = METRICS[next(iter(metrics.values()))]
    is_shared = len(metrics) == 1 or not any(METRICS[name].has_unit for name in metrics.values())
    step = 15 if len(names) > MANY else min(16 + 6 * len(styles), 56)
    # The series stand apart within a row, so that equal scores don't hide each other.
    rows = rows.assign(y=rows["row"] + 0.7 * ((rows["series"] + 0.5) / len(styles) - 0.5))
    stripes = pd.DataFrame(
        {"panel": panel, "y": row - 0.5, "end": row + 0.5}
        for panel in range(len(metrics))
        for row in range(0, len(names), 2)
    )
    axis = charts.label_axis(
        names, values=list(range(len(names))), domain=False, grid=False, labelOverlap=False
    )
    scale = alt.Scale(domain=[len(names) - 0.5, -0.5], nice=False, zero=False)
    y = alt.Y("y:Q", title=None, scale=scale, axis=axis)
    scores = charts.score_scale(rows["mean"], first.name) if is_shared else alt.Scale(zero=False)
    tips = charts.tooltips(first.decimals(rows["mean"]), Of="name:N", Model="label:N", Mean="mean:Q")
    x = alt.X("mean:Q", title=None, scale=scores, axis=alt.Axis(tickCount=4))
    dots = (
        charts.layer("dot")
        .transform_calculate(
            name=charts.lookup(names, "row"), label=charts.lookup((s.label for s in styles), "series")
        )
        .mark_point(filled=True, opacity=0.95, size=34 if len(names) > MANY else 64)
        .encode(x=x, y=y, tooltip=tips, **channels(styles))
    )
    shading = charts.layer("stripe").mark_rect(color=charts.INK, opacity=0.08).encode(y=y, y2="end:Q")
    columns = min(len(metrics), 3)
    plot = alt.layer(shading, dots, data=charts.DATA)
    plot = plot.properties(
        width=min(420, max((720 - 6 * max(map(len, names))) // columns - 34, 100)), height=step * len(names)
    )
    facet = alt.Facet("panel:O", header=alt.Header(labelExpr=charts.lookup(metrics)), title=None)
    table = charts.kinds(dot=rows[["panel", "row", "series", "y", "mean"]], stripe=stripes)
    plots = plot.facet(facet, columns=columns, spacing=26)
    return charts.spec(plots if is_shared else plots.resolve_scale(x="independent"), rows=table)
