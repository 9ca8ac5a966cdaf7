"""Demšar's critical-difference diagram."""

import math
from typing import Any

import altair as alt
import pandas as pd

from reportgen.analysis.ranking import Ranking
from reportgen.analysis.report import Report
from reportgen.views import charts
from reportgen.views.panels import sentences
from reportgen.views.parts import Figure
from reportgen.views.series import model_colour

WIDTH = 400
BAR_STEP = 7  # pixels
LABEL_STEP = 18
NO_BARS = "There are no bars, since there is too little data to tell any two models apart."


def diagram(report: Report, ranking: Ranking, context: str) -> Figure:
    standings = sorted((s for s in ranking.ranked if not math.isnan(s.mean_rank)), key=lambda s: s.mean_rank)
    count, half = len(standings), math.ceil(len(standings) / 2)
    bars = _bars(ranking)
    top = BAR_STEP * (bars["level"].max() + 1 if len(bars) else 0) + 22
    rows = pd.DataFrame(
        {"label": s.label, "rank": s.mean_rank, "mean": s.mean, "colour": model_colour(report, s.model)}
        | {"edge": 1 if i < half else count, "y": top + LABEL_STEP * (i if i < half else count - 1 - i)}
        | {"text": f"{s.label} ({s.mean_rank:.2f})" if i < half else f"({s.mean_rank:.2f}) {s.label}"}
        for i, s in enumerate(standings)
    )
    chart = _chart(count).properties(width=WIDTH, height=int(top + LABEL_STEP * half))
    caption = sentences(
        f"Mean ranks over {ranking.units} {ranking.unit}; 1 is best.",
        "A thick bar joins models among which no difference was found." if ranking.decisive else NO_BARS,
        ranking.method,
        context,
    )
    alt_text = (
        f"Critical-difference diagram of {count} models, from {standings[0].label} to {standings[-1].label}."
    )
    spec = charts.spec(chart, rows=rows, bars=bars.assign(y=12 + BAR_STEP * bars["level"]))
    return Figure(f"Mean ranks in {ranking.metric_label}", caption, alt_text, spec)


def _bars(ranking: Ranking) -> pd.DataFrame:
    """Each clique takes the first level that has room for it."""
    ranks = {standing.name: standing.mean_rank for standing in ranking.ranked}
    spans = sorted((ranks[clique[0]], ranks[clique[-1]]) for clique in ranking.cliques if len(clique) > 1)
    ends: list[float] = []
    bars = []
    for low, high in spans:
        level = next((level for level, end in enumerate(ends) if low - end > 0.04 * len(ranks)), len(ends))
        ends[level : level + 1] = [high]
        bars.append((low, high, level))
    return pd.DataFrame(bars, columns=["low", "high", "level"])


def _chart(count: int) -> Any:
    scale = alt.Scale(domain=[1, count], nice=False, zero=False)
    ticks = [rank for rank in range(1, count + 1) if count <= 15 or rank == 1 or rank % 5 == 0]
    axis = alt.Axis(orient="top", values=ticks, format="d", grid=False, labelFlush=False)

    def x(field: str) -> alt.X:
        return alt.X(f"{field}:Q", scale=scale, axis=axis, title="Mean rank")

    y, colour = alt.Y("y:Q", scale=None), alt.Color("colour:N", scale=None)
    models = alt.Chart(charts.DATA).encode(
        tooltip=charts.tooltips(Model="label:N", Mean_rank="rank:Q", Mean="mean:Q")
    )
    elbows = models.mark_rule(strokeWidth=1.3, strokeCap="square").encode(x=x("rank"), y=y, color=colour)
    texts = models.encode(x=x("edge"), y=y, text="text:N")
    bars = alt.Chart(alt.NamedData("bars")).mark_rule(
        strokeWidth=4, strokeCap="round", xOffset=-2, x2Offset=2
    )
    return alt.layer(
        elbows.encode(y2=alt.value(0)),
        elbows.encode(x2="edge:Q"),
        texts.transform_filter("datum.edge == 1").mark_text(align="right", dx=-6),
        texts.transform_filter("datum.edge > 1").mark_text(align="left", dx=6),
        bars.encode(x=x("low"), x2="high:Q", y=y),
    )
