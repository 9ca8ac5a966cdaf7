"""One-parameter sweeps, with the default marked and the gain over it."""

from dataclasses import dataclass
from typing import Any

import altair as alt
import pandas as pd

from reportgen.analysis.words import counted, listing
from reportgen.files import canonical
from reportgen.results.records import DEFAULTS
from reportgen.views import charts, labels
from reportgen.views.gains import bin_width, bins, gains, histogram
from reportgen.views.labels import SETTING
from reportgen.views.panels import panels, sentences
from reportgen.views.parameters import defaults, positions, x_axis
from reportgen.views.parts import Cell, Figure, Part, Table
from reportgen.views.selection import Selection
from reportgen.views.series import model_colour
from reportgen.views.summary import count_cell, score_cell

VALUE = "Value"
MOST_LINES = 30  # data sets in a plot
FEW_UNITS = 3  # Gains of so few data sets make no histogram.


@dataclass(frozen=True, eq=False)
class Sweep:
    parameter: str
    scores: pd.DataFrame  # as `gains` gives them, for the swept values and the default
    points: pd.DataFrame  # those that have a place on the axis, with `x` and `VALUE`

    @property
    def default(self) -> pd.DataFrame:
        return self.points[self.points["params"] == DEFAULTS].head(1)

    @property
    def winners(self) -> pd.DataFrame:
        """The best row of each data set whose default has a score. Its gain is S."""
        return self.scores.dropna(subset="gain").sort_values("gain").groupby("unit").tail(1)


def sweeps(selection: Selection, metric: str) -> list[Part]:
    settings = labels.joined(selection.rows, SETTING)
    found = [
        (title, (rows["model"].iloc[0], own))
        for title, rows in selection.rows.groupby(settings)
        if (own := _sweeps(selection.narrowed(rows), metric))
    ]
    if not found:
        return []
    table = _table(selection, metric, [(title, sweep) for title, (_, own) in found for sweep in own])
    return [table, *panels(found, lambda pair: _figure(selection, metric, *pair))]


def _sweeps(selection: Selection, metric: str) -> list[Sweep]:
    report, (features, model) = selection.report, selection.rows[["features", "model"]].iloc[0]
    found = []
    for parameter, listed in report.experiment.models_for()[model].sweep.items():
        values = {canonical({parameter: value}): value for value in listed}
        scores = gains(
            selection.narrowed(selection.rows[selection.rows["params"].isin([*values, DEFAULTS])]), metric
        )
        values |= {DEFAULTS: value for value in defaults(report, features, model, parameter)}
        found.append(
            Sweep(parameter, scores, positions(scores[scores["params"].isin(values)], values, VALUE))
        )
    return found


def _table(selection: Selection, metric: str, found: list[tuple[str, Sweep]]) -> Table:
    units = max(sweep.scores["unit"].nunique() for _, sweep in found)
    has_failed = any(sweep.scores["failed"].any() for _, sweep in found)
    rows = []
    for title, sweep in found:
        winners, reason = sweep.winners, "the default has no score"
        means = sweep.points.groupby(VALUE)["gain"].mean(skipna=False).dropna()
        cells = [
            Cell(title),
            Cell(sweep.parameter),
            Cell("".join(sweep.default[VALUE])),
            Cell(means.idxmax() if len(means) else ""),
        ]
        cells += [score_cell(winners[column].mean(), reason=reason) for column in ("default", "value")]
        cells += [score_cell(winners["gain"].mean(), winners["gain"].std(), reason)]
        cells += [score_cell(winners["gain"].max(), reason=reason)] * (units > 1)
        rows.append(cells + [count_cell(sweep.scores["failed"].sum())] * has_failed)
    name = labels.capital(selection.metric_label(metric))
    header = [
        "Model",
        "Parameter",
        "Default",
        "Best",
        "Default",
        "Best",
        *(["Mean", "Largest"] if units > 1 else ["S"]),
    ]
    groups = ["", "", "Value", "Value", name, name, *["Gain S" if units > 1 else "Gain"] * (len(header) - 6)]
    caption = sentences(
        "S is how much the best value of one parameter, the default included, gains over the default.",
        f"It is found for each of {units} data sets; ± is its standard deviation over them." * (units > 1),
        "The best value is the one with the best mean." * (units > 1),
        "The best is picked on the test items, so S overstates what tuning would gain.",
        selection.context(),
    )
    extra = ["Failed"] * has_failed
    return Table(
        f"Sweeps: gain in {selection.metric_label(metric)}",
        caption,
        header + extra,
        rows,
        groups + [""] * has_failed,
        2,
    )


