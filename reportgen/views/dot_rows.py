"""A dot plot with a row for each class or slice, and a plot for each metric."""

from typing import Any

import altair as alt
import pandas as pd

from reportgen.views import charts
from reportgen.views.series import Style, channels

MANY = 30  # rows; more are set closer


def dot_rows(rows: pd.DataFrame, names: list[str], styles: list[Style], metrics: list[str]) -> dict[str, Any]:
    """`rows` has `mean`, and the numbers of each score's `row`, `series` and `panel`."""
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
    x = alt.X("mean:Q", title=None, scale=charts.score_scale(rows["mean"]), axis=alt.Axis(tickCount=4))
    dots = (
        charts.layer("dot")
        .transform_calculate(
            name=charts.lookup(names, "row"), label=charts.lookup((s.label for s in styles), "series")
        )
        .mark_point(filled=True, opacity=0.95, size=34 if len(names) > MANY else 64)
        .encode(
            x=x, y=y, tooltip=charts.tooltips(Of="name:N", Model="label:N", Mean="mean:Q"), **channels(styles)
        )
    )
    shading = charts.layer("stripe").mark_rect(color=charts.INK, opacity=0.08).encode(y=y, y2="end:Q")
    columns = min(len(metrics), 3)
    plot = alt.layer(shading, dots, data=charts.DATA)
    plot = plot.properties(
        width=min(420, max((720 - 6 * max(map(len, names))) // columns - 34, 100)), height=step * len(names)
    )
    facet = alt.Facet("panel:O", header=alt.Header(labelExpr=charts.lookup(metrics)), title=None)
    table = charts.kinds(dot=rows[["panel", "row", "series", "y", "mean"]], stripe=stripes)
    return charts.spec(plot.facet(facet, columns=columns, spacing=26), rows=table)
