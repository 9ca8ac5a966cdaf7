"""One-parameter sweeps, and the gain S of their best value over the default."""

import pandas as pd

from reportgen.files import canonical
from reportgen.results.records import DEFAULTS
from reportgen.views import labels
from reportgen.views.cells import by_columns, count_cell, score_cell
from reportgen.views.gains import gains
from reportgen.views.labels import SETTING
from reportgen.views.panels import panels, sentences
from reportgen.views.parameters import defaults, positions
from reportgen.views.parts import Cell, Part, Table
from reportgen.views.selection import Selection
from reportgen.views.sweep_chart import VALUE, Sweep, sweep_figure

NO_DEFAULT = "the default has no score"


def sweeps(selection: Selection, metric: str) -> list[Part]:
    settings = selection.rows.groupby(labels.joined(selection.rows, SETTING))
    found = [(title, own) for title, rows in settings if (own := _sweeps(selection.narrowed(rows), metric))]
    if not found:
        return []
    name = selection.metric_label(metric)
    figures = panels(found, lambda own: sweep_figure(selection.report, name, own))
    return [_table(name, found, selection.context()), *figures]


def _sweeps(selection: Selection, metric: str) -> list[Sweep]:
    report, (features, model) = selection.report, selection.rows[["features", "model"]].iloc[0]
    found = []
    for parameter, listed in report.experiment.models_for()[model].sweep.items():
        values = {canonical({parameter: value}): value for value in listed}
        rows = selection.rows[selection.rows["params"].isin([*values, DEFAULTS])]
        scores = gains(selection.narrowed(rows), metric)
        values |= defaults(report, features, model, parameter)
        points = positions(scores[scores["params"].isin(values)], values, VALUE)
        found.append(Sweep(model, parameter, scores, points))
    return found


def _best_value(sweep: Sweep) -> str:
    """Among equals, the default wins."""
    means = sweep.points.groupby(VALUE)["gain"].mean(skipna=False).dropna()
    return str(means.idxmax()) if means.max() > 0 else sweep.default_text


def _table(metric: str, found: list[tuple[str, list[Sweep]]], context: str) -> Table:
    every = [sweep for _, own in found for sweep in own]
    winners, units = [sweep.winners for sweep in every], max(sweep.units for sweep in every)
    name, failed = labels.capital(metric), pd.Series([sweep.scores["failed"].sum() for sweep in every])
    columns = {
        "Model": [Cell(title) for title, own in found for _ in own],
        "Parameter": [Cell(sweep.parameter) for sweep in every],
        ("Value", "Default"): [Cell(sweep.default_text) for sweep in every],
        ("Value", "Best"): [Cell(_best_value(sweep)) for sweep in every],
        (name, "Default"): [score_cell(best["default"].mean(), reason=NO_DEFAULT) for best in winners],
        (name, "Best"): [score_cell(best["value"].mean(), reason=NO_DEFAULT) for best in winners],
        "Gain S": [score_cell(best["gain"].mean(), best["gain"].std(), NO_DEFAULT) for best in winners],
    }
    if units > 1:
        columns["Largest S"] = [score_cell(best["gain"].max(), reason=NO_DEFAULT) for best in winners]
    if failed.any():
        columns["Failed"] = list(map(count_cell, failed))
    several = (
        f"It is found for each of {units} data sets, as is the best score; "
        "± is the standard deviation over them. The best value is the one with the best mean."
    )
    caption = sentences(
        "S is how much the best value of one parameter, the default included, gains over the default.",
        several * (units > 1),
        "The best is picked on the test items, so S overstates what tuning would gain.",
        context,
    )
    return by_columns(f"Sweeps: gain in {metric}", caption, columns, row_headers=2)
