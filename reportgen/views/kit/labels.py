"""What a page calls the values of the axes.

A label column is named by its heading, such as `Model`, and stands beside the stored column, `model`.
It is categorical, so that grouping by it gives the order in which its values are shown.
"""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import pandas as pd

from reportgen.analysis.prose.labels import point_text
from reportgen.analysis.prose.words import capital, listing
from reportgen.analysis.report import Report
from reportgen.results.records import DEFAULTS, REPORTED
from reportgen.spec.experiment import ALL, NO_FEATURES
from reportgen.spec.source import WHOLE
from reportgen.spec.views import GENERATOR_AXES, RATIO, VIEW_AXES, Place, View

HEADINGS = {axis: axis.replace("_", " ").capitalize() for axis in VIEW_AXES} | {
    "size": "Training size",
    "per_class": "Items per class",
}
DATA, TASK, FEATURES, MODEL, SIZE, REPLICATE = (
    HEADINGS[axis] for axis in ("data", "task", "features", "model", "size", "replicate")
)
SETTING = [FEATURES, MODEL]
NUMBERED = set(HEADINGS.values()) - {DATA, TASK, *SETTING}
NOUNS = {axis: f"value of {axis.lower()}" for axis in NUMBERED} | {
    DATA: "data set",
    TASK: "task",
    FEATURES: "feature set",
    MODEL: "model",
    SIZE: "training size",
    REPLICATE: "replicate",
}
_SIZE_PHRASES = {
    "all": "full training size",
    "smallest": "smallest training size",
    "largest": "largest training size",
}


def headings(axes: Iterable[str]) -> list[str]:
    return [HEADINGS[axis] for axis in axes]


def plurals(axes: Iterable[str]) -> str:
    nouns = [NOUNS[axis] for axis in axes]
    return listing(
        (noun.replace(" of", "s of") if " of" in noun else f"{noun}s" for noun in nouns), len(NOUNS)
    )


def spoken(axis: str) -> str:
    """An axis within a sentence. A model's parameter keeps its name."""
    return HEADINGS[axis].lower() if axis in HEADINGS else axis


def natural(texts: Iterable[str]) -> list[str]:
    """In the order given, unless they differ only in their numbers."""
    texts = list(texts)
    try:
        return sorted(texts, key=lambda text: float(text or "inf"))
    except ValueError:
        alike = len({re.sub(r"\d+", "0", text) for text in texts}) == 1
        return sorted(texts, key=lambda text: [*map(float, re.findall(r"\d+", text))]) if alike else texts


def column(values: pd.Series, labels: Mapping[Any, str]) -> pd.Categorical:
    """The label of each value, in the order of `labels`."""
    return pd.Categorical(values.map(labels), list(dict.fromkeys(labels.values())), ordered=True)


def joined(rows: pd.DataFrame, axes: Iterable[str]) -> pd.Categorical:
    """Several label columns as one."""
    axes = list(axes)
    if not axes:
        return pd.Categorical([""] * len(rows), ordered=True)
    groups = rows.groupby(axes)
    keys = groups.size().index.to_frame().itertuples(index=False)
    return column(groups.ngroup(), dict(enumerate(title(dict(zip(axes, key, strict=True))) for key in keys)))


def phrase(labels: Mapping[str, str]) -> str:
    """Names speak for themselves, and numbers get their axis."""
    words = {
        axis: f"{axis.lower()} {text}" if axis in NUMBERED else text for axis, text in labels.items() if text
    }
    if FEATURES in words and MODEL in words:
        words[MODEL] += f" on {words.pop(FEATURES)}"
    if labels.get(SIZE) in _SIZE_PHRASES:
        words[SIZE] = _SIZE_PHRASES[labels[SIZE]]
    return ", ".join(words.values())


def title(labels: Mapping[str, str]) -> str:
    """A user's name keeps its case."""
    first = next((axis for axis, text in labels.items() if text), "")
    return capital(phrase(labels)) if first in NUMBERED else phrase(labels)


def size_label(size: int) -> str:
    return "all" if size == WHOLE else f"{size:,}"


def place_columns(report: Report, view: View, places: pd.DataFrame, named: Collection[str]) -> pd.DataFrame:
    """`places` has a row for each task: `data`, `task`, and what `view_axes.place` found as `place`."""
    found = pd.DataFrame(list(places["place"]), index=places.index).reindex(columns=VIEW_AXES)
    columns = {REPLICATE: _numbers(found["replicate"])}
    columns |= {HEADINGS[a]: _numbers(found[a]) for a in (*GENERATOR_AXES, RATIO) if HEADINGS[a] in named}
    for axis in ("data", "task"):
        labels, order = [], []
        for data, own, at in zip(places["data"], places[axis], places["place"], strict=True):
            labels.append(_data(report, data, at, named) if axis == "data" else _task(at, named))
            order.append(min(_position(view, axis, own), _position(view, axis, at[axis])))
        first = sorted(range(len(labels)), key=order.__getitem__)
        columns[HEADINGS[axis]] = pd.Categorical(labels, list(dict.fromkeys(labels[i] for i in first)), True)
    return places[["data", "task"]].assign(**columns)


def _numbers(values: pd.Series) -> pd.Categorical:
    values = values.fillna(math.inf)
    return column(values, {value: f"{value:.10g}" if value < math.inf else "" for value in sorted(values)})


def _data(report: Report, data: str, at: Place, named: Collection[str]) -> str:
    """A generator's parameters are part of the data's label, unless the view names them."""
    varied = report.results.data[data].parameters if "replicate" in at else {}
    point = {axis: value for axis, value in varied.items() if HEADINGS[axis] not in named}
    source = (
        "" if data == REPORTED and data not in report.results.data else report.label("source", at["data"])
    )
    return f"{source} ({point_text(point)})" if point else source


def _task(at: Place, named: Collection[str]) -> str:
    ratio = f" 1:{at[RATIO]:g}" if RATIO in at and HEADINGS[RATIO] not in named else ""
    return "" if at["task"] == ALL else f"{at['task']}{ratio}"


def _position(view: View, axis: str, value: str) -> int:
    """Values that `where` lists are shown in its order."""
    return [*view.where.get(axis, ()), value].index(value)


def setting_columns(report: Report, view: View, rows: pd.DataFrame) -> pd.DataFrame:
    """A feature set has no label where there is no other."""
    is_reported = rows["reported"].any()
    for axis in {"features", "model"} & set(rows):
        names = sorted(report.levels(axis, is_reported), key=lambda name: _position(view, axis, name))
        labels = {
            name: "" if axis == "features" and len(names) == 1 else report.label(axis, name) for name in names
        }
        labels |= {NO_FEATURES: ""} if axis == "features" else {}
        rows = rows.assign(**{HEADINGS[axis]: column(rows[axis], labels)})
    if is_reported and (rows["params"] != DEFAULTS).any():  # They have no sweep to be shown in.
        params = {text: "" if text == DEFAULTS else report.label("params", text) for text in rows["params"]}
        rows[MODEL] = joined(rows.assign(Params=column(rows["params"], params)), [MODEL, "Params"])
    return rows
