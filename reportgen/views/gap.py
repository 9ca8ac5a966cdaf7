"""A table of the scores at the two ends of an axis, and their difference."""

from dataclasses import replace

import pandas as pd

from reportgen.views import labels
from reportgen.views.cells import gain_cell
from reportgen.views.grid import Grid, with_figures
from reportgen.views.panels import sentences
from reportgen.views.parts import Part
from reportgen.views.selection import Selection
from reportgen.views.summary import summarise


def gap_table(axis: str, grid: Grid, selection: Selection, metrics: list[str]) -> list[Part]:
    """Each case is paired with itself at the other end, so that both means cover the same cases."""
    by, case = ["metric", *grid.axes], ["metric", *(other for other in selection.axes if other != axis)]
    ends = _ends(
        (selection if axis == labels.MODEL else selection.without_baseline()).scores(metrics), axis, case
    )
    if ends[0].empty:
        return []
    start, stop = (summarise(selection, end, case).means for end in ends)
    reasons = start["reason"].where(start["mean"].isna(), stop["reason"])
    gaps = summarise(selection, stop.assign(value=stop["mean"] - start["mean"], repeat=0, reason=reasons), by)
    words = ("Smallest", "Largest") if axis in labels.NUMBERED else ("First", "Last")
    figures = {
        _heading(axis, end, word): [
            replace(cell, detail="", further=()) for cell in summarise(selection, end, by).cells()
        ]
        for end, word in zip(ends, words, strict=True)
    }
    figures["Gap"] = list(map(gain_cell, gaps.means["mean"], gaps.means["spread"], gaps.means["reason"]))
    repeats = "Repeats are averaged first." * (ends[0]["repeat"].nunique() > 1)
    caption = sentences(
        "The gap is the second score minus the first.", repeats, gaps.caption("± after a gap")
    )
    return [grid.of_metrics(selection, with_figures(gaps.means, figures), metrics, caption)]


def _ends(scores: pd.DataFrame, axis: str, case: list[str]) -> list[pd.DataFrame]:
    """The scores at the first and at the last value, of the cases that have two."""
    scores = scores[scores[axis] != ""]
    places = scores[axis].cat.codes
    first, last = (places.groupby([scores[a] for a in case]).transform(end) for end in ("min", "max"))
    return [scores[(places == end) & (first < last)] for end in (first, last)]


def _heading(axis: str, scores: pd.DataFrame, word: str) -> str:
    values = scores[axis].unique()
    return labels.title({axis: values[0]}) if len(values) == 1 else f"{word} {labels.NOUNS[axis]}"
