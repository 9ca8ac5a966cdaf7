"""What sweeps and random draws share: scores set against the default's, and histograms of the gain."""

import math
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from reportgen.analysis.metrics import FAILED, METRICS
from reportgen.results.records import DEFAULTS
from reportgen.views import charts
from reportgen.views.marks import EQUAL
from reportgen.views.selection import Selection

UNIT = ["data", "task", "size"]  # what has a default score of its own


def gains(selection: Selection, metric: str) -> pd.DataFrame:
    """For one model on one feature set: `unit`, `params`, `value`, `failed`, and `gain` over the default."""
    scores = selection.scores([metric])
    scores = scores.assign(unit=scores.groupby(UNIT).ngroup(), failed=scores["reason"] == FAILED)
    means = scores.groupby(["unit", "params"]).agg(value=("value", "mean"), failed=("failed", "any"))
    means = means.assign(value=means["value"].mask(means["failed"])).reset_index().astype({"params": str})
    default = means["unit"].map(means[means["params"] == DEFAULTS].set_index("unit")["value"])
    gain = (means["value"] - default) * METRICS[metric].sign
    return means.assign(default=default, gain=gain.mask(gain.abs() < EQUAL, 0))


def bin_width(gain: pd.Series, count: int) -> float:
    """A round number, and no less than the steps that the scores move in, which would leave bins empty."""
    steps = np.diff(np.unique([0, *gain.dropna().round(9)]))
    rough = max(steps.sum() / count, steps.min() if len(steps) > 2 else 0.002)
    power = 10.0 ** math.floor(math.log10(rough))
    return next(step * power for step in (1, 2, 2.5, 5, 10) if step * power >= rough - EQUAL)


def bins(gain: pd.Series, width: float) -> pd.DataFrame:
    """The share in each bin. Zero is an edge, and a gain of zero falls to its left."""
    shares = np.ceil((gain.dropna() / width).round(9)).value_counts(normalize=True).sort_index()
    return pd.DataFrame(
        {"low": (shares.index - 1) * width, "high": shares.index * width, "share": shares.values}
    )


def histogram(title: str, of: str, domain: Any = alt.Undefined) -> list[Any]:
    """Layers for rows of the kind `bin`, which have a `colour`."""
    x = alt.X(
        "low:Q",
        title=title,
        scale=alt.Scale(domain=domain, nice=False, padding=6),
        axis=alt.Axis(tickCount=4, grid=False),
    )
    y = alt.Y("share:Q", title=f"Share of {of}", axis=alt.Axis(format=".0%", tickCount=4))
    bars = (
        charts.layer("bin")
        .mark_rect(xOffset=0.25, x2Offset=-0.25)
        .encode(
            x=x,
            x2="high:Q",
            y=y,
            y2=alt.datum(0),
            color=alt.Color("colour:N", scale=None),
            opacity=alt.when(alt.datum.high > 0).then(alt.value(1)).otherwise(alt.value(0.4)),
            tooltip=charts.tooltips(Above="low:Q", Up_to="high:Q", Share="share:Q"),
        )
    )
    zero = (
        charts.layer("bin").transform_aggregate(bins="count()").mark_rule(strokeDash=[4, 3], strokeWidth=1.2)
    )
    return [bars, zero.encode(x=alt.datum(0))]
