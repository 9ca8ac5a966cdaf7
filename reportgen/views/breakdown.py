"""The `per_class` and `slices` views: scores for parts of the items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from reportgen.analysis.metrics import METRICS
from reportgen.analysis.report import Report
from reportgen.analysis.words import counted
from reportgen.results.records import AXES
from reportgen.spec.views import PerClassView, SlicesView, View
from reportgen.views import labels
from reportgen.views.cells import UNTESTED, count_cell, legend
from reportgen.views.dot_rows import dot_rows
from reportgen.views.grid import METRIC, WIDEST, Grid, metrics_title, with_metrics
from reportgen.views.labels import SETTING
from reportgen.views.marks import best_marks
from reportgen.views.panels import panels, sentences
from reportgen.views.parts import Figure, Part, Table
from reportgen.views.select import both, computed
from reportgen.views.selection import Selection
from reportgen.views.series import styled
from reportgen.views.summary import summarise

PART = "Part"  # the label column of the classes or slices
CLASS = "Class"
MOST_SERIES = 10
MOST_DRAWN = 100  # classes or slices in a chart
MOST_LISTED = 1000


@dataclass(frozen=True, eq=False)
class Breakdown:
    selection: Selection
    heading: str
    names: dict[str, str]  # of the metrics
    scores: pd.DataFrame  # with the label columns, `PART` and `METRIC`
    items: pd.Series | None  # of each part, in one repeat

    def largest(self, count: int) -> tuple[pd.DataFrame, str]:
        """The scores of the parts with most items, and a sentence if that leaves some out."""
        parts = self.scores[PART].cat.categories
        kept = parts[:count] if self.items is None else self.items.nlargest(count).index
        note = f"These are the {count:,} largest of {len(parts):,}." * (len(parts) > count)
        return self.scores[self.scores[PART].isin(kept)], note


def per_class(report: Report, view: PerClassView) -> list[Part]:
    return both(report, view, [_settings(view)], partial(_classes, view))


def slices(report: Report, view: SlicesView) -> list[Part]:
    selection, stored = (
        computed(report, view, _settings(view)).without_baseline(),
        report.results.table("slices"),
    )
    if stored.empty:
        return []
    having = stored.groupby("column", sort=False)["data"].unique()
    titled = []
    named = [column for source in report.experiment.sources.values() for column in source.slices]
    for column in dict.fromkeys(view.by or named):
        own = selection.narrowed(selection.rows[selection.rows["data"].isin(having.get(column, []))])
        titled += [
            (", ".join(filter(None, [column, title])), (column, part)) for title, part in own.split(own.free)
        ]
    return panels(titled, lambda pair: _slices(*pair))


def _settings(view: View) -> list[str]:
    return [axis for axis in SETTING if axis not in labels.headings(view.average)]


def _classes(view: PerClassView, selection: Selection) -> list[Part]:
    selection, report = selection.without_baseline(), selection.report
    metrics = list(dict.fromkeys(view.metrics or ["precision", "recall", "f1"]))
    if selection.reported:
        scores = report.reported[(report.reported["class"] != "") & report.reported["metric"].isin(metrics)]
    else:
        scores = report.class_scores(selection.rows, metrics)
    names = {metric: METRICS[metric].label for metric in metrics}
    breakdown = _breakdown(
        selection, CLASS, selection.labelled(scores).rename(columns={"class": PART}), names
    )
    return _parts(breakdown, view.show)


def _slices(column: str, selection: Selection) -> list[Part]:
    metrics = selection.metrics([selection.report.metric])
    scores = selection.labelled(selection.report.slice_scores(selection.rows, column, metrics))
    names = {metric: selection.metric_label(metric) for metric in metrics}
    return _parts(
        _breakdown(selection, column, scores.rename(columns={"slice": PART}), names), ["table", "chart"]
    )


def _breakdown(selection: Selection, heading: str, scores: pd.DataFrame, names: dict[str, str]) -> Breakdown:
    order = labels.natural(scores[PART].unique())
    scores[PART] = labels.column(scores[PART], {part: part or "(empty)" for part in order})
    rounds = scores.drop_duplicates(["data", "task", "size", "repeat", PART])
    items = None if selection.reported else rounds.groupby(PART)["items"].mean()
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
    summary = summarise(selection, scores, ["metric", METRIC, PART, *settings])
    marks = best_marks(summary.means, [PART])
    cells = summary.means.assign(cell=summary.cells(marks), Setting=labels.joined(summary.means, settings))
    counts = "Items are the test items of one repeat." * bool(summary.over and breakdown.items is not None)
    caption = sentences(
        selection.context(), summary.caption(), counts, legend(marks), UNTESTED * bool(marks.any()), note
    )
    count, metrics = cells["Setting"].nunique(), cells[METRIC].nunique()
    if count == 1 or (metrics > 1 and count * metrics <= WIDEST):
        groups = [(metrics_title(breakdown.names), cells, ["Setting", METRIC])]
    else:
        groups = [(name, part, ["Setting"]) for name, part in cells.groupby(METRIC)]
    return [_counted(breakdown, Grid([PART], top).table(part, name, caption)) for name, part, top in groups]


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
    summary = summarise(selection, scores.merge(leaders.rows[AXES]), [METRIC, PART, *settings])
    cells = summary.means.dropna(subset="mean")
    if cells.empty:
        return []
    series, styles = styled(selection, cells, settings)
    parts, metrics = (cells[axis].cat.remove_unused_categories() for axis in (PART, METRIC))
    rows = cells[["mean"]].assign(series=series, row=parts.cat.codes, panel=metrics.cat.codes, part=parts)
    names, items = list(parts.cat.categories), breakdown.items
    names = names if items is None else [f"{part} ({round(items[part]):,})" for part in names]
    caption = sentences(
        selection.context(),
        "Each mark is one model's score, and undefined scores have none.",
        "The number of test items is in brackets." * (items is not None),
        summary.caption(spread=""),
        f"Only the {MOST_SERIES} best models are drawn." * (len(leaders.rows) < len(selection.rows)),
        note,
    )
    means = rows.groupby("part")["mean"].mean()
    alt_text = (
        f"Dot plot of {counted(len(names), 'row')}, from {means.idxmin()} at the lowest to {means.idxmax()}."
    )
    title = f"{metrics_title(breakdown.names)} by {breakdown.heading.replace(CLASS, CLASS.lower())}"
    spec = dot_rows(rows, names, styles, list(metrics.cat.categories))
    return [Figure(title, caption, alt_text, spec)]
