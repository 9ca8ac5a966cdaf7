"""Scores as a grid of units (data set, task and size) by settings, with its gaps dealt with."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.analysis.metrics import FAILED

UNIT = ["data", "task", "size"]
SETTING = ["features", "model", "params"]
NO_FIGURE = "no figure"
GAPS = "no score on some of the data"


@dataclass(frozen=True, eq=False)
class Grid:
    units: list[tuple[str, str, int]]  # those on which every ranked setting has a score
    left_out: int  # how many other units there are
    means: dict[tuple[str, str, str], NDArray[np.float64]]  # of each ranked setting, by unit
    spreads: dict[tuple[str, str, str], float]  # over the units, or with one unit over its repeats
    reasons: dict[tuple[str, str, str], str]  # of the settings that are not ranked


def summarised(scores: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Mean, spread and reason. Undefined values are skipped, but one failure spoils the mean."""
    reason = scores.reason.astype(object)
    scores = scores.assign(failed=reason == FAILED, reason=reason.where(reason != ""))
    groups = scores.groupby(by, observed=True, sort=False)
    failed = groups.failed.any()
    mean = groups.value.mean().mask(failed)
    reason = groups.reason.first().fillna(NO_FIGURE).mask(failed, FAILED).where(mean.isna(), "")
    return pd.DataFrame({"mean": mean, "spread": groups.value.std().mask(failed), "reason": reason})


def grid(cells: pd.DataFrame) -> Grid:
    """`cells` has a row for each unit and setting, summarised over the repeats."""
    rows, units = pd.factorize(pd.Series(list(zip(*(cells[axis] for axis in UNIT), strict=True))))
    columns, settings = pd.factorize(pd.Series(list(zip(*(cells[axis] for axis in SETTING), strict=True))))
    means = np.full((len(units), len(settings)), np.nan)
    means[rows, columns] = cells["mean"]
    reasons: dict[Any, str] = {}
    for setting, reason in zip(settings[columns], cells.reason, strict=True):
        if reason and reasons.get(setting) != FAILED:
            reasons[setting] = reason
    present = ~np.isnan(means) & [reasons.get(setting) != FAILED for setting in settings]
    ranked = _fullest(present)
    complete = present[:, ranked].all(axis=1)
    spreads = np.full(len(settings), np.nan)
    if complete.sum() > 1:
        spreads = means[complete].std(axis=0, ddof=1)
    else:
        spreads[columns[complete[rows]]] = cells.spread[complete[rows]]
    return Grid(
        units=list(units[complete]),
        left_out=int((~complete).sum()),
        means={settings[j]: means[complete, j] for j in ranked},
        spreads={settings[j]: float(spreads[j]) for j in ranked},
        reasons={
            setting: GAPS if present[:, j].any() else reasons[setting]
            for j, setting in enumerate(settings)
            if j not in ranked
        },
    )


def _fullest(present: NDArray[np.bool_]) -> list[int]:
    """Settings compare only on the same units. Those with most gaps go, if that keeps more scores in all."""
    counts = present.sum(axis=0)
    choices = [np.flatnonzero(counts >= least) for least in np.unique(counts[counts > 0])]
    best = max(choices, key=lambda kept: len(kept) * present[:, kept].all(axis=1).sum(), default=np.arange(0))
    return list(best) if present[:, best].all(axis=1).any() else []
