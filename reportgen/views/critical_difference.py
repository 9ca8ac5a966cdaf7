"""Demšar's critical-difference diagram."""

import math
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from reportgen.analysis.ranking import Ranking
from reportgen.analysis.report import Report
from reportgen.views import charts
from reportgen.views.panels import sentences
from reportgen.views.parts import Figure
from reportgen.views.series import model_colour

MOST_CLASSIC = 12  # With more models the lines can't be traced, so each gets a row instead.
WIDTH = 400
BAR_STEP = 8  # pixels
ROW_STEP = 18
NO_BARS = "There are no bars, since there is too little data to tell any two models apart."


def diagram(report: Report, ranking: Ranking, context: str) -> Figure:
    standings = sorted(ranking.ranked, key=lambda standing: standing.mean_rank)
    rows = pd.DataFrame(
        {"name": s.name, "label": s.label, "rank": s.mean_rank, "mean": s.mean}
        | {"colour": model_colour(report, s.model), "row": row}
        for row, s in enumerate(standings)
    ).set_index("name")
    caption = sentences(
        f"Mean ranks over {ranking.units} {ranking.unit}; 1 is best.",
        "A thick bar joins models among which no difference was found." if ranking.decisive else NO_BARS,
        ranking.method,
        context,
    )
    alt_text = f"Critical-difference diagram, from {standings[0].label} to {standings[-1].label}."
    spec = (_classic if len(rows) <= MOST_CLASSIC else _in_rows)(rows, ranking)
    return Figure(f"Mean ranks in {ranking.metric_label}", caption, alt_text, spec)


def _bars(ranking: Ranking, places: pd.Series, room: float) -> pd.DataFrame:
    """Each clique takes the first level that has room for it."""
    ends: list[float] = []
    bars = []
    for low, high in sorted((places[clique[0]], places[clique[-1]]) for clique in ranking.cliques):
        level = next((level for level, end in enumerate(ends) if low - end > room), len(ends))
        ends[level : level + 1] = [high]
        bars.append((low, high, BAR_STEP * level + 12))
    return pd.DataFrame(bars, columns=["low", "high", "offset"])


def _x(field: str, count: int) -> alt.X:
    ticks = [rank for rank in range(1, count + 1) if count <= 15 or rank == 1 or rank % 5 == 0]
    axis = alt.Axis(orient="top", values=ticks, format="d", grid=count > MOST_CLASSIC, labelFlush=False)
    scale = alt.Scale(domain=[1, count], nice=False, zero=False)
    return alt.X(f"{field}:Q", scale=scale, axis=axis, title="Mean rank")


def _layers() -> tuple[Any, Any, alt.Color]:
    """The models, the bars and the models' colour."""
    tips = charts.tooltips(Model="label:N", Mean_rank="rank:Q", Mean="mean:Q")
    return (
        alt.Chart(charts.DATA).encode(tooltip=tips),
        alt.Chart(alt.NamedData("bars")),
        alt.Color("colour:N", scale=None),
    )


def _classic(rows: pd.DataFrame, ranking: Ranking) -> dict[str, Any]:
    count, half = len(rows), math.ceil(len(rows) / 2)
    bars, left = _bars(ranking, rows["rank"], 0.04 * count), rows["row"] < half
    top, ranks = max([0, *bars["offset"]]) + 18, rows["rank"].map("({:.2f})".format)
    rows = rows.assign(
        edge=np.where(left, 1, count),
        y=top + ROW_STEP * rows["row"].where(left, count - 1 - rows["row"]),
        text=(rows["label"] + " " + ranks).where(left, ranks + " " + rows["label"]),
    )
    (models, cliques, colour), y = _layers(), alt.Y("y:Q", scale=None)
    elbows = models.mark_rule(strokeWidth=1.4, strokeCap="square").encode(
        x=_x("rank", count), y=y, color=colour
    )
    texts = models.encode(x=_x("edge", count), y=y, text="text:N")
    chart = alt.layer(
        elbows.encode(y2=alt.value(0)),
        elbows.encode(x2="edge:Q"),
        texts.transform_filter("datum.edge == 1").mark_text(align="right", dx=-6),
        texts.transform_filter("datum.edge > 1").mark_text(align="left", dx=6),
        cliques.mark_rule(strokeWidth=4, strokeCap="round", xOffset=-2, x2Offset=2).encode(
            x=_x("low", count), x2="high:Q", y=alt.Y("offset:Q", scale=None)
        ),
    )
    return charts.spec(
        chart.properties(width=WIDTH, height=int(top + ROW_STEP * (half - 0.5))), rows=rows, bars=bars
    )


def _in_rows(rows: pd.DataFrame, ranking: Ranking) -> dict[str, Any]:
    rows = rows.assign(y=ROW_STEP * (rows["row"] + 0.5), text=rows["rank"].map("{:.2f}".format))
    bars = _bars(ranking, rows["y"], 0)
    models, cliques, colour = _layers()
    models, across = models.encode(y=alt.Y("y:Q", scale=None)), WIDTH + 50
    chart = alt.layer(
        models.mark_rule(opacity=0.16, x=0, x2=WIDTH),
        models.mark_circle(size=70, opacity=1).encode(x=_x("rank", len(rows)), color=colour),
        models.mark_text(align="right", x=-8).encode(text="label:N"),
        models.mark_text(align="right", x=across - 8).encode(text="text:N"),
        cliques.mark_rule(
            strokeWidth=4, strokeCap="round", yOffset=-2, y2Offset=2, xOffset=across - 6
        ).encode(x=alt.X("offset:Q", scale=None), y=alt.Y("low:Q", scale=None), y2="high:Q"),
    )
    return charts.spec(chart.properties(width=WIDTH, height=ROW_STEP * len(rows)), rows=rows, bars=bars)
