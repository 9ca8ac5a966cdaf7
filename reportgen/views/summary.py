"""Scores summarised over repeats, replicates and the axes in `average`, and the cells that show them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from reportgen.analysis.metrics import FAILED
from reportgen.analysis.words import number
from reportgen.views.labels import DATA, plurals
from reportgen.views.panels import sentences
from reportgen.views.parts import Cell
from reportgen.views.selection import Selection

CASE = ["data", "task", "features", "model", "params", "size"]  # what has repeats
UNTESTED = "No test was made, so no ties are marked."
NOT_RUN = Cell("–", reason="not run")


@dataclass(frozen=True, eq=False)
class Summary:
    cells: pd.DataFrame  # the columns it is by, then mean, spread, low, high, count and reason
    runs: pd.DataFrame  # the single values behind the cells, with `run` to tell them apart
    over: str  # such as "10 repeats"; empty if each cell has one value
    warning: str

    def caption(self, spread: str = "±") -> str:
        """`spread` is how the standard deviation is shown."""
        said = f"Means over {self.over}" + (f"; {spread} is their standard deviation." if spread else ".")
        return sentences(said if self.over else "", self.warning)


def summarise(selection: Selection, scores: pd.DataFrame, by: Sequence[str]) -> Summary:
    """Repeats are averaged first. A cell with several cases has their spread, and else that of its repeats."""
    by = list(by)
    keys = list(dict.fromkeys([*by, *CASE]))
    scores = scores.assign(reason=_reasons(scores))
    cases = _cells(scores, keys)
    failed = (scores["reason"] == FAILED).groupby([scores[key] for key in keys]).any().to_numpy()
    cases.loc[failed, ["mean", "spread", "low", "high", "reason"]] = [*[math.nan] * 4, FAILED]
    partial = (cases["mean"].notna() & cases["reason"].notna()).any()
    warning = "Repeats in which a score is undefined are left out of its mean." if partial else ""
    if not cases.duplicated(by).any():
        return Summary(cases, scores.assign(run=scores["repeat"]), _over(cases, "repeats"), warning)
    averaged = selection.varying([axis for axis in selection.averaged if axis not in by])
    runs = cases.assign(value=cases["mean"], reason=cases["reason"].where(cases["mean"].isna()))
    cells = _cells(runs, by)
    # A mean over the cases that happen to have a value could not be set beside the others.
    cells.loc[cells["reason"].notna(), ["mean", "spread", "low", "high"]] = math.nan
    noun = "combinations of " * (len(averaged) > 1) + plurals(averaged or [DATA])
    return Summary(cells, runs.assign(run=runs.groupby(by).cumcount()), _over(cells, noun), warning)


def _reasons(scores: pd.DataFrame) -> pd.Series:
    return scores["reason"].astype(object).where(scores["value"].isna())


def _cells(runs: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    groups = runs.groupby(by)
    cells = groups["value"].agg(mean="mean", spread="std", low="min", high="max", count="size")
    return cells.assign(reason=groups["reason"].first().astype(object)).reset_index()


def _over(cells: pd.DataFrame, noun: str) -> str:
    least, most = cells["count"].min(), cells["count"].max()
    return "" if not most > 1 else f"{most:,} {noun}" if least == most else f"{least:,} to {most:,} {noun}"


def score_cell(value: float, spread: float = math.nan, reason: Any = "", mark: Any = None) -> Cell:
    if math.isnan(value):
        return Cell("–", reason=reason if isinstance(reason, str) and reason else "undefined")
    detail = "" if math.isnan(spread) else f"± {number(spread)}"
    return Cell(number(value), float(value), detail, mark if isinstance(mark, str) else None)  # type: ignore[arg-type]


def legend(marks: Iterable[object]) -> str:
    marks = set(marks)
    tie = "; underlined scores could not be told apart from it" * ("tie" in marks)
    return f"The best is in bold{tie}." * ("best" in marks)


def score_cells(cells: pd.DataFrame) -> list[Cell]:
    marks = cells.get("mark", [None] * len(cells))
    return list(map(score_cell, cells["mean"], cells["spread"], cells["reason"], marks))


def signed(value: float) -> str:
    text = number(value)
    return f"+{text}" if value > 0 and text != number(0) else text


def gain_cell(value: float, spread: float = math.nan, reason: Any = "") -> Cell:
    cell = score_cell(value, spread, reason)
    return cell if cell.reason else Cell(signed(value), cell.value, cell.detail)


def count_cell(count: float) -> Cell:
    return Cell(f"{round(count):,}", round(count))


def share_cell(share: float, reason: str = "") -> Cell:
    return Cell("–", reason=reason) if math.isnan(share) else Cell(f"{share:.1%}", float(share))
