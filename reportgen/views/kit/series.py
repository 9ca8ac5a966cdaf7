"""Colours and shapes. A model keeps its own throughout an experiment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import pandas as pd

from reportgen.analysis.report import Report
from reportgen.spec.experiment import BASELINE
from reportgen.views.kit import charts, labels
from reportgen.views.kit.labels import MODEL
from reportgen.views.kit.selection import Selection

# Six of Okabe and Ito's colours, the blue lightened to read on black too, and three more. Nine colours
# and seven shapes make 63 different pairs, so no reader has to go by colour alone.
COLOURS = ["#147FC0", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8F63D2", "#A6A23A", "#9C6B4E"]
SHAPES = ["circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "triangle-right"]
DASHES = [[1, 0], [6, 3], [2, 2], [8, 3, 2, 3]]


def model_number(report: Report, model: str) -> int:
    """Reported models follow the computed ones."""
    ours = report.experiment.models if report.experiment.data else ()
    return list(dict.fromkeys([*ours, *report.levels("model", reported=True)])).index(model)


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

    Colour tells the model, and shape and dash tell its series apart. With one model, colour is free for that.
    """
    report, names = selection.report, labels.joined(rows, axes)
    firsts = rows[list(axes)].groupby(names).first()
    known = selection.rows.groupby(MODEL)["model"].first()
    models = list(firsts[MODEL].map(known)) if MODEL in axes else [known.iloc[0]] * len(firsts)
    everyone = set(report.levels("model", selection.reported)) - {BASELINE}
    lone = len(firsts) - models.count(BASELINE) == 1 and len(known) - models.count(BASELINE) == 1
    by_model = lone or (MODEL in axes and len(everyone) > 1)
    styles = []
    for number, (label, model, variant) in enumerate(
        zip(firsts.index, models, _variants(firsts), strict=True)
    ):
        if model == BASELINE:
            styles.append(Style(label, charts.INK, "cross", dash=2))
        elif by_model:
            shape = SHAPES[(model_number(report, model) if variant is None else variant) % len(SHAPES)]
            styles.append(Style(label, model_colour(report, model), shape, (variant or 0) % len(DASHES)))
        else:
            styles.append(Style.numbered(label, number))
    return pd.Series(names.codes, rows.index, dtype=int), styles


def _variants(series: pd.DataFrame) -> list[Any]:
    """What tells a model's series apart, as numbers. A feature set keeps its number from panel to panel."""
    axes = [axis for axis in series if axis != MODEL and (series[axis] != "").any()]
    if len(axes) == 1:
        return list(series[axes[0]].cat.codes)
    return list(labels.joined(series, axes).codes) if axes else [None] * len(series)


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
