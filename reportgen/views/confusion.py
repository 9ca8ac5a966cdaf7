"""The `confusion` view."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

import altair as alt
import numpy as np
import pandas as pd

from reportgen.analysis.prose.words import counted, listing, sentences
from reportgen.analysis.report import Report
from reportgen.analysis.scores.formulas import ratio
from reportgen.results.records import Block, Floats, Ints
from reportgen.spec.base import Many
from reportgen.spec.views import View
from reportgen.views.kit import charts, labels
from reportgen.views.kit.parts import (
    BLANK,
    Cell,
    Figure,
    Paragraph,
    Part,
    Table,
    count_cell,
    score_cell,
    shaded,
    share_cell,
)
from reportgen.views.kit.selection import Selection, select

MOST_CLASSES = 100  # in a matrix
MOST_PAIRS = 10
BLUES = ["#EAF2FA", "#9CC7E4", "#2F84BF", "#08457E"]


class ConfusionView(View):
    """Which classes are taken for which."""

    heading = "Confusion"
    usual_page = "Per class"
    accepts = "classification"

    show: Many[Literal["chart", "counts", "belief", "error_impact", "pairs"]] = ["chart", "pairs"]
    """The heat map; tables of counts, row shares and shares of a label's errors; the most confused pairs."""

    def draw(self, report: Report) -> list[Part]:
        return select(report, self).panels(partial(_parts, self))


def _parts(view: ConfusionView, selection: Selection) -> list[Part]:
    rows = selection.rows[selection.rows["failed"] == 0]
    if len(rows) < len(selection.rows):
        return [Paragraph("Some fits failed, so there is no confusion matrix.")]
    counts = _counts(selection)
    summed = [labels.plurals([axis]) for axis in selection.varying(selection.averaged)]
    summed += [counted(rows["repeat"].nunique(), "repeat")] if rows["repeat"].nunique() > 1 else []
    note = sentences(selection.context(), f"Counts are summed over {listing(summed)}." if summed else "")
    parts = [part for name in dict.fromkeys(view.show) for part in _SHOW[name](counts, note)]
    if selection.varying(labels.SETTING) or not selection.picked:
        return parts
    winner = selection.report.label.setting(*rows[["features", "model"]].iloc[0])
    return [replace(p, title=f"{p.title}: {winner}") if isinstance(p, Figure | Table) else p for p in parts]


def _counts(selection: Selection) -> pd.DataFrame:
    """Tasks that are averaged are matched by the names of their classes."""
    parts = []
    for key, rows in selection.rows.groupby(["data", "task"]):
        classes = list(selection.report.results.tasks[key].target.classes)
        parts.append(pd.DataFrame(sum(map(_matrix_of, selection.report.blocks(rows))), classes, classes))
    counts = pd.concat(parts).groupby(level=0, sort=False).sum()
    order = labels.natural(counts.index)
    return counts.loc[order, order].astype(int)


def _cut(counts: pd.DataFrame) -> tuple[np.ndarray, str]:
    """The positions of the classes that a matrix shows."""
    errors = counts.sum(axis=0) + counts.sum(axis=1) - 2 * np.diag(counts)
    kept = np.sort(np.argsort(-errors.to_numpy(), kind="stable")[:MOST_CLASSES])
    return kept, f"These are the {MOST_CLASSES} most confused classes of {len(counts)}." if len(kept) < len(
        counts
    ) else ""


