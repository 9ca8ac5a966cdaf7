"""Scores summarised over repeats, replicates and the axes in `average`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from reportgen.analysis.metrics import FAILED
from reportgen.views.cells import score_cell
from reportgen.views.labels import DATA, plurals
from reportgen.views.panels import sentences
from reportgen.views.parts import Cell
from reportgen.views.selection import Selection

CASE = ["data", "task", "features", "model", "params", "size"]  # what has repeats
_FIGURES = ["mean", "spread", "low", "high"]


@dataclass(frozen=True, eq=False)
class Summary:
    means: pd.DataFrame  # the columns it is by, then mean, spread, low, high, count and reason
    runs: pd.DataFrame  # the single values behind the means, with `run` to tell them apart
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


def summarise(selection: Selection, scores: pd.DataFrame, by: Sequence[str]) -> Summary:
    """Repeats are averaged first. The spread is over the cases of a mean, or else over its repeats."""
    by = list(by)
    scores = scores.assign(reason=scores["reason"].astype(object).where(scores["value"].isna()))
    cases = _means(scores, list(dict.fromkeys([*by, *CASE])))
    partial = (cases["mean"].notna() & cases["reason"].notna()).any()
    warning = "Repeats in which a score is undefined are left out of its mean." if partial else ""
    if not cases.duplicated(by).any():
        runs = scores.assign(run=scores["repeat"])
        return Summary(cases, runs, _over(cases, "repeats"), warning, selection.reported)
    runs = cases.assign(value=cases["mean"], reason=cases["reason"].where(cases["mean"].isna()))
    means = _means(runs, by)
    # A mean over the cases that happen to have a value could not be set beside the others.
    means.loc[means["reason"].notna(), _FIGURES] = math.nan
    averaged = selection.varying([axis for axis in selection.averaged if axis not in by])
    over = _over(means, "combinations of " * (len(averaged) > 1) + plurals(averaged or [DATA]))
    return Summary(means, runs.assign(run=runs.groupby(by).cumcount()), over, warning, selection.reported)


def _means(runs: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Undefined values are skipped, but one failure spoils the mean."""
    groups = runs.assign(failed=runs["reason"] == FAILED).groupby(by)
    means = groups["value"].agg(mean="mean", spread="std", low="min", high="max", count="size")
    failed = groups["failed"].any()
    means.loc[failed, _FIGURES] = math.nan
    return means.assign(reason=groups["reason"].first().astype(object).mask(failed, FAILED)).reset_index()


def _over(means: pd.DataFrame, noun: str) -> str:
    least, most = means["count"].min(), means["count"].max()
    return "" if not most > 1 else f"{most:,} {noun}" if least == most else f"{least:,} to {most:,} {noun}"
