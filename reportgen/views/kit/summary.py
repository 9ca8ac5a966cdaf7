"""Averages as a page shows them: cells, marks for the best, and what a caption says of both."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.analysis.prose.words import listing, sentences, span
from reportgen.analysis.scores.averages import average
from reportgen.analysis.scores.metrics import METRICS
from reportgen.views.kit import labels
from reportgen.views.kit.cells import UNTESTED, legend, score_cell
from reportgen.views.kit.grid import Grid
from reportgen.views.kit.labels import DATA, FEATURES, MODEL, SETTING, plurals
from reportgen.views.kit.parts import Cell
from reportgen.views.kit.selection import Selection

EQUAL = 1e-12  # Means that differ by less differ only in the order of their sums.
MOST_TESTED = 60  # contests in one table


@dataclass(frozen=True, eq=False)
class Summary:
    means: pd.DataFrame  # as `Averages` has them
    runs: pd.DataFrame
    over: str  # such as "10 repeats"; empty if each mean is of one value
    warning: str
    reported: bool

    def caption(self, spread: str = "±") -> str:
        """`spread` is how the standard deviation is shown."""
        said = f"Means over {self.over}" + (f"; {spread} is their standard deviation." if spread else ".")
        return sentences(said if self.over else "", self.warning)

    def cells(self, marks: Sequence[str] | None = None) -> list[Cell]:
        """Reported figures get no more digits than they came with."""
        means = self.means
        marks = [""] * len(means) if marks is None else marks
        cells = list(map(score_cell, means["mean"], means["spread"], means["reason"], marks))
        texts = [cell.text for cell in cells if not cell.reason]
        if not self.reported or self.over or not texts:
            return cells
        zeros = min(2, *(len(text) - len(text.rstrip("0")) for text in texts))
        return [cell if cell.reason else replace(cell, text=cell.text[: -zeros or None]) for cell in cells]


def summarise(
    selection: Selection, scores: pd.DataFrame, by: Sequence[str], rivals: Sequence[str] = ()
) -> Summary:
    averages, noun = average(scores, by, rivals), "repeats"
    if averages.over_cases:
        axes = selection.varying([axis for axis in selection.averaged if axis not in by]) or [DATA]
        noun = f"combinations of {plurals(axes)}" if len(axes) > 1 else plurals(axes)
    counts = averages.means.dropna(subset="mean")["count"] if averages.left_out else averages.means["count"]
    warning = sentences(
        "Repeats in which a score is undefined are left out of its mean." if averages.skips_repeats else "",
        "Data on which one of the models has no score is left out for all." if averages.left_out else "",
    )
    over = f"{span(counts)} {noun}" if counts.max() > 1 else ""
    return Summary(averages.means, averages.runs, over, warning, selection.reported)


def higher_is_better(means: pd.DataFrame) -> pd.Series:
    return means["metric"].isin([name for name, metric in METRICS.items() if metric.higher_is_better])


def best_marks(means: pd.DataFrame, within: Sequence[str]) -> pd.Series:
    """Means that share a metric and `within` compete, unless they cover fewer cases than their rivals.

    Where all are equal, none is the best.
    """
    contests = [means[axis] for axis in ("metric", *within)]
    merit = means["mean"].where(higher_is_better(means), -means["mean"])
    merit = merit.where(means["count"] == means["count"].groupby(contests).transform("max"))
    rivals = merit.groupby(contests)
    is_best = (merit >= rivals.transform("max") - EQUAL) & (rivals.transform("min") < merit - EQUAL)
    return pd.Series(np.where(is_best, "best", ""), means.index)


def tested_marks(grid: Grid, selection: Selection, means: pd.DataFrame) -> tuple[pd.Series, str]:
    """The marks, and what a caption says of them."""
    rivals = _rivals(grid, selection)
    within = [axis for axis in grid.axes if axis not in rivals]
    marks, contests = best_marks(means, within), means.groupby(["metric", *within])
    if not marks.any():
        return marks, ""
    methods = [UNTESTED]
    if contests.ngroups <= MOST_TESTED and not selection.varying(set(SETTING) & set(selection.averaged)):
        methods = []
        for (metric, *values), part in contests:
            rows = selection.rows[(selection.rows[within] == values).all(axis=1)]
            ranking = selection.narrowed(rows).rank(metric)
            tied = [standing.setting for standing in ranking.tied]
            rows = rows[rows.set_index(["features", "model", "params"]).index.isin(tied)]
            is_tied = part.set_index(rivals).index.isin(rows.set_index(rivals).index)
            if ranking.gaps:  # The test covers other cases than the means do.
                methods.append("Where scores are missing, no ties are marked.")
            else:
                marks[part.index[is_tied & (marks[part.index] == "")]] = "tie"
                methods.append(ranking.method)
    each = listing(labels.NOUNS[axis] for axis in selection.varying(within))
    scope = f"{labels.capital(labels.plurals(rivals))} are compared for each {each}." if each else ""
    return marks, sentences(scope, legend(marks), *_brief(methods))


def _rivals(grid: Grid, selection: Selection) -> list[str]:
    """The axes along which cells compete. Across a table of feature sets by models, only models do."""
    rivals = selection.varying([axis for axis in SETTING if axis in grid.axes])
    return [MODEL] if len(rivals) == 2 and (MODEL in grid.rows) != (FEATURES in grid.rows) else rivals


def _brief(methods: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(filter(None, methods)))
    several = "Each comparison has the test that suits its split, with Holm's correction, at the 5% level."
    return distinct if len(distinct) < 2 else [several, "Where no test could tell, no ties are marked."]
