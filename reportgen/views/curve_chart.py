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
from reportgen.views.parts import Figure, Part
from reportgen.views.selection import Selection
from reportgen.views.series import Style, channels, styled
from reportgen.views.summary import Summary, summarise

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


def curve_figure(view: CurveView, plots: list[Plot], metric: str) -> list[Part]:
    cut = [replace(plot, selection=plot.selection.leaders(plot.lines, MOST_LINES)) for plot in plots]
    is_cut = any(a.selection is not b.selection for a, b in zip(plots, cut, strict=True))
    drawn = {plot: summary for plot in cut if (summary := plot.summary([metric])).means["mean"].notna().any()}
    if not drawn:
        return []
    plots, styles = list(drawn), _styles(list(drawn))
    means, runs = _rows(drawn, list(styles), METRICS[metric].bounds)
    crowded = means.groupby("panel")["series"].nunique().max() > FEW_LINES
    runs = runs[:0] if crowded or "runs" not in view.show else runs[runs["run"] < MOST_RUNS]
    name = labels.capital(plots[0].selection.metric_label(metric))
    scale = charts.score_scale(pd.concat([means["mean"], means["low"], means["high"], runs["mean"]]))
    y = alt.Y("mean:Q", title=name, scale=scale, axis=alt.Axis(tickCount=5))
    x = x_axis(means["x"], means["at"], plots[0].x, view.log)
    chart = _chart(x, y, list(styles.values()), plots)
    title = f"{name} by {labels.spoken(view.x)}"
    caption = sentences(
        _caption(drawn),
        f"Faint lines are the single runs, up to {MOST_RUNS}." * bool(len(runs)),
        f"Only the {MOST_LINES} best lines are drawn." * is_cut,
    )
    span = f"Scores run from {number(means['mean'].min())} to {number(means['mean'].max())}."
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
    low, high = (
        (rows["mean"] - rows["spread"]).clip(bounds[0]),
        (rows["mean"] + rows["spread"]).clip(None, top),
    )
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


def _chart(x: alt.X, y: alt.Y, styles: list[Style], plots: list[Plot]) -> Any:
    """Each group of plots starts a row, and one title serves all their x axes."""
    titles = [plot.titles for plot in plots]
    if len(plots) == 1:
        return charts.multiples(_layers(x, y, styles, size=50), titles, 1)
    groups = [plot.group for plot in plots] if any(plot.task for plot in plots) else [""] * len(plots)
    widest = max(Counter(groups).values())
    columns = 2 if widest in (1, 2, 4) else 3
    if columns == 3 and x["scale"]["type"] == "log" and len(x["axis"]["values"]) > 6:
        x["axis"]["values"] = charts.round_ticks(x["axis"]["values"])
    every = charts.multiples(_layers(x.title(None), y, styles, size=30), titles, columns, ratio=0.62)
    every = every.resolve_axis(x="independent")
    rows = [
        every.transform_filter(
            alt.FieldOneOfPredicate(field="panel", oneOf=[i for i, g in enumerate(groups) if g == group])
        )
        for group in dict.fromkeys(groups)
    ]
    title = alt.Title(x["title"], orient="bottom", anchor="middle")
    return alt.vconcat(*rows, title=title).resolve_scale(x="shared")


def _layers(x: alt.X, y: alt.Y, styles: list[Style], size: int) -> list[Any]:
    look, dash = channels(styles), channels(styles, "lines")["strokeDash"].legend(None)
    means, runs = (charts.layer(kind).encode(x=x, y=y, color=look["color"]) for kind in ("mean", "run"))
    tips = charts.tooltips(Line="label:N", At="at:N", Mean="mean:Q", Standard_deviation="spread:Q")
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
        else "Each point is the score over all test items, from one repeat." * (not first.reported),
        f"The average has the mean and a band of one standard deviation over {over(True)}."
        * bool(over(True)),
        "Reported figures have panels of their own." * (last.reported and not first.reported),
        *dict.fromkeys(summary.warning for summary in drawn.values()),
    )
