"""One-parameter sweeps, and the gain S of their best value over the default."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import altair as alt
import pandas as pd

from reportgen.analysis.prose.words import capital, counted, listing, sentences
from reportgen.analysis.report import Report
from reportgen.analysis.scores.metrics import METRICS
from reportgen.files import canonical
from reportgen.results.records import DEFAULTS
from reportgen.views.kit import charts, labels
from reportgen.views.kit.labels import SETTING
from reportgen.views.kit.parameters import defaults, positions, x_axis
from reportgen.views.kit.parts import Cell, Figure, Part, Table, by_columns, count_cell, panels, score_cell
from reportgen.views.kit.selection import Selection
from reportgen.views.kit.series import model_colour
from reportgen.views.tuning.gains import bin_width, bins, gains, histogram

NO_DEFAULT = "the default has no score"

VALUE = "Value"
MOST_LINES = 30  # data sets in a plot
FEW_UNITS = 3  # The gains of so few data sets make no histogram.


@dataclass(frozen=True, eq=False)
class Sweep:
    model: str
    parameter: str
    scores: pd.DataFrame  # as `gains` gives them, for the swept values and the default
    points: pd.DataFrame  # those that have a place on the axis, with `x` and `VALUE`

    @property
    def units(self) -> int:
        return int(self.scores["unit"].nunique())

    @property
    def default(self) -> pd.DataFrame:
        """One point, or none if the default value is not known."""
        return self.points[self.points["params"] == DEFAULTS].head(1)

    @property
    def default_text(self) -> str:
        return "".join(self.default[VALUE])

    @cached_property
    def winners(self) -> pd.DataFrame:
        """The best row of each data set whose default has a score. Its gain is S."""
        return self.scores.dropna(subset="gain").sort_values("gain").groupby("unit").tail(1)


def sweeps(selection: Selection, metric: str) -> list[Part]:
    settings = selection.rows.groupby(labels.joined(selection.rows, SETTING))
    found = [(title, own) for title, rows in settings if (own := _sweeps(selection.narrowed(rows), metric))]
    if not found:
        return []
    name = selection.metric_label(metric)
    figures = panels(found, lambda own: _figure(selection.report, metric, name, own))
    return [_table(metric, name, found, selection.context()), *figures]


def _sweeps(selection: Selection, metric: str) -> list[Sweep]:
    report, (features, model) = selection.report, selection.rows[["features", "model"]].iloc[0]
    found = []
    for parameter, listed in report.experiment.models[model].sweep.items():
        values = {canonical({parameter: value}): value for value in listed}
        rows = selection.rows[selection.rows["params"].isin([*values, DEFAULTS])]
        scores = gains(selection.narrowed(rows), metric)
        moved = set(scores["params"][scores["gain"].fillna(0) != 0])
        for default in defaults(report, features, model, parameter).values():
            # The default 1.0 and a swept 1 are one point, unless their scores show that they differ.
            same = (v for key, v in values.items() if v == default and key not in moved)
            values[DEFAULTS] = next(same, default)
        points = positions(scores[scores["params"].isin(values)], values, VALUE)
        found.append(Sweep(model, parameter, scores, points))
    return found


def _best_value(sweep: Sweep) -> str:
    """Among equals, the default wins."""
    means = sweep.points.groupby(VALUE)["gain"].mean(skipna=False).dropna()
    return str(means.idxmax()) if means.max() > 0 else sweep.default_text


def _table(metric: str, label: str, found: list[tuple[str, list[Sweep]]], context: str) -> Table:
    every = [sweep for _, own in found for sweep in own]
    winners, units = [sweep.winners for sweep in every], max(sweep.units for sweep in every)
    decimals = METRICS[metric].decimals(best["default"].mean() for best in winners)
    score = partial(score_cell, reason=NO_DEFAULT, decimals=decimals)
    name, failed = capital(label), pd.Series([sweep.scores["failed"].sum() for sweep in every])
    columns = {
        "Model": [Cell(title) for title, own in found for _ in own],
        "Parameter": [Cell(sweep.parameter) for sweep in every],
        ("Value", "Default"): [Cell(sweep.default_text) for sweep in every],
        ("Value", "Best"): [Cell(_best_value(sweep)) for sweep in every],
        (name, "Default"): [score(best["default"].mean()) for best in winners],
        (name, "Best"): [score(best["value"].mean()) for best in winners],
        "Gain S": [score(best["gain"].mean(), best["gain"].std()) for best in winners],
    }
    if units > 1:
        columns["Largest S"] = [score(best["gain"].max()) for best in winners]
    if failed.any():
        columns["Failed"] = list(map(count_cell, failed))
    several = (
        f"It is found for each of {units} data sets, as is the best score; "
        "± is the standard deviation over them. The best value is the one with the best mean."
    )
    caption = sentences(
        "S is how much the best value of one parameter, the default included, gains over the default.",
        several if units > 1 else "",
        "The best is picked on the test items, so S overstates what tuning would gain.",
        context,
    )
    return by_columns(f"Sweeps: gain in {label}", caption, columns, row_headers=2)


def _figure(report: Report, metric: str, label: str, own: list[Sweep]) -> list[Part]:
    own = [sweep for sweep in own if sweep.points["value"].notna().any()]
    if not own:
        return []
    colour, units = model_colour(report, own[0].model), max(sweep.units for sweep in own)
    values = pd.concat([sweep.points["value"] for sweep in own])
    scale, decimals = charts.score_scale(values, metric), METRICS[metric].decimals(values)
    y = alt.Y("value:Q", title=capital(label), scale=scale, axis=alt.Axis(tickCount=4))
    every = pd.concat([sweep.winners["gain"] for sweep in own])
    width = bin_width(every, 10, METRICS[metric].unit(values))
    has_histogram = units > FEW_UNITS and not every.empty
    plots, tables = [], {}
    for number, sweep in enumerate(own):
        data = alt.NamedData(f"rows{number}")
        tables[data.name] = _rows(sweep, colour, width)
        plots.append(
            alt.layer(*_layers(sweep, y, colour, decimals), data=data).properties(width=280, height=160)
        )
        if has_histogram:
            layers = histogram("Gain S", "data sets", [-width, max(5 * width, every.max() + width)])
            plots.append(alt.layer(*layers, data=data).properties(width=240, height=160))
    lines = f"Thin lines are data sets, up to {MOST_LINES}, and the thick line is the mean of all {units}."
    caption = sentences(
        "The dashed line marks the default, at which the other parameters stay.",
        lines if units > 1 else "",
        "Beside each sweep is the distribution of S; the pale bar is no gain." if has_histogram else "",
    )
    title = f"{capital(label)} by {listing(sweep.parameter for sweep in own)}"
    spec = charts.spec(alt.concat(*plots, columns=2, spacing=28), **tables)
    return [Figure(title, caption, f"{title}, on {counted(units, 'data set')}.", spec)]


def _rows(sweep: Sweep, colour: str, width: float) -> pd.DataFrame:
    points = sweep.points.drop_duplicates(["unit", "x"]).rename(columns={VALUE: "at"})
    return charts.kinds(
        mean=points.groupby(["x", "at"])["value"].mean(skipna=False).reset_index(),
        run=points.loc[points["unit"] < (MOST_LINES if sweep.units > 1 else 0), ["unit", "x", "value"]],
        default=sweep.default[["x"]],
        bin=bins(sweep.winners["gain"], width).assign(colour=colour),
    )


def _layers(sweep: Sweep, y: alt.Y, colour: str, decimals: int) -> list[Any]:
    x = x_axis(sweep.points["x"], sweep.points[VALUE], sweep.parameter)
    means, runs = (charts.layer(kind).encode(x=x, y=y) for kind in ("mean", "run"))
    default = charts.layer("default").encode(x=x)
    tips = charts.tooltips(decimals, Value="at:N", Mean="value:Q")
    return [
        default.mark_rule(strokeDash=[4, 3], strokeWidth=1.2),
        default.mark_text(y=-7, fontSize=11, text="default"),
        runs.mark_line(color=colour, strokeWidth=0.7, opacity=0.5).encode(detail="unit:N"),
        means.mark_line(color=colour, strokeWidth=2.2),
        means.mark_circle(color=colour, opacity=1, size=44).encode(tooltip=tips),
    ]
