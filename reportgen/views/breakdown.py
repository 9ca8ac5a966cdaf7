"""The `per_class` and `slices` views: scores for parts of the items."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from reportgen.analysis.metrics import METRICS
from reportgen.analysis.report import Report
from reportgen.analysis.words import counted, listing
from reportgen.results.records import AXES
from reportgen.spec.views import PerClassView, SlicesView, View
from reportgen.views import labels
from reportgen.views.dot_rows import dot_rows
from reportgen.views.grid import METRIC, Grid, best_marks
from reportgen.views.labels import SETTING
from reportgen.views.panels import panels, sentences
from reportgen.views.parts import Figure, Part, Table
from reportgen.views.selection import Selection, both, computed
from reportgen.views.series import styled
from reportgen.views.summary import UNTESTED, count_cell, legend, score_cells, summarise

PART = "Part"  # the label column of the classes or slices
WIDEST = 12  # columns; metrics that would need more get a table each
MOST_SERIES = 10
MOST_DRAWN = 100  # classes or slices in a chart
MOST_LISTED = 1000


@dataclass(frozen=True, eq=False)
class Breakdown:
    selection: Selection
    heading: str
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
    for column in dict.fromkeys(view.by or having.index):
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
        selection, "Class", selection.labelled(scores).rename(columns={"class": PART}), names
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
    scores[METRIC] = labels.column(scores["metric"], {m: labels.capital(text) for m, text in names.items()})
    if selection.reported:
        return Breakdown(selection, heading, scores, None)
    rounds = ["data", "task", "size", "repeat"]
    items = scores.drop_duplicates([*rounds, PART]).groupby(PART)["items"].mean()
    return Breakdown(selection, heading, scores, items)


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
    cells = summary.cells.assign(mark=best_marks(summary.cells, [PART]))
    cells = cells.assign(cell=score_cells(cells), Setting=labels.joined(cells, settings))
    counts = "Items are the test items of one repeat." * bool(summary.over and breakdown.items is not None)
    untested = sentences(legend(cells["mark"]), UNTESTED) * bool(cells["mark"].notna().any())
    caption = sentences(selection.context(), summary.caption(), counts, untested, note)
    count, metrics = cells["Setting"].nunique(), cells[METRIC].nunique()
    if count == 1 or (metrics > 1 and count * metrics <= WIDEST):
        groups = [(listing(cells[METRIC].cat.categories, len(METRICS)), cells, ["Setting", METRIC])]
    else:
        groups = [(name, part, ["Setting"]) for name, part in cells.groupby(METRIC)]
    return [_counted(breakdown, Grid([PART], top).table(part, name, caption)) for name, part, top in groups]


def _counted(breakdown: Breakdown, table: Table) -> Table:
    items = breakdown.items
    extra = [] if items is None else ["Items"]
    rows = [[row[0], *(count_cell(items[row[0].text]) for _ in extra), *row[1:]] for row in table.rows]  # type: ignore[index]
    groups = table.groups and [""] * len(extra) + table.groups
    return Table(table.title, table.caption, [breakdown.heading, *extra, *table.header[1:]], rows, groups)


def _figure(breakdown: Breakdown) -> list[Part]:
    selection, (scores, note) = breakdown.selection, breakdown.largest(MOST_DRAWN)
    settings = _settings(selection.view)
    leaders = selection.leaders(settings, MOST_SERIES)
    summary = summarise(selection, scores.merge(leaders.rows[AXES]), [METRIC, PART, *settings])
    cells = summary.cells.dropna(subset="mean")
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
    title = f"{listing(metrics.cat.categories, len(METRICS))} as a chart"
    spec = dot_rows(rows, names, styles, list(metrics.cat.categories))
    return [Figure(title, caption, alt_text, spec)]
