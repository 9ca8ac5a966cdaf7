"""Text cells as numbers."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.errors import DataError
from reportgen.text import quoted

GAPS = ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N"]
# Among words, these may well be values.
NUMBER_GAPS = [*map(str.lower, GAPS), "-", "--", "–", "—", ".", "..", "none", "missing", "n.a.", "nat", "#nv"]

SAMPLE = 50_000  # cells that tell a file's decimal mark

PLAIN = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
SPACERS = " '’\xa0\u2009\u202f"
GROUPING = {".": f"[,{SPACERS}]", ",": f"[.{SPACERS}]"}  # by decimal mark
CURRENCY = "[$€£¥₹]"
UNIT = f"%|{CURRENCY}|°[CF]?|[kmcµ]?[gml]"
SPACE = "[ \xa0\u202f]?"


def _pattern(mark: str) -> str:
    """Digits are grouped in threes, or as in India."""
    sign = GROUPING[mark]
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{sign}\d{{3}})+|[1-9]\d?(?:{sign}\d\d)+{sign}\d{{3}})"
    return rf"[-+]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"


PATTERNS = {mark: _pattern(mark) for mark in GROUPING}
NUMBER = f"(?:{'|'.join(PATTERNS.values())})"
AMOUNT = f"[-+]?{CURRENCY}?{SPACE}{NUMBER}{SPACE}(?:{UNIT})?"


@dataclass(frozen=True)
class Marks:
    """What is known of a file's decimal mark."""

    allowed: str = ".,"
    usual: str = "."  # for a column that reads both ways
    doubted: str = ""  # In such a column, these marks are an error instead.

    @classmethod
    def of(cls, cells: pd.Series, given: str | None, doubted: str) -> Self:
        if given:
            return cls(given, given)
        usual = usual_mark(cells)
        return cls(usual=usual) if usual else cls(doubted=doubted)


def numbers(cells: pd.Series, decimal: str | None = None) -> pd.Series:
    """Floats, with NaN for gaps. Anything else among the cells is an error."""
    marks = Marks.of(cells[:SAMPLE], decimal, ",")
    return (plain_numbers(cells, marks) or read_numbers(cells, marks))[0]


def plain_numbers(cells: pd.Series, marks: Marks) -> tuple[pd.Series, str] | None:
    """The quick way to what `read_numbers` gives, if there is nothing but digits, signs and a known mark."""
    typed = pa.array(cells.array)
    if (marks.usual == "," or "." in marks.doubted) and pc.any(pc.match_substring(typed, ".")).as_py():
        return None
    plain = pc.replace_substring(typed, ",", ".") if marks.usual == "," else typed
    try:
        _floats(plain[:20])  # A long column of words is slow to fail.
        values = _floats(plain)
    except pa.ArrowInvalid:
        return None
    note = "" if plain.equals(typed) else "decimal comma"
    return None if np.isinf(values).any() else (pd.Series(values, cells.index, name=cells.name), note)


def read_numbers(cells: pd.Series, marks: Marks) -> tuple[pd.Series, str]:
    """The numbers, and a note on their spelling."""
    filled = ~is_gap(cells).to_numpy()
    bare, unit = bared(cells[filled])
    mark = _mark(cells[filled], bare, marks)
    ungrouped = bare.str.replace(GROUPING[mark], "", regex=True)
    values = pd.Series(np.nan, cells.index, name=cells.name)
    values[filled] = _floats(pa.array(ungrouped.str.replace(mark, ".").array))
    refuse(cells, np.isinf(values), "is too large a number")
    notes = [
        "decimal comma" if ungrouped.str.contains(",").any() else "",
        "grouped digits" if not ungrouped.equals(bare) else "",
        unit,
    ]
    return values / (100 if unit == "per cent" else 1), ", ".join(filter(None, notes))


def _mark(cells: pd.Series, bare: pd.Series, marks: Marks) -> str:
    """The decimal mark with which every cell is a number."""
    fits = {mark: bare.str.fullmatch(PATTERNS[mark]) for mark in marks.allowed}
    best = max(fits, key=lambda mark: (fits[mark].sum(), mark == marks.usual))
    refuse(cells, ~fits[best], "is not a number" + (" with a decimal comma" if best == "," else ""))
    if marks.doubted and all(fit.all() for fit in fits.values()):
        advice = 'Add `decimal: "."` or `decimal: ","`.'
        refuse(cells, bare.str.contains(f"[{marks.doubted}]"), "reads two ways", advice)
    return best


def _floats(texts: pa.Array) -> NDArray[np.float64]:
    """Arrow rounds exactly as Python's `float` does."""
    return np.asarray(pc.if_else(pc.equal(texts, ""), None, texts).cast(pa.float64()))


def is_gap(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(NUMBER_GAPS)


def is_total(name: str) -> bool:
    """Whether this is what people call the row that sums up a sheet."""
    return bool(re.fullmatch(r"(?i)((grand |sub)?totals?|sum|mean|average|avg\.?|median)( ranks?)?:?", name))


def is_number(bare: pd.Series) -> pd.Series:
    return bare.str.fullmatch(NUMBER)


def bared(cells: pd.Series) -> tuple[pd.Series, str]:
    """With plain minus signs, and without the currency or unit that most cells have. Also a note on that.

    A cell that lacks it is spoilt, since it may be on another scale.
    """
    # The accounting format has a dash for zero, and brackets for a minus.
    cells = cells.str.replace(f"^({CURRENCY}) *-$", r"\1 0", regex=True).str.replace("^[−–]", "-", regex=True)
    cells = cells.str.replace(rf"^({CURRENCY}?) *\((.*\d.*)\)$", r"-\1\2", regex=True)
    cells = cells.str.replace(f"({CURRENCY}) +", r"\1", regex=True)
    cells = cells.str.replace(r"^([\d.,]+)-$", r"-\1", regex=True)
    first = cells.iloc[0] if len(cells) else ""
    if sign := re.match(f"[-+]?({CURRENCY})", first):
        bare, note = cells.str.replace(f"^([-+]?)[{sign[1]}]{SPACE}", r"\1", regex=True), "currency"
    elif unit := re.search(rf"(?<=\d)(?:\s?({UNIT})|\s([^\W\d][\w/]{{0,5}}))$", first):
        bare = cells.str.removesuffix(unit[1] or unit[2]).str.rstrip()
        note = "per cent" if unit[1] == "%" else "with a unit"
    else:
        return cells, ""
    return (bare.where(bare != cells, "?"), note) if (bare != cells).mean() > 0.5 else (cells, "")


def usual_mark(cells: pd.Series) -> str | None:
    """The decimal mark of most cells that can be read in only one way."""
    cells = cells.str.replace(f"{SPACE}(?:%|{CURRENCY}){SPACE}", "", regex=True)
    point, comma = (cells.str.fullmatch(pattern).sum() for pattern in PATTERNS.values())
    return "." if point > comma else "," if comma > point else None


def refuse(cells: pd.Series, wrong: pd.Series, problem: str, advice: str = "Mend or empty the cell.") -> None:
    """Raise an error for the first wrong cell, if there is one."""
    if wrong.any():
        at = int(np.argmax(wrong))
        column = f", column {cells.name!r}," if cells.name else ""
        more = f" (one of {wrong.sum():,} such cells)" if wrong.sum() > 1 else ""
        raise DataError(f"{quoted(cells.iloc[at])} in {cells.index[at]}{column} {problem}{more}. {advice}")
