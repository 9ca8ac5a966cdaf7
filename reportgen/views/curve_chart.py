"""The figure of the `curve` view."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import altair as alt
import pandas as pd

from reportgen.analysis.metrics import METRICS
from reportgen.analysis.words import counted, number
from reportgen.spec.views import CurveView
from reportgen.views import charts, labels
from reportgen.views.panels import sentences
from reportgen.views.parameters import x_axis
from reportgen.views.parts import Figure
from reportgen.views.selection import Selection
from reportgen.views.series import Style, channels, styled
from reportgen.views.summary import Summary, summarise

MOST_LINES = 12  # in one plot
FEW_LINES = 2  # Single runs of more lines than these would hide them.
MOST_RUNS = 10
AVERAGE = "Average"  # the title of the plot over all tasks


@dataclass(frozen=True)
class Plot:
    group: str
    task: str
    selection: Selection
    x: str  # the label column that goes with the number `x`
    lines: list[str]

    @property
    def titles(self) -> list[str]:
        return [title for title in (self.group, self.task) if title]


def curve_figure(view: CurveView, plots: list[Plot], metric: str, context: str) -> Figure | None:
    plots = [plot for plot in plots if plot.selection.scores([metric])["value"].notna().any()]
    drawn = [replace(plot, selection=plot.selection.leaders(plot.lines, MOST_LINES)) for plot in plots]
    summaries = [summarise(p.selection, p.selection.scores([metric]), [p.x, *p.lines]) for p in drawn]
    if not any(summary.cells["mean"].notna().any() for summary in summaries):
        return None
    means, runs, styles = _rows(drawn, summaries)
    low, high = METRICS[metric].bounds
    means = means.assign(low=(means["mean"] - means["spread"]).clip(low, high))
    means = means.assign(high=(means["mean"] + means["spread"]).clip(low, high))
    crowded = means.groupby("panel")["series"].nunique().max() > FEW_LINES
    runs = runs[:0] if crowded or "runs" not in view.show else runs[runs["run"] < MOST_RUNS]
    name = plots[0].selection.metric_label(metric)
    scale = charts.score_scale(pd.concat([means["mean"], means["low"], means["high"], runs["mean"]]))
    y = alt.Y("mean:Q", title=labels.capital(name), scale=scale, axis=alt.Axis(tickCount=5))
    x = x_axis(
        pd.concat([p.selection.rows[["x", p.x]].astype({p.x: str}) for p in drawn]), plots[0].x, view.log
    )
    titles, columns = [plot.titles for plot in plots], _columns(plots)
    if len(plots) > 1:  # One title serves the whole row.
        chart = charts.multiples(_layers(x.title(None), y, styles, len(plots)), titles, columns)
        chart = chart.properties(title=alt.Title(x["title"], orient="bottom", anchor="middle"))
    else:
        chart = charts.multiples(_layers(x, y, styles, 1), titles, columns)
    title = f"{labels.capital(name)} by {plots[0].x.lower() if view.x in labels.HEADINGS else view.x}"
    is_cut = any(len(a.selection.rows) > len(b.selection.rows) for a, b in zip(plots, drawn, strict=True))
    caption = sentences(
        context,
        _caption(drawn, summaries),
        f"Faint lines are single runs, up to {MOST_RUNS}." * bool(len(runs)),
        f"Only the {MOST_LINES} best lines are drawn." * is_cut,
    )
    span = f"Scores run from {number(means['mean'].min())} to {number(means['mean'].max())}."
    alt_text = f"{title}: {counted(len(styles), 'line')} in {counted(len(plots), 'panel')}. {span}"
    return Figure(title, caption, alt_text, charts.spec(chart, rows=charts.kinds(mean=means, run=runs)))


def _rows(plots: list[Plot], summaries: list[Summary]) -> tuple[pd.DataFrame, pd.DataFrame, list[Style]]:
    """Means and single runs, with their panel, series and `x`."""
    means, runs, styles = [], [], []
    looks = {
        origin: _series([p for p in plots if p.selection.reported == origin]) for origin in (False, True)
    }
    for panel, (plot, summary) in enumerate(zip(plots, summaries, strict=True)):
        series, own = looks[plot.selection.reported]
        styles += [style for style in own if not any(style is other for other in styles)]
        series = series.assign(series=series["series"] + len(styles) - len(own), panel=panel)
        xs = plot.selection.rows.groupby(plot.x)["x"].mean().reset_index()

        def placed(
            rows: pd.DataFrame, series: pd.DataFrame = series, xs: pd.DataFrame = xs, plot: Plot = plot
        ) -> pd.DataFrame:
            rows = rows.merge(series, on=plot.lines) if plot.lines else rows.merge(series, how="cross")
            return rows.merge(xs, on=plot.x).assign(at=lambda rows: rows[plot.x].astype(str))

        means.append(placed(summary.cells)[["panel", "series", "label", "x", "at", "mean", "spread"]])
        single = placed(summary.runs.assign(mean=summary.runs["value"]))[
            ["panel", "series", "x", "run", "mean"]
        ]
        runs.append(single if summary.over else single[:0])
    return pd.concat(means), pd.concat(runs), styles


def _series(plots: list[Plot]) -> tuple[pd.DataFrame, list[Style]]:
    if not plots:
        return pd.DataFrame(), []
    lines, selection = plots[0].lines, plots[0].selection
    rows = pd.concat([plot.selection.rows for plot in plots], ignore_index=True)
    numbers, styles = styled(selection.narrowed(rows), rows, lines)
    if selection.reported and selection.report.experiment.data:
        styles = [replace(style, label=f"{style.label} (reported)") for style in styles]
    series = rows[lines].assign(series=numbers, label=[styles[number].label for number in numbers])
    return series.drop_duplicates(), styles


def _layers(x: alt.X, y: alt.Y, styles: list[Style], plots: int) -> list[Any]:
    look = channels(styles)
    means, colour = charts.layer("mean").encode(x=x, color=look["color"]), look["color"]
    tips = charts.tooltips(Line="label:N", At="at:N", Mean="mean:Q", Standard_deviation="spread:Q")
    band = means.transform_filter("isValid(datum.low)").mark_area(opacity=0.18 if len(styles) < 5 else 0.08)
    return [
        band.encode(y=alt.Y("low:Q", scale=y["scale"], title=y["title"]), y2="high:Q"),
        charts.layer("run")
        .mark_line(strokeWidth=0.6, opacity=0.35)
        .encode(x=x, y=y, color=colour, detail="run:N"),
        means.mark_line(strokeWidth=1.8).encode(
            y=y, strokeDash=channels(styles, "lines")["strokeDash"].legend(None)
        ),
        means.mark_point(filled=True, opacity=1, size=50 if plots < 4 else 24).encode(
            y=y, shape=look["shape"], tooltip=tips
        ),
    ]


def _columns(plots: list[Plot]) -> int:
    """A row for each group, where they are alike."""
    widest = max(Counter(plot.group for plot in plots).values())
    return widest if 2 < widest <= 5 else 2 if len(plots) in (2, 4) else 3


def _caption(plots: list[Plot], summaries: list[Summary]) -> str:
    overs = {summary.over: plot.task for plot, summary in zip(plots, summaries, strict=True) if summary.over}
    said = [
        f"for the average {over}" if task == AVERAGE and len(overs) > 1 else over
        for over, task in overs.items()
    ]
    bands = f"Lines are means, and bands one standard deviation to either side, over {' or '.join(said)}."
    theirs = any(plot.selection.reported for plot in plots) and not plots[0].selection.reported
    return sentences(
        bands if overs else "Each point is one run.",
        "Reported figures have panels of their own, and are in no average." * theirs,
        *dict.fromkeys(summary.warning for summary in summaries),
    )
