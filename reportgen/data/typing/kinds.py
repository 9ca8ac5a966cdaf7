"""The one path from the cells of any format to typed columns, and which of them describe no item."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.columns import Column, Kind, LeftOut
from reportgen.data.formats.raw import RawTable, as_text, text_array
from reportgen.data.typing import numbers as numerals
from reportgen.data.typing.dates import is_date, read_dates
from reportgen.errors import DataError
from reportgen.spec.source import File
from reportgen.text import gist, quoted

COUNTED = "sample|case|record|row|line|serial|subject|patient|participant|respondent|customer|item|id"
ID_NAME = re.compile(
    rf"(.* )?(id|uid|uuid|guid|identifier)|id .*|({COUNTED}) (code )?(number|num|no|nr|code|index)"
    r"|(row|index|idx|no|nr|key|rowid|rownames?)|unnamed \d+|index level \d+|"
)
FEW = 6  # rows, below which a pattern may be chance
MOST = 0.8


@dataclass(frozen=True)
class Spelling:
    """How one file writes numbers and dates."""

    marks: numerals.Marks
    dates: str | None

    @classmethod
    def of(cls, table: RawTable, file: File) -> Self:
        if not (file.decimal or table.doubted):
            return cls(numerals.Marks(usual=table.decimal), file.dates)
        rows = table.cells.iloc[:: table.cells.size // numerals.SAMPLE + 1].select_dtypes("str")
        sample = pd.Series(text_array(rows.to_numpy(object).ravel()))
        return cls(numerals.Marks.of(sample, file.decimal, table.doubted), file.dates)


def typed(cells: pd.Series, declared: Kind | None, spelling: Spelling) -> tuple[pd.Series, Column]:
    """A column's values, and how it was understood."""
    try:
        values, kind, note = read_column(cells, declared, spelling)
    except DataError as error:
        raise DataError(f"{error} Or list the column under `categories` or `drop`.") from None
    empty = values.map(len) == 0 if kind == "tags" else values == "" if kind == "text" else values.isna()
    return values, Column(str(cells.name), kind, int(np.count_nonzero(empty)), note)


def read_column(cells: pd.Series, kind: Kind | None, spelling: Spelling) -> tuple[pd.Series, Kind, str]:
    if kind == "category":
        return (text := as_text(cells)).where(text != ""), kind, ""
    if kind in ("text", "tags", "image"):
        return cells, kind, ""
    if cells.dtype.kind == "M":
        return cells, "date", ""
    if cells.dtype.kind == "f":
        if np.isinf(cells.to_numpy()).any():
            numerals.refuse(as_text(cells), np.isinf(cells), "is not a finite number")
        return cells, "number", ""
    if plain := numerals.plain_numbers(cells, spelling.marks):
        return plain[0], "number", plain[1]
    kind, note = (kind, "") if kind else _guess(cells)
    if kind == "number":
        values, note = numerals.read_numbers(cells, spelling.marks)
    elif kind == "date":
        values, note = read_dates(cells, spelling.dates)
    elif kind == "text":
        values = cells.mask(cells.isin(numerals.GAPS), "")
    else:
        values = cells.mask(cells.isin(numerals.GAPS))
        if slips := _slips(values):
            values = values.mask(values.isin(slips), values.map(slips))
            note = ", ".join(filter(None, [note, "rare spellings merged with the usual one"]))
    return values, kind, note


def _slips(values: pd.Series) -> dict[str, str]:
    """Rare spellings of a category, each with the usual one. In short codes, such as Aa, case counts."""
    counts, usual, slips = values.value_counts(), dict[str, str](), {}
    for value, count in counts.items() if len(counts) < len(values) / 2 else ():
        if len(word := gist(value)) > 2 and usual.setdefault(word, value) != value:
            slips[value] = usual[word]
            if count > max(2, counts[usual[word]] / 9):
                problem = f"may or may not mean {quoted(usual[word])}"
                numerals.refuse(values, values == value, problem, "Spell them alike.")
    return slips


def _guess(cells: pd.Series) -> tuple[Kind, str]:
    counts = cells.value_counts(sort=False)
    counts = counts[~numerals.is_gap(pd.Series(counts.index)).to_numpy()]
    if counts.empty:
        return ("number" if cells.isin(numerals.GAPS).all() else "category"), ""
    distinct, weights = pd.Series(counts.index), counts.to_numpy()
    if _prevails(is_date(distinct).to_numpy(), weights):
        return "date", ""
    numeric = numerals.is_number(numerals.bared(distinct)[0]).to_numpy()
    amounts = distinct.str.fullmatch(numerals.AMOUNT).to_numpy()
    if _prevails(numeric, weights) or (amounts.sum() >= 10 and _prevails(amounts, weights)):
        return "number", ""
    wordy = distinct.str.count(" ").mean() >= 2 or distinct.str.len().mean() > 64
    if wordy and (len(distinct) >= weights.sum() / 2 or len(distinct) > 50):
        return "text", ""
    return "category", "mixes numbers and words" if numeric.any() else ""


def _prevails(fits: np.ndarray, weights: np.ndarray) -> bool:
    """Whether the other cells are slips, rather than the column being a set of codes such as 2, 4, more."""
    good, bad = weights[fits].sum(), weights[~fits].sum()
    few = bad <= 2 or bad <= good / 9 or ((~fits).sum() <= 3 and fits.sum() > 10)
    return bool(good > bad and few)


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
    return (
        distinct > filled / 4 and distinct >= min(filled, FEW) and bool(ID_NAME.fullmatch(name_words(name)))
    )


def name_words(name: str) -> str:
    """A column's name in lower case with spaces, however it joins its words."""
    return " ".join(re.findall("[a-z0-9]+|[^\\x00-\\x7f]", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))
