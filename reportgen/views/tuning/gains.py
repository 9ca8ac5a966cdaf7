"""Scores set against the default's, histograms of the gain, and the random draws."""

from functools import partial
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from reportgen.analysis.inference.significance import rounded
from reportgen.analysis.prose.words import listing, percent, sentences
from reportgen.analysis.scores.averages import PLACE, average
from reportgen.analysis.scores.metrics import FAILED, METRICS
from reportgen.files import canonical
from reportgen.results.records import DEFAULTS
from reportgen.views.kit import charts, labels
from reportgen.views.kit.labels import SETTING
from reportgen.views.kit.parts import (
    MOST_PANELS,
    Cell,
    Figure,
    Part,
    Table,
    by_columns,
    count_cell,
    gain_cell,
    score_cell,
    share_cell,
)
from reportgen.views.kit.selection import Selection
from reportgen.views.kit.series import model_colour

NO_SCORE = "the default or every draw has no score"


def gains(selection: Selection, metric: str) -> pd.DataFrame:
    """For one model on one feature set: `unit`, `params`, `value`, `failed`, and `gain` over the default."""
    scores = selection.scores([metric])
    means = average(scores.assign(unit=scores.groupby(PLACE).ngroup()), ["unit", "params"]).means
    means = (
        means[["unit", "params"]]
        .astype({"params": str})
        .assign(value=means["mean"], failed=means["reason"] == FAILED)
    )
    default = means["unit"].map(means[means["params"] == DEFAULTS].set_index("unit")["value"])
    gain = (means["value"] - default) * METRICS[metric].sign
    return means.assign(default=default, gain=rounded(gain, default))


def bin_width(values: pd.Series, count: int, unit: float) -> float:
    """A round number, and no less than the steps that the values move in, which would leave bins empty."""
    steps = np.diff(np.unique([0, *(values.dropna() / unit).round(9)]))
    return charts.round_step(unit * max(steps.sum() / count, steps.min() if len(steps) > 2 else 0.002))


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
            tooltip=charts.tooltips(Above="low:N", Up_to="high:N", Share="share:Q"),
        )
    )
    zero = (
        charts.layer("bin").transform_aggregate(bins="count()").mark_rule(strokeDash=[4, 3], strokeWidth=1.2)
    )
    return [bars, zero.encode(x=alt.datum(0))]


def draws(selection: Selection, metric: str) -> list[Part]:
    experiment, found = selection.report.experiment, {}
    for title, rows in selection.rows.groupby(labels.joined(selection.rows, SETTING)):
        model = rows["model"].iloc[0]
        if drawn := experiment.models[model].drawn(experiment.seed):
            # A setting that was drawn twice is stored once, and counts twice.
            listed = pd.DataFrame({"params": map(canonical, drawn), "model": model})
            found[title] = listed.merge(gains(selection.narrowed(rows), metric), on="params")
    if not found:
        return []
    units = max(rows["unit"].nunique() for rows in found.values())
    note = sentences(
        f"Each draw counts once on each of {units} data sets." if units > 1 else "", selection.context()
    )
    return [*_figure(selection, metric, found, note), _table(selection, metric, found, note)]


def _share_above(rows: pd.DataFrame) -> float:
    return float((rows["gain"].dropna() > 0).mean())


def _table(selection: Selection, metric: str, found: dict[str, pd.DataFrame], note: str) -> Table:
    every, name = found.values(), selection.metric_label(metric)
    decimals = METRICS[metric].decimals(rows["default"].mean() for rows in every)
    score, gain = (partial(cell, reason=NO_SCORE, decimals=decimals) for cell in (score_cell, gain_cell))
    columns = {
        "Model": list(map(Cell, found)),
        "Draws": [count_cell(len(rows)) for rows in every],
        "Failed": [count_cell(rows["failed"].sum()) for rows in every],
        f"Default {name}": [score(rows["default"].mean()) for rows in every],
        "Above the default": [share_cell(_share_above(rows), NO_SCORE) for rows in every],
        "Mean gain": [gain(rows["gain"].mean(), rows["gain"].std()) for rows in every],
        "Gain of the best": [gain(rows.groupby("unit")["gain"].max().mean()) for rows in every],
    }
    caption = sentences(
        "Shares and gains are of the draws that have a score; ± is their standard deviation.",
        "The best draw is picked on the test items, so its gain overstates what tuning would give.",
        note,
    )
    return by_columns(f"Random settings: gain in {name}", caption, columns)


def _figure(selection: Selection, metric: str, found: dict[str, pd.DataFrame], note: str) -> list[Part]:
    found = dict([(title, rows) for title, rows in found.items() if rows["gain"].notna().any()][:MOST_PANELS])
    if not found:
        return []
    name = selection.metric_label(metric)
    rows = pd.concat(
        bins(own["gain"], bin_width(own["gain"], 24, METRICS[metric].unit(own["default"]))).assign(
            panel=panel, colour=model_colour(selection.report, own["model"].iloc[0])
        )
        for panel, own in enumerate(found.values())
    )
    titles = [[title, f"{percent(_share_above(own))} above zero"] for title, own in found.items()]
    layers = histogram(f"Gain in {name}", "draws")
    chart = charts.multiples(layers, titles, 2 if len(found) in (2, 4) else 3, ratio=0.65, gap=50)
    chart = chart.resolve_scale(x="independent", y="independent")
    reading = "The gain over the default. The settings in solid bars, right of the dashed line, beat it."
    alt_text = (
        f"Histograms of the gain over the default: {listing((' has '.join(t) for t in titles), MOST_PANELS)}."
    )
    spec = charts.spec(chart, rows=charts.kinds(bin=rows))
    return [Figure(f"Random settings against the default {name}", sentences(reading, note), alt_text, spec)]