def _heat_map(counts: pd.DataFrame, note: str) -> list[Part]:
    kept, cut = _cut(counts)
    names, matrix = counts.index[kept], counts.to_numpy()[np.ix_(kept, kept)]
    row, column = np.nonzero(matrix)
    rows = pd.DataFrame({"row": row, "column": column, "truth": names[row], "label": names[column]})
    rows = rows.assign(count=matrix[row, column], share=belief(counts.to_numpy())[kept[row], kept[column]])
    step, places = int(np.clip(510 // len(names), 10, 64)), alt.Scale(domain=list(range(len(names))))
    font, flat = min(step - 1, 12), names.str.len().max() * 7 < step
    axis = partial(charts.label_axis, names, labelFontSize=font, domain=False, grid=True, tickBand="extent")
    base = alt.Chart().encode(
        x=alt.X(
            "column:O",
            title="Predicted class",
            scale=places,
            axis=axis(labelAngle=0 if flat else -45 if step > 20 else -90),
        ),
        y=alt.Y("row:O", title="True class", scale=places, axis=axis()),
        tooltip=charts.tooltips(True_class="truth:N", Predicted="label:N", Items="count:N", Share="share:Q"),
    )
    legend = alt.Legend(
        title="Share of the true class", format=".0%", gradientLength=180, gradientThickness=8
    )
    fill = alt.Fill("share:Q", scale=alt.Scale(domain=[0, 1 / 3, 2 / 3, 1], range=BLUES), legend=legend)
    text = base.encode(
        color=alt.when(alt.datum.share > 0.55).then(alt.value("white")).otherwise(alt.value("#111"))
    )
    layers, roomy = [base.mark_rect().encode(fill=fill)], step >= 40
    if step >= 6 * len(str(matrix.max())) + 6:
        layers.append(text.mark_text(fontSize=13 if roomy else 10, dy=-6 * roomy).encode(text="count:Q"))
    if roomy:
        layers.append(text.mark_text(fontSize=10, dy=9).encode(text=alt.Text("share:Q", format=".0%")))
    chart = alt.layer(*layers, data=charts.DATA).properties(width=step * len(names), height=step * len(names))
    reading = (
        "A row shows which labels the items of a class got, so the diagonal is right. Empty cells are 0."
    )
    right = f"{np.trace(counts):,} of {counts.to_numpy().sum():,} predictions are right"
    alt_text = f"Heat map of the confusion among {counted(len(counts), 'class')}: {right}."
    return [
        Figure("Confusion matrix", sentences(reading, note, cut), alt_text, charts.spec(chart, rows=rows))
    ]


def _matrix(title: str, caption: str, counts: pd.DataFrame, cell: Callable[[int, int], Cell]) -> list[Part]:
    kept, cut = _cut(counts)
    rows = [[Cell(counts.index[i]), *(cell(i, j) for j in kept)] for i in kept]
    groups = ["", *["Predicted class"] * len(kept)]
    return [Table(title, sentences(caption, cut), ["True class", *counts.index[kept]], rows, groups)]


def _share(share: float, reason: str) -> Cell:
    return shaded(score_cell(share, reason=reason), share)


def _count_table(counts: pd.DataFrame, note: str) -> list[Part]:
    matrix = counts.to_numpy()
    shares = belief(matrix)
    return _matrix("Counts", note, counts, lambda i, j: shaded(count_cell(matrix[i, j]), shares[i, j]))


def _belief(counts: pd.DataFrame, note: str) -> list[Part]:
    shares = belief(counts.to_numpy())
    caption = sentences("The share of the row's class that got the column's label. Rows sum to 1.", note)
    return _matrix("Belief", caption, counts, lambda i, j: _share(shares[i, j], "no test item has the class"))


def _error_impact(counts: pd.DataFrame, note: str) -> list[Part]:
    shares, reason = error_impact(counts.to_numpy()), "no item wrongly got this label"
    caption = sentences(
        "The row's share of all items that wrongly got the column's label. Columns sum to 1.", note
    )
    return _matrix(
        "Error impact", caption, counts, lambda i, j: BLANK if i == j else _share(shares[i, j], reason)
    )


def _pairs(counts: pd.DataFrame, note: str) -> list[Part]:
    matrix, names = counts.to_numpy(), counts.index
    errors = matrix - np.diag(np.diag(matrix))
    beliefs, impact = belief(matrix), error_impact(matrix)
    worst = np.argsort(-errors, axis=None, kind="stable")[: min(MOST_PAIRS, np.count_nonzero(errors))]
    rows = [
        [
            Cell(names[i]),
            Cell(names[j]),
            count_cell(matrix[i, j]),
            share_cell(beliefs[i, j]),
            share_cell(impact[i, j]),
        ]
        for i, j in zip(*np.unravel_index(worst, errors.shape), strict=True)
    ]
    header = ["True class", "Taken for", "Items", "Belief", "Error impact"]
    caption = (
        "Belief is these items' share of their true class. "
        "Error impact is their share of all items that wrongly got that label."
    )
    table = Table("Most confused pairs", sentences(caption, note), header, rows, row_headers=2)
    return [table if rows else Paragraph("No item was misclassified.")]


_SHOW = {
    "chart": _heat_map,
    "counts": _count_table,
    "belief": _belief,
    "error_impact": _error_impact,
    "pairs": _pairs,
}


def _matrix_of(block: Block) -> Ints:
    """True classes are the rows. It is summed over the block's settings."""
    classes = len(block.target.classes)
    cells = block.truth.astype(np.intp) * classes + block.predicted
    return np.bincount(cells.ravel(), minlength=classes**2).reshape(classes, classes)


def belief(matrix: Ints) -> Floats:
    """The share of the row's class that got the column's label."""
    return ratio(matrix, matrix.sum(axis=1, keepdims=True))


def error_impact(matrix: Ints) -> Floats:
    """The row's share of all items that wrongly got the column's label. The diagonal has none."""
    errors = np.where(np.eye(len(matrix), dtype=bool), np.nan, matrix)
    return ratio(errors, np.nansum(errors, axis=0))
