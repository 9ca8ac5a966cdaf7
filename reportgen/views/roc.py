"""The `roc` view."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

import altair as alt
import numpy as np
import pandas as pd

from reportgen.analysis.prose.words import counted, listing, number, sentences
from reportgen.analysis.report import Report
from reportgen.results.records import Block, Floats
from reportgen.spec.base import Many
from reportgen.spec.views import View
from reportgen.views.kit import charts, labels
from reportgen.views.kit.grid import summarise
from reportgen.views.kit.labels import SETTING
from reportgen.views.kit.parts import Figure, Paragraph, Part
from reportgen.views.kit.selection import Selection, select
from reportgen.views.kit.series import Style, channels, styled

MOST_LINES = 9
# Fine steps where the curves bend: at few false positives, and at high recall.
FALSE_POSITIVE_RATES = np.linspace(0, 1, 61) ** 2
RECALLS = 1 - FALSE_POSITIVE_RATES[::-1]
_AXES = {
    "roc": ("ROC", "False positive rate", "True positive rate"),
    "precision_recall": ("Precision and recall", "Recall", "Precision"),
}


class RocView(View):
    """ROC and precision-recall curves."""

    heading = "ROC and precision-recall curves"
    usual_page = "Per class"
    needs = ("score",)
    accepts = "classification"

    show: Many[Literal["roc", "precision_recall"]] = ["roc", "precision_recall"]
    """The curves to show."""

    def draw(self, report: Report) -> list[Part]:
        lines = [axis for axis in SETTING if axis not in labels.headings(self.average)]
        return select(report, self, lines).without_baseline().panels(partial(_parts, self, lines))


def _parts(view: RocView, lines: list[str], everything: Selection) -> list[Part]:
    selection, report = everything.leaders(lines, MOST_LINES), everything.report
    numbers, styles = styled(selection, selection.rows, lines)
    scores = selection.labelled(report.score(selection.rows, ["roc_auc"]))
    areas = summarise(selection, scores.assign(series=styled(selection, scores, lines)[0]), ["series"]).means
    missing = [f"{styles[a.series].label} ({a.reason})" for a in areas[areas["mean"].isna()].itertuples()]
    areas = areas.dropna(subset="mean")
    if areas.empty:
        return [Paragraph(f"There are no curves: {scores['reason'][scores['reason'] != ''].iloc[0]}.")]
    rows = pd.concat(
        _points(report, selection.rows[numbers == series]).assign(series=place, label=styles[series].label)
        for place, series in enumerate(areas["series"])
    )
    styles = [
        replace(styles[series], label=sentences(styles[series].label, f"(AUC {number(area)})"))
        for series, area in zip(areas["series"], areas["mean"], strict=True)
    ]
    caption = sentences(
        f"Curves for {_subject(selection)}. They are drawn for each test fold, and averaged at equal x.",
        "The dashed diagonal is chance." if "roc" in view.show else "",
        selection.context(),
        f"They are also averaged over {labels.plurals(selection.varying(selection.averaged))}."
        if selection.varying(selection.averaged)
        else "",
        f"Only the {MOST_LINES} best models are drawn." if len(selection.rows) < len(everything.rows) else "",
        f"No curve for {listing(missing, MOST_LINES)}." if missing else "",
    )
    show = list(dict.fromkeys(view.show))
    chart = alt.hconcat(*(_plot(kind, styles) for kind in show), spacing=30)
    alt_text = f"{counted(len(styles), 'curve')}: {listing((style.label for style in styles), MOST_LINES)}."
    title = "; ".join(_AXES[kind][0] for kind in show)
    return [Figure(title, caption, alt_text, charts.spec(chart, rows=rows[rows["kind"].isin(show)]))]


def _subject(selection: Selection) -> str:
    tasks = [selection.report.results.tasks[key] for key, _ in selection.rows.groupby(["data", "task"])]
    if any(task.target.positive is None and len(task.target.classes) > 2 for task in tasks):
        return "each class against the rest, averaged over the classes"
    return (
        f"the class {listing(dict.fromkeys(task.target.classes[task.target.scored_class] for task in tasks))}"
    )


def _points(report: Report, rows: pd.DataFrame) -> pd.DataFrame:
    """The mean curves of one series. Each data set, task and repeat weighs the same."""
    means = [np.mean(curves, axis=0) for block in report.blocks(rows) if (curves := list(_curves(block)))]
    hits, precisions = np.mean(means, axis=0)
    return pd.concat(
        [
            pd.DataFrame({"kind": "roc", "x": [0, *FALSE_POSITIVE_RATES], "y": [0, *hits]}),
            pd.DataFrame({"kind": "precision_recall", "x": RECALLS, "y": precisions}),
        ]
    ).reset_index(names="step")


def _curves(block: Block) -> Iterator[tuple[Floats, Floats]]:
    """Scores of different fits share no scale, so each fold has its own curves."""
    target = block.target
    classes = [target.scored_class] if len(target.classes) == 2 or target.positive is not None else None
    for fold in block.folds():
        scores = fold.class_scores
        for index in classes or range(len(target.classes)):
            is_positive = fold.truth == index
            if is_positive.any() and not is_positive.all():
                yield from (fold_curves(is_positive, row) for row in scores[:, :, index])


def fold_curves(is_positive: np.ndarray, scores: Floats) -> tuple[Floats, Floats]:
    """True positive rates at `FALSE_POSITIVE_RATES`, and precisions at `RECALLS`."""
    order = np.argsort(-scores, kind="stable")
    last = np.flatnonzero(np.append(scores[order][1:] != scores[order][:-1], True))  # of each run of ties
    hits = np.cumsum(is_positive[order])[last]
    recall, alarms = hits / hits[-1], (last + 1 - hits) / (len(scores) - hits[-1])
    rates = np.interp(FALSE_POSITIVE_RATES, [0, *alarms], [0, *recall])
    return rates, (hits / (last + 1))[np.searchsorted(recall, np.maximum(RECALLS - 1e-12, 1e-12))]


def _plot(kind: str, styles: list[Style]) -> alt.LayerChart:
    _, across, up = _AXES[kind]
    scale, axis, look = alt.Scale(domain=[0, 1]), alt.Axis(tickCount=5), channels(styles, marks="lines")
    x, y = alt.X("x:Q", title=across, scale=scale, axis=axis), alt.Y("y:Q", title=up, scale=scale, axis=axis)
    tips = charts.tooltips(**{"Model": "label:N", across: "x:Q", up: "y:Q"})
    base = charts.layer(kind).encode(x=x, y=y, tooltip=tips)
    layers = [
        base.mark_line(strokeWidth=1.8).encode(order="step:Q", **look),
        base.mark_circle(opacity=0, size=60),  # something for the pointer to hit
    ]
    if kind == "roc":
        corners = charts.layer(kind).transform_filter("datum.series == 0 && datum.x % 1 == 0")
        chance = corners.transform_calculate(y="datum.x").encode(x=x, y=y)
        layers.insert(0, chance.mark_line(color=charts.INK, strokeWidth=1, strokeDash=[4, 4]))
    return alt.layer(*layers, data=charts.DATA).properties(width=280, height=280)  # type: ignore[return-value]
