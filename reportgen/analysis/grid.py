"""Scores as a grid of units by settings, with its gaps dealt with."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import isnan, nan
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.analysis.metrics import FAILED
from reportgen.results.records import Floats

NO_FIGURE = "no figure"
GAPS = "no score on some of the data"

Unit = tuple[str, str, int]  # data set, task and size
Entrant = tuple[str, str, str]  # features, model and params


class Figure(NamedTuple):
    """One repeat's score."""

    unit: Unit
    entrant: Entrant
    value: float
    reason: str


@dataclass(frozen=True, eq=False)
class Grid:
    units: list[Unit]  # those on which every ranked entrant has a score
    left_out: int  # how many other units there are
    means: dict[Entrant, Floats]  # of each ranked entrant, by unit
    spreads: dict[Entrant, float]  # over the units, or with one unit over its repeats
    reasons: dict[Entrant, str]  # of the entrants that are not ranked


def grid(figures: Iterable[Figure]) -> Grid:
    cells: dict[Entrant, dict[Unit, list[float]]] = {}
    reasons: dict[Entrant, str] = {}
    for unit, entrant, value, reason in figures:
        repeats = cells.setdefault(entrant, {}).setdefault(unit, [])
        if not isnan(value):
            repeats.append(value)
        elif reasons.get(entrant) != FAILED:
            reasons[entrant] = reason
    units = list(dict.fromkeys(unit for row in cells.values() for unit in row))
    present = np.array(
        [
            [bool(row.get(unit)) and reasons.get(entrant) != FAILED for unit in units]
            for entrant, row in cells.items()
        ]
    )
    kept = _fullest(present)
    ranked = [entrant for entrant, is_kept in zip(cells, kept, strict=True) if is_kept]
    complete = [units[i] for i in np.flatnonzero(present[kept].all(axis=0))]
    means = {entrant: np.array([fmean(cells[entrant][unit]) for unit in complete]) for entrant in ranked}
    samples = means if len(complete) > 1 else {key: np.array(cells[key][complete[0]]) for key in ranked}
    unranked = zip(cells, present.sum(axis=1), kept, strict=True)
    return Grid(
        units=complete,
        left_out=len(units) - len(complete),
        means=means,
        spreads={key: float(row.std(ddof=1)) if len(row) > 1 else nan for key, row in samples.items()},
        reasons={
            key: GAPS if has_some else reasons[key] for key, has_some, is_kept in unranked if not is_kept
        },
    )


def _fullest(present: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which entrants to rank, from entrants x units. They compare only on units that all of them have.

    Those with most gaps go, as far as that keeps most units, and then the most scores.
    """

    def merit(kept: NDArray[np.bool_]) -> tuple[bool, int]:
        complete = int(present[kept].all(axis=0).sum())
        return complete > present.any(axis=0).sum() / 2, complete * int(kept.sum())

    counts = present.sum(axis=1)
    choices = (counts >= least for least in np.unique(counts[counts > 0]))
    return max((kept for kept in choices if merit(kept)[1]), key=merit, default=np.zeros(len(counts), bool))


def summarised(scores: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Mean, spread and reason. Undefined values are skipped, but one failure spoils the mean."""
    reason = scores.reason.astype(object)
    scores = scores.assign(failed=reason == FAILED, reason=reason.where(reason != ""))
    groups = scores.groupby(by, observed=True, sort=False)
    failed = groups.failed.any()
    mean = groups.value.mean().mask(failed)
    reason = groups.reason.first().fillna(NO_FIGURE).mask(failed, FAILED).where(mean.isna(), "")
    return pd.DataFrame({"mean": mean, "spread": groups.value.std().mask(failed), "reason": reason})
