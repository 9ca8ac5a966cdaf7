"""The one rule by which scores are averaged.

Repeats come first: those without a value are skipped, but one failure spoils the mean. A mean over several
cases needs a value in each. Where rivals are set against each other, places with gaps go for all of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.analysis.scores.metrics import FAILED
from reportgen.results.records import Setting, partition

NO_FIGURE = "no figure"
GAPS = "no score on some of the data"
PLACE = ["data", "task", "size"]
CASE = [*PLACE, *Setting._fields]  # what has repeats
FIGURES = ["mean", "spread", "low", "high"]


@dataclass(frozen=True, eq=False)
class Averages:
    means: pd.DataFrame  # the columns they are by, `FIGURES`, count, and the reason if there is no mean
    cases: pd.DataFrame  # the same, for each case that they cover
    runs: pd.DataFrame  # the single values behind the means, with `run` to tell them apart
    over_cases: bool  # whether spread and count are of cases, and not of one case's repeats
    skips_repeats: bool
    left_out: int  # places with gaps


def average(scores: pd.DataFrame, by: Sequence[str], rivals: Sequence[str] = ()) -> Averages:
    """`rivals` are those of the columns in `by` that name the settings which compete."""
    scores = scores.assign(reason=scores["reason"].astype(object).where(scores["value"].isna()))
    cases, left_out = _means(scores, list(dict.fromkeys([*by, *CASE]))), 0
    skips_repeats = bool((cases["mean"].notna() & cases["reason"].notna()).any())
    cases["reason"] = cases["reason"].where(cases["mean"].isna())
    if rivals and len(cases.drop_duplicates(PLACE)) > 1:
        cases, left_out = _comparable(cases, [column for column in by if column not in rivals], list(rivals))
    if not cases.duplicated(list(by)).any():
        return Averages(cases, cases, scores.assign(run=scores["repeat"]), False, skips_repeats, left_out)
    runs = cases.assign(value=cases["mean"], run=cases.groupby(list(by)).cumcount())
    means = _means(runs, list(by))
    means.loc[means["reason"].notna(), FIGURES] = np.nan
    return Averages(means, cases, runs, True, skips_repeats, left_out)


def _means(runs: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    groups = runs.assign(failed=runs["reason"] == FAILED).groupby(by)
    values, failed = groups["value"], groups["failed"].any().to_numpy()
    figures = zip(FIGURES, (values.mean(), values.std(), values.min(), values.max()), strict=True)
    columns = {name: np.where(failed, np.nan, figure) for name, figure in figures}
    reasons, counts = np.where(failed, FAILED, groups["reason"].first()), values.size()
    return pd.DataFrame(columns | {"count": counts, "reason": reasons}, counts.index).reset_index()


def _comparable(cases: pd.DataFrame, within: list[str], rivals: list[str]) -> tuple[pd.DataFrame, int]:
    """Rivals with too many gaps lose their means, and the others the places that one of them lacks."""
    contest, rival, place = (
        cases.groupby(columns).ngroup().to_numpy() if columns else np.zeros(len(cases), int)
        for columns in (within, rivals, PLACE)
    )
    reasons, is_kept, left_out = cases["reason"].to_numpy(object, copy=True), np.ones(len(cases), bool), 0
    for rows in partition(contest):
        who, where = (np.unique(codes[rows], return_inverse=True)[1] for codes in (rival, place))
        present, lacks = np.zeros((who.max() + 1, where.max() + 1), bool), pd.notna(reasons[rows])
        present[who, where] = True
        present[who[lacks], where[lacks]] = present[who[reasons[rows] == FAILED]] = False
        ranked = _fullest(present)
        complete = np.asarray(present[ranked].all(axis=0))
        reasons[rows[(present.any(axis=1) & ~ranked)[who]]] = GAPS
        is_kept[rows] = complete[where] | ~ranked[who]
        left_out = max(left_out, int(np.sum(~complete)))
    cases = cases.assign(reason=reasons)
    cases.loc[cases["reason"].notna(), FIGURES] = np.nan
    return cases[is_kept], left_out


def _fullest(present: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which rivals to rank, from rivals x places.

    Those with most gaps go, as far as that keeps more than half of the places, and then the most scores.
    """

    def merit(kept: NDArray[np.bool_]) -> tuple[bool, int]:
        complete = int(present[kept].all(axis=0).sum())
        return complete > present.any(axis=0).sum() / 2, complete * int(kept.sum())

    counts = present.sum(axis=1)
    choices = (counts >= least for least in np.unique(counts[counts > 0]))
    return max((kept for kept in choices if merit(kept)[1]), key=merit, default=np.zeros(len(counts), bool))
