"""The one path from the cells of any format to typed columns."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from reportgen.columns import Column, Kind
from reportgen.data.formats.raw import RawTable, as_text, text_array
from reportgen.data.typing import numbers as numerals
from reportgen.data.typing.dates import is_date, read_dates
from reportgen.errors import DataError
from reportgen.spec.source import File
from reportgen.text import gist, quoted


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
        values, kind, note = _read(cells, declared, spelling)
    except DataError as error:
        raise DataError(f"{error} Or list the column under `categories` or `drop`.") from None
    empty = values.map(len) == 0 if kind == "tags" else values == "" if kind == "text" else values.isna()
    return values, Column(str(cells.name), kind, int(np.count_nonzero(empty)), note)


def _read(cells: pd.Series, kind: Kind | None, spelling: Spelling) -> tuple[pd.Series, Kind, str]:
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
