"""Which cells of a table are the best, and which can't be told apart from them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reportgen.analysis.metrics import METRICS
from reportgen.analysis.words import listing
from reportgen.views import labels
from reportgen.views.cells import UNTESTED, legend
from reportgen.views.grid import Grid
from reportgen.views.labels import FEATURES, MODEL, SETTING
from reportgen.views.panels import sentences
from reportgen.views.selection import Selection

EQUAL = 1e-12  # Means that differ by less differ only in the order of their sums.
MOST_TESTED = 60  # contests in one table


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
            tied = [(standing.features, standing.model, standing.params) for standing in ranking.tied]
            rows = rows[rows.set_index(["features", "model", "params"]).index.isin(tied)]
            is_tied = part.set_index(rivals).index.isin(rows.set_index(rivals).index)
            if ranking.gaps:  # The test covers other cases than the means do.
                methods.append("Where scores are missing, no ties are marked.")
            else:
                marks[part.index[is_tied & (marks[part.index] == "")]] = "tie"
                methods.append(ranking.method)
    each = listing(labels.NOUNS[axis] for axis in selection.varying(within))
    scope = f"{labels.capital(labels.plurals(rivals))} are compared for each {each}." * bool(each)
    return marks, sentences(scope, legend(marks), *_brief(methods))


def _rivals(grid: Grid, selection: Selection) -> list[str]:
    """The axes along which cells compete. Across a table of feature sets by models, only models do."""
    rivals = selection.varying([axis for axis in SETTING if axis in grid.axes])
    return [MODEL] if len(rivals) == 2 and (MODEL in grid.rows) != (FEATURES in grid.rows) else rivals


def _brief(methods: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(filter(None, methods)))
    several = "Each comparison has the test that suits its split, with Holm's correction, at the 5% level."
    return distinct if len(distinct) < 2 else [several, "Where no test could tell, no ties are marked."]
