"""What all charts share: the theme, how labels and data get in, and small multiples.

Vega breaks on some labels, such as `constructor`. So a scale sees only a label's number, and the axis,
legend or header looks the text up.
"""

import json
import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from reportgen.analysis.scores.metrics import METRICS

INK = "#767676"  # It reads on white and on black. The site swaps it for the colour of the text.
FONT = "Arial, Liberation Sans, Helvetica, sans-serif"
WIDTH = 660  # of the plots in one row, without their axes
GAP = 18

_TEXT = {"labelColor": INK, "titleColor": INK, "labelFontSize": 12, "titleFontSize": 12, "labelLimit": 600}
_AXIS = {"domainColor": INK, "tickColor": INK, "gridColor": INK, "gridOpacity": 0.16, "tickSize": 4}
THEME = {
    "background": "transparent",
    "font": FONT,
    "aria": False,  # It would read out the labels' numbers. The figure has a text of its own.
    "view": {"stroke": None},
    "axis": _TEXT
    | _AXIS
    | {
        "labelFontSize": 11,
        "titleFontWeight": "normal",
        "titlePadding": 8,
        "maxExtent": 600,
        "labelSeparation": 5,
    },
    "legend": _TEXT | {"orient": "top", "title": None, "columnPadding": 16, "rowPadding": 4, "offset": 12},
    "header": _TEXT | {"labelFontWeight": "bold", "labelPadding": 7, "title": None},
    "title": {"color": INK, "fontSize": 12, "fontWeight": "normal", "offset": 8},
    "facet": {"spacing": GAP},
    "text": {"color": INK, "fontSize": 12},
    "rule": {"color": INK},
    "line": {"strokeJoin": "round"},
}
DATA = alt.NamedData("rows")
ELASTIC = {"elastic": True}  # as `usermeta`, lets the page narrow a plot, whose text keeps its size


def spec(chart: Any, **tables: pd.DataFrame) -> dict[str, Any]:
    """Vega-Lite for a chart whose data are `tables`, by name."""
    drawn: dict[str, Any] = chart.to_dict(validate=False)
    return drawn | {"config": THEME, "datasets": {name: _records(rows) for name, rows in tables.items()}}


def _records(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """Gaps are left out, since NaN is not JSON, and so are digits that nobody can see."""
    return [
        {key: _short(value) for key, value in row.items() if not pd.isna(value)}
        for row in rows.to_dict("records")
    ]


def _short(value: object) -> object:
    return float(f"{value:.6g}") if isinstance(value, float) else value


def layer(kind: str) -> Any:
    """A chart of those rows of a shared table that are of one `kind`."""
    return alt.Chart().transform_filter(f"datum.kind == '{kind}'")


def kinds(**tables: pd.DataFrame) -> pd.DataFrame:
    """One table for all layers, as small multiples need it."""
    return pd.concat([rows.astype(object).assign(kind=kind) for kind, rows in tables.items()])


def lookup(labels: Iterable[str], field: str = "value") -> str:
    """An expression for the label of a number. A dot in front keeps Vega from reading a label as a name."""
    texts = ["." + re.sub(r"[^\S\n]", " ", label) for label in labels]
    return f"slice({json.dumps(texts, ensure_ascii=False)}[datum.{field}] || '.', 1)"


def label_axis(labels: Iterable[str], ticks: bool = False, **options: Any) -> alt.Axis:
    return alt.Axis(labelExpr=lookup(labels), ticks=ticks, labelPadding=6, **options)


def tooltips(decimals: int = 3, /, **fields: str) -> list[alt.Tooltip]:
    """Titles with their fields. The decimals are for those of type Q."""
    formats: dict[str, Any] = {"Q": f",.{decimals}f", "N": alt.Undefined}
    return [
        alt.Tooltip(field, title=title.replace("_", " "), format=formats[field[-1]])
        for title, field in fields.items()
    ]


def multiples(
    layers: Sequence[Any], titles: Sequence[Sequence[str]], columns: int, ratio: float = 0.75, gap: int = 0
) -> Any:
    """A plot for each `panel`, the number of its title. `gap` is the room that a plot's own axis takes."""
    columns = min(columns, len(titles))
    width = min((WIDTH + GAP + gap) // columns - GAP - gap, 520)
    height = min(max(round(width * ratio), 140), round(400 * ratio))
    chart = alt.layer(*layers, data=DATA).properties(width=width, height=height)
    if not any(titles):
        return chart.properties(usermeta=ELASTIC)
    room = (width + gap + GAP) // 7  # characters
    lines = ["\n".join(_wrapped(line, room) for line in title) for title in titles]
    header = alt.Header(labelExpr=f"split({lookup(lines)}, '\\n')")
    return chart.facet(alt.Facet("panel:O", header=header, title=None), columns=columns)


def _wrapped(text: str, room: int) -> str:
    """A bracket starts the next line, if the text needs two."""
    pieces = text.replace(" (", "\n(", len(text) > room).split("\n")
    return "\n".join(textwrap.fill(piece, room, break_long_words=False) for piece in pieces)


def suits_log(values: Iterable[float]) -> bool:
    """Whether a log scale spreads the values more evenly."""
    ordered = np.unique(list(values)).astype(float)
    if len(ordered) < 3 or ordered[0] <= 0 or ordered[-1] < 10 * ordered[0]:
        return False
    linear, log = (np.diff(scale).std() / np.diff(scale).mean() for scale in (ordered, np.log(ordered)))
    return bool(log < linear)


def number_axis(values: Iterable[float], title: str, log: bool | None = None) -> alt.X:
    """For the field `x`."""
    values = sorted(set(values))
    log = (suits_log(values) if log is None else log) and values[0] > 0
    axis = alt.Axis(format=",.6~g", labelOverlap="greedy", labelFlush=False, grid=False)
    if log or len(values) <= 12:
        axis["values"] = values
    scale = alt.Scale(type="log" if log else "linear", zero=False, nice=False, padding=8)
    return alt.X("x:Q", title=f"{title} (log scale)" if log else title, scale=scale, axis=axis)


def round_ticks(values: Sequence[float]) -> list[float]:
    """For a narrow log axis: its ends, and the powers of ten between them."""
    return sorted(
        {values[0], values[-1], *(10.0**n for n in range(-20, 20) if values[0] < 10.0**n < values[-1])}
    )


def score_scale(values: pd.Series, metric: str) -> alt.Scale:
    """Tight around the values, but never so tight that noise looks like a difference."""
    low, high = float(values.min()), float(values.max())
    slack = max(0.05 * METRICS[metric].unit(values) - (high - low), 0)
    return alt.Scale(
        domain=[low - slack, high] if low >= slack else [low, high + slack], nice=True, zero=False
    )


def round_step(least: float) -> float:
    """The smallest round number that is no less."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 2.5, 5, 10) if step * power >= least * (1 - 1e-9))
