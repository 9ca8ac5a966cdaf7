"""Random settings against the default."""

import pandas as pd

from reportgen.analysis.words import listing, percent
from reportgen.files import canonical
from reportgen.views import charts, labels
from reportgen.views.cells import by_columns, count_cell, gain_cell, score_cell, share_cell
from reportgen.views.gains import bin_width, bins, gains, histogram
from reportgen.views.labels import SETTING
from reportgen.views.panels import MOST, sentences
from reportgen.views.parts import Cell, Figure, Part, Table
from reportgen.views.selection import Selection
from reportgen.views.series import model_colour

NO_SCORE = "the default or every draw has no score"


def draws(selection: Selection, metric: str) -> list[Part]:
    experiment, found = selection.report.experiment, {}
    for title, rows in selection.rows.groupby(labels.joined(selection.rows, SETTING)):
        model = rows["model"].iloc[0]
        if drawn := experiment.models_for()[model].drawn(experiment.seed):
            # A setting that was drawn twice is stored once, and counts twice.
            listed = pd.DataFrame({"params": map(canonical, drawn), "model": model})
            found[title] = listed.merge(gains(selection.narrowed(rows), metric), on="params")
    if not found:
        return []
    units = max(rows["unit"].nunique() for rows in found.values())
    note = sentences(
        f"Each draw counts once on each of {units} data sets." * (units > 1), selection.context()
    )
    return [*_figure(selection, metric, found, note), _table(selection.metric_label(metric), found, note)]


def _share_above(rows: pd.DataFrame) -> float:
    return float((rows["gain"].dropna() > 0).mean())


def _table(name: str, found: dict[str, pd.DataFrame], note: str) -> Table:
    every = found.values()
    columns = {
        "Model": list(map(Cell, found)),
        "Draws": [count_cell(len(rows)) for rows in every],
        "Failed": [count_cell(rows["failed"].sum()) for rows in every],
        f"Default {name}": [score_cell(rows["default"].mean(), reason=NO_SCORE) for rows in every],
        "Above the default": [share_cell(_share_above(rows), NO_SCORE) for rows in every],
        "Mean gain": [gain_cell(rows["gain"].mean(), rows["gain"].std(), NO_SCORE) for rows in every],
        "Gain of the best": [
            gain_cell(rows.groupby("unit")["gain"].max().mean(), reason=NO_SCORE) for rows in every
        ],
    }
    caption = sentences(
        "Shares and gains are of the draws that have a score; ± is their standard deviation.",
        "The best draw is picked on the test items, so its gain overstates what tuning would give.",
        note,
    )
    return by_columns(f"Random settings: gain in {name}", caption, columns)


def _figure(selection: Selection, metric: str, found: dict[str, pd.DataFrame], note: str) -> list[Part]:
    found = dict([(title, rows) for title, rows in found.items() if rows["gain"].notna().any()][:MOST])
    if not found:
        return []
    name = selection.metric_label(metric)
    rows = pd.concat(
        bins(own["gain"], bin_width(own["gain"], 24)).assign(
            panel=panel, colour=model_colour(selection.report, own["model"].iloc[0])
        )
        for panel, own in enumerate(found.values())
    )
    titles = [[title, f"{percent(_share_above(own))} above zero"] for title, own in found.items()]
    layers = histogram(f"Gain in {name}", "draws")
    chart = charts.multiples(layers, titles, 2 if len(found) in (2, 4) else 3, ratio=0.65, gap=50)
    chart = chart.resolve_scale(x="independent", y="independent")
    reading = "Random settings minus the default. Those in solid bars, right of the dashed line, beat it."
    alt_text = f"Histograms of the gain over the default: {listing((' has '.join(t) for t in titles), MOST)}."
    spec = charts.spec(chart, rows=charts.kinds(bin=rows))
    return [Figure(f"Random settings against the default {name}", sentences(reading, note), alt_text, spec)]
