"""Columns that name or count rows instead of describing them. On a sorted file they give the class away."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.columns import Column, LeftOut

COUNTED = "sample|case|record|row|line|serial|subject|patient|participant|respondent|customer|item|id"
ID_NAME = re.compile(
    rf"(.* )?(id|uid|uuid|guid|identifier)|id .*|({COUNTED}) (code )?(number|num|no|nr|code|index)"
    r"|(row|index|idx|no|nr|key|rowid|rownames?)|unnamed \d+|index level \d+|"
)
FEW = 6  # rows, below which a pattern may be chance
MOST = 0.8


def reason_to_skip(values: pd.Series, column: Column, groups: NDArray[np.intp]) -> LeftOut:
    """Why automatic features should leave the column out. `values` is indexed by item.

    `groups` numbers the stretches in which a counter may start again: the classes, in each file.
    """
    if column.kind in ("image", "tags"):
        return LeftOut.NEEDS_STEPS
    if column.gaps == len(values):
        return LeftOut.EMPTY
    if column.kind == "number":
        # A constant number stays, so that a numeric table gives exactly what scikit-learn gives.
        return _numeric_reason(values, column.name, groups)
    distinct, filled = values.nunique(), len(values) - column.gaps
    if distinct == 1 and not column.gaps:
        return LeftOut.CONSTANT
    is_code = distinct >= 0.9 * filled and filled >= 2 * FEW
    if column.kind == "category" and (is_code or _named_id(column.name, distinct, filled)):
        return LeftOut.ID
    return LeftOut.NO


def _numeric_reason(values: pd.Series, name: str, groups: NDArray[np.intp]) -> LeftOut:
    present = ~np.isnan(values.to_numpy())
    numbers, items = values.to_numpy()[present], values.index.to_numpy()[present]
    if (numbers != np.floor(numbers)).any():
        return LeftOut.NO
    distinct = np.unique(numbers)
    if len(numbers) >= FEW and _counts_rows(numbers, items, groups[present]):
        return LeftOut.ROW_NUMBER
    if len(distinct) == len(numbers) >= 4 * FEW and np.mean(np.diff(distinct) == 1) >= 0.95:
        return LeftOut.ROW_NUMBER  # of a file that was shuffled or sorted since
    return LeftOut.ID if _named_id(name, len(distinct), len(numbers)) else LeftOut.NO


def _counts_rows(numbers: NDArray[np.float64], items: NDArray[np.intp], groups: NDArray[np.intp]) -> bool:
    """It goes up or down by one a row. Months and doses do too, but come round again within a class."""
    steps, by_group = np.diff(numbers), np.argsort(groups, kind="stable")
    in_file = np.mean((np.abs(steps) == np.diff(items)) | (steps == 1))
    in_group = np.mean(np.diff(numbers[by_group]) == 1)
    return bool(
        max(in_file, in_group) >= MOST and len(set(zip(groups, numbers, strict=True))) >= 0.95 * len(numbers)
    )


def _named_id(name: str, distinct: int, filled: int) -> bool:
    """An id with few values, such as that of a shop, is a category like any other."""
    words = re.findall("[a-z0-9]+|[^\\x00-\\x7f]", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return distinct > filled / 4 and distinct >= min(filled, FEW) and bool(ID_NAME.fullmatch(" ".join(words)))
