"""Colours and shapes. A model keeps its own throughout an experiment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import pandas as pd

from reportgen.analysis.report import Report
from reportgen.spec.experiment import BASELINE
from reportgen.views import charts, labels
from reportgen.views.labels import MODEL
from reportgen.views.selection import Selection

# Okabe and Ito's colours that read on white and on black, and three more. Nine colours and seven shapes
# make 63 different pairs, and no reader has to go by colour alone.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8F63D2", "#A6A23A", "#9C6B4E"]
SHAPES = ["circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "triangle-right"]
DASHES = [[1, 0], [6, 3], [2, 2], [8, 3, 2, 3]]


def model_number(report: Report, model: str) -> int:
    """Reported models follow the computed ones."""
    ours = list(report.experiment.models_for()) if report.experiment.data else []
    return (
        ours.index(model) if model in ours else len(ours) + [*report.reported["model"].unique()].index(model)
    )


def model_colour(report: Report, model: str) -> str:
    return charts.INK if model == BASELINE else COLOURS[model_number(report, model) % len(COLOURS)]


@dataclass(frozen=True)
class Style:
    label: str
    colour: str
    shape: str = SHAPES[0]
    dash: int = 0

    @classmethod
    def numbered(cls, label: str, number: int) -> "Style":
        return cls(label, COLOURS[number % len(COLOURS)], SHAPES[number % len(SHAPES)])


def styled(selection: Selection, rows: pd.DataFrame, axes: Sequence[str]) -> tuple[pd.Series, list[Style]]:
    """The number of each row's series, and their styles.

    Where models differ, colour tells the model, and shape and dash tell its series apart.
    """
    report, names = selection.report, labels.joined(rows, axes)
    models = selection.rows.groupby(MODEL)["model"].first()
    rows = rows.assign(model=rows[MODEL].map(models) if MODEL in rows else models.iloc[0])
    firsts = rows.groupby(names).first()
    one_model = rows["model"][rows["model"] != BASELINE].nunique() == 1
    by_model = MODEL in axes and not (one_model and (firsts["model"] != BASELINE).sum() > 1)
    variants = labels.joined(firsts, [axis for axis in axes if axis != MODEL]).codes
    has_variants = len(set(variants[firsts["model"] != BASELINE])) > 1
    styles = []
    for number, (label, model, variant) in enumerate(
        zip(firsts.index, firsts["model"], variants, strict=True)
    ):
        if model == BASELINE:
            styles.append(Style(label, charts.INK, "cross", dash=2))
        elif by_model or (one_model and len(firsts) == 1):
            shape = variant if has_variants else model_number(report, model)
            dash = variant % len(DASHES) if has_variants else 0
            styles.append(Style(label, model_colour(report, model), SHAPES[shape % len(SHAPES)], dash))
        else:
            styles.append(Style.numbered(label, number))
    return pd.Series(names.codes, rows.index, dtype=int), styles


def channels(styles: Sequence[Style], marks: str = "points") -> dict[str, Any]:
    """Colour, with shape for `points` or dash for `lines`, for the field `series`. They share a legend."""
    longest = max(len(style.label) for style in styles)
    legend = alt.Legend(
        labelExpr=charts.lookup(style.label for style in styles),
        columns=max(1, charts.WIDTH // (6 * longest + 44)),
        symbolOpacity=1,
        symbolStrokeWidth=0 if marks == "points" else 2,
        symbolLimit=0,
        symbolSize=90 if marks == "points" else 400,
        symbolType=alt.Undefined if marks == "points" else "stroke",
    )

    def options(values: list[Any]) -> dict[str, Any]:
        scale = alt.Scale(domain=list(range(len(styles))), range=values)
        return {"scale": scale, "legend": legend if longest else None, "title": None}

    colour = {"color": alt.Color("series:N", **options([style.colour for style in styles]))}
    if marks == "points":
        return colour | {"shape": alt.Shape("series:N", **options([style.shape for style in styles]))}
    return colour | {"strokeDash": alt.StrokeDash("series:N", **options([DASHES[s.dash] for s in styles]))}