def _figure(selection: Selection, metric: str, model: str, own: list[Sweep]) -> list[Part]:
    own = [sweep for sweep in own if sweep.points["value"].notna().any()]
    if not own:
        return []
    name, colour = selection.metric_label(metric), model_colour(selection.report, model)
    units = max(sweep.scores["unit"].nunique() for sweep in own)
    scale = charts.score_scale(pd.concat([sweep.points["value"] for sweep in own]))
    y = alt.Y("value:Q", title=labels.capital(name), scale=scale, axis=alt.Axis(tickCount=4))
    every = pd.concat([sweep.winners["gain"] for sweep in own])
    width = bin_width(every, 10)
    plots, tables = [], {}
    for number, sweep in enumerate(own):
        data = alt.NamedData(f"rows{number}")
        tables[data.name] = _rows(sweep, colour, width)
        plots.append(alt.layer(*_layers(sweep, y, colour), data=data).properties(width=300, height=160))
        if units > FEW_UNITS and len(every):
            layers = histogram(
                f"Gain S from {sweep.parameter} ", "data sets", [-width, max(5 * width, every.max() + width)]
            )
            plots.append(alt.layer(*layers, data=data).properties(width=220, height=160))
    caption = sentences(
        "The dashed line marks the default; the other parameters stay at theirs.",
        f"Thin lines are data sets, up to {MOST_LINES}, and the thick line is the mean of all {units}."
        * (units > 1),
        "Beside each sweep is the distribution of S over the data sets; the pale bar is no gain."
        * (units > FEW_UNITS),
    )
    title = f"{labels.capital(name)} by {listing(sweep.parameter for sweep in own)}"
    chart = alt.concat(*plots, columns=2, spacing=28)
    return [
        Figure(title, caption, f"{title}, on {counted(units, 'data set')}.", charts.spec(chart, **tables))
    ]


def _rows(sweep: Sweep, colour: str, width: float) -> pd.DataFrame:
    points = sweep.points.drop_duplicates(["unit", "x"]).assign(at=lambda rows: rows[VALUE].astype(str))
    runs = points[points["unit"] < (MOST_LINES if points["unit"].nunique() > 1 else 0)]
    return charts.kinds(
        mean=points.groupby(["x", "at"])["value"].mean(skipna=False).reset_index(),
        run=runs[["unit", "x", "value"]],
        default=sweep.default[["x"]],
        bin=bins(sweep.winners["gain"], width).assign(colour=colour),
    )


def _layers(sweep: Sweep, y: alt.Y, colour: str) -> list[Any]:
    x = x_axis(sweep.points.rename(columns={VALUE: sweep.parameter + " "}), sweep.parameter + " ")
    means, default = charts.layer("mean").encode(x=x, y=y), charts.layer("default").encode(x=x)
    return [
        default.mark_rule(strokeDash=[4, 3], strokeWidth=1.2),
        default.mark_text(y=-7, fontSize=11, text="default"),
        charts.layer("run")
        .mark_line(color=colour, strokeWidth=0.7, opacity=0.4)
        .encode(x=x, y=y, detail="unit:N"),
        means.mark_line(color=colour, strokeWidth=2.2),
        means.mark_circle(color=colour, opacity=1, size=44).encode(
            tooltip=charts.tooltips(Value="at:N", Mean="value:Q")
        ),
    ]
