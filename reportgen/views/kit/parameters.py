"""A model's parameters: their defaults, their swept values, and those values on an axis."""

import math
from collections.abc import Mapping
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from reportgen.analysis.prose.labels import value_text
from reportgen.analysis.report import Report
from reportgen.files import canonical
from reportgen.results.records import DEFAULTS
from reportgen.spec.models import argument
from reportgen.views.kit import charts, labels


def swept_rows(report: Report, parameter: str) -> pd.DataFrame:
    """The rows of the index in which a model sweeps the parameter."""
    index = report.index[~report.index["reported"]]
    settings = [
        (name, canonical({parameter: value}))
        for name, model in report.experiment.models.items()
        for value in model.sweep.get(parameter, ())
    ]
    return index[index.set_index(["model", "params"]).index.isin(settings)]


def defaults(report: Report, features: str, model: str, parameter: str) -> dict[str, Any]:
    """The value that the parameter has outside the sweep, by its `params`; nothing if it is unknown."""
    steps = report.experiment.reached(features, report.experiment.models[model], parameter)
    name = argument(parameter)
    arguments = [report.results.manifest.arguments.get(step.name, {}) | step.args for step in steps]
    values = {canonical(each[name]): each[name] for each in arguments if name in each}
    return {DEFAULTS: values.popitem()[1]} if len(values) == 1 else {}


def positions(rows: pd.DataFrame, values: Mapping[str, Any], column: str) -> pd.DataFrame:
    """Add a label column for the value that each `params` stands for, and `x`: the value, or its place."""
    numbers = {
        key: value for key, value in values.items() if type(value) in (int, float) and math.isfinite(value)
    }
    ordered = dict(sorted(numbers.items(), key=lambda pair: pair[1])) | dict(values)
    texts = labels.column(rows["params"], {key: value_text(value) for key, value in ordered.items()})
    is_numeric = len(numbers) == len(values) and len(set(numbers.values())) == len(texts.categories)
    x = rows["params"].map(numbers).astype(float) if is_numeric else texts.codes.astype(int)
    return rows.assign(**{column: texts, "x": x})


def x_axis(x: pd.Series, texts: pd.Series, title: str, log: bool | None = None) -> alt.X:
    """Values that are not all numbers stand at equal distances."""
    if title in labels.NUMBERED or np.allclose(pd.to_numeric(texts.astype(str), errors="coerce"), x):
        return charts.number_axis(x, title, log)
    known = dict(zip(x.astype(int), texts, strict=True))
    names = [known.get(place, "") for place in range(max(known) + 1)]
    angle = -35 if len(names) * max(map(len, names)) > 44 else 0
    axis = charts.label_axis(names, values=sorted(known), ticks=True, grid=False, labelAngle=angle)
    axis["labelFlush"] = axis["labelOverlap"] = False
    return alt.X(
        "x:Q",
        title=title,
        axis=axis,
        scale=alt.Scale(type="linear", domain=[-0.5, len(names) - 0.5], nice=False),
    )
