"""Text cells as numbers."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import DataError
from reportgen.text import quoted

GAPS = ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N"]
# Among words, these may well be values.
NUMBER_GAPS = [*map(str.lower, GAPS), "-", "--", "–", "—", ".", "..", "none", "missing", "n.a.", "nat", "#nv"]

PLAIN = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
SPACERS = " '’\xa0\u2009\u202f"
OTHER = {".": ",", ",": "."}
CURRENCY = "[$€£¥₹]"
SPACE = "[ \xa0\u202f]?"


def _pattern(mark: str) -> str:
    sign = f"[{OTHER[mark]}{SPACERS}]"
    indian = rf"[1-9]\d?(?:[{OTHER[mark]}]\d\d)+[{OTHER[mark]}]\d{{3}}"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{sign}\d{{3}})+|{indian})"
    return rf"[-+]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"


PATTERNS = {mark: _pattern(mark) for mark in OTHER}
# A number with a currency or unit, whether or not `bared` would take that off.
DRESSED = rf"[-+]?{CURRENCY}?{SPACE}[-+]?\d[\d.,]*{SPACE}(?:%|{CURRENCY}|°[CF]?|[kmcµ]?[gml])?"


def numbers(cells: pd.Series, decimal: str | None = None) -> pd.Series:
    """Floats, with NaN for gaps. Anything else among the cells is an error."""
    return (plain_numbers(cells, decimal or ".") or read_numbers(cells, decimal, usual_mark(cells) or ""))[0]


def plain_numbers(cells: pd.Series, mark: str | None) -> tuple[pd.Series, str] | None:
    """The quick way to what `read_numbers` gives, if there is nothing but digits, signs and a known mark."""
    typed = array = pa.array(cells.array)
    if mark is None or (mark == "," and pc.any(pc.match_substring(array, ".")).as_py()):
        return None
    if mark == ",":
        array = pc.replace_substring(array, ",", ".")
    try:
        for part in (array[:20], array) if len(array) > 1000 else (array,):  # Words are slow to fail.
            values = (
                pc.if_else(pc.equal(part, ""), None, part).cast(pa.float64()).to_numpy(zero_copy_only=False)
            )
    except pa.ArrowInvalid:
        return None
    note = "" if array.equals(typed) else "decimal comma"
    return None if np.isinf(values).any() else (pd.Series(values, cells.index, name=cells.name), note)


def read_numbers(cells: pd.Series, given: str | None, usual: str | None) -> tuple[pd.Series, str]:
    """The numbers, and a note on their spelling.

    `given` is the only decimal mark allowed. Without it the cells decide, and where they read both ways,
    the file's `usual` mark: "" trusts a point but not a comma, and None neither.
    """
    filled = ~is_gap(cells)
    bare, note = bared(cells[filled])
    fits = {mark: bare.str.fullmatch(PATTERNS[mark]) for mark in given or OTHER}
    mark = max(fits, key=lambda mark: (fits[mark].sum(), mark == (usual or ".")))
    refuse(
        cells[filled],
        ~fits[mark],
        "is not a number" + f' with `decimal: "{mark}"`' * bool(given or mark == ","),
    )
    if not given and not usual and fits[OTHER[mark]].all():
        doubtful = bare.str.contains("," if usual == "" else "[.,]")
        refuse(cells[filled], doubtful, "reads two ways", 'Add `decimal: "."` or `decimal: ","`.')
    plain = bare.str.replace(f"[{OTHER[mark]}{SPACERS}]", "", regex=True).str.replace(mark, ".")
    values = pd.Series(np.nan, cells.index, name=cells.name)
    values[filled.to_numpy()] = pa.array(plain.array).cast(pa.float64()).to_numpy(zero_copy_only=False)
    refuse(cells, np.isinf(values), "is too large a number")
    marks = {"decimal comma": "," * (mark == ","), "grouped digits": OTHER[mark] + SPACERS}
    notes = [words for words, signs in marks.items() if signs and bare.str.contains(f"[{signs}]").any()]
    return values / (100 if note == "per cent" else 1), ", ".join(filter(None, [*notes, note]))


def is_gap(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(NUMBER_GAPS)


def is_number(bare: pd.Series) -> pd.Series:
    return bare.str.fullmatch("|".join(f"(?:{pattern})" for pattern in PATTERNS.values()))


def bared(cells: pd.Series) -> tuple[pd.Series, str]:
    """With plain minus signs, and without a currency or unit that all cells share. Also a note on that."""
    cells = cells.str.replace("^[−–]", "-", regex=True).str.replace(r"^\((.*\d.*)\)$", r"-\1", regex=True)
    cells = cells.str.replace(r"^([\d.,]+)-$", r"-\1", regex=True)
    first = cells.iloc[0] if len(cells) else ""
    if (sign := re.match(f"[-+]?({CURRENCY})", first)) and cells.str.contains(sign[1], regex=False).all():
        return cells.str.replace(f"^([-+]?){re.escape(sign[1])}{SPACE}", r"\1", regex=True), "currency"
    unit = re.search(rf"(?<=\d)(?:\s?(%|{CURRENCY}|°[CF]?|[kmcµ]?[gml])|\s([^\W\d][\w/]{{0,5}}))$", first)
    if unit and cells.str.endswith(suffix := unit[1] or unit[2]).all():
        return cells.str.removesuffix(suffix).str.rstrip(), "per cent" if suffix == "%" else "with a unit"
    return cells, ""


def usual_mark(cells: pd.Series) -> str | None:
    """The decimal mark of most cells that can be read in only one way."""
    cells = cells.str.replace(f"{SPACE}(?:%|{CURRENCY}){SPACE}", "", regex=True)
    point, comma = (cells.str.fullmatch(pattern).sum() for pattern in PATTERNS.values())
    return "." if point > comma else "," if comma > point else None


def refuse(cells: pd.Series, wrong: pd.Series, problem: str, advice: str = "") -> None:
    """Raise an error for the first wrong cell, if there is one."""
    if wrong.any():
        at = int(np.argmax(wrong))
        column = f", column {cells.name!r}," if cells.name else ""
        more = f" (nor are {wrong.sum() - 1:,} more)" if wrong.sum() > 1 and not advice else ""
        advice = advice or "Mend or empty the cell."
        raise DataError(f"{quoted(cells.iloc[at])} in {cells.index[at]}{column} {problem}{more}. {advice}")
