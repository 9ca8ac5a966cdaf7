"""Text cells as dates."""

import pandas as pd

from reportgen.data.typing.numbers import is_gap, refuse

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? )?"
DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
TIME = r"(?:(?:t|,? +)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?))?)?"
YEAR = r"(?:\d{4}|\d\d)"
YEAR_FIRST = r"\d{4}[-/.](?:0?[1-9]|1[0-2])[-/.]\d\d?"
YEAR_LAST = rf"(\d\d?)([-/]|\. ?)(\d\d?)(?:[-/]|\. ?)({YEAR})"
PERIOD = r"[12]\d{3}(?:[-/](?:0[1-9]|1[0-2])|-?Q[1-4])"  # a month or a quarter
IN_WORDS = rf"{WEEKDAY}(?:{DAY}[- /]?{MONTH},?[- /]?{YEAR}|{MONTH}[- ]{DAY},?[- ]{YEAR}|{MONTH} \d{{4}})"


def is_date(cells: pd.Series) -> pd.Series:
    return cells.str.lower().str.fullmatch(f"(?:{YEAR_FIRST}|{YEAR_LAST}|{IN_WORDS}){TIME}")


def read_dates(cells: pd.Series, order: str | None) -> tuple[pd.Series, str]:
    """The dates, in UTC where they name a zone, and a note on the order of day and month."""
    codes, _ = cells.factorize()
    dates, note = _read_distinct(cells.drop_duplicates(), order)
    return dates.take(codes).set_axis(cells.index), note


def _read_distinct(cells: pd.Series, order: str | None) -> tuple[pd.Series, str]:
    filled = ~is_gap(cells)
    refuse(cells, filled & ~is_date(cells), "is not a date")
    texts = cells.where(filled).str.replace(r"^(\d\d?[- /]?[A-Za-z]+[- /]?)(\d\d)$", r"\1'\2", regex=True)
    note = ""
    if (unordered := cells.str.match(rf"{YEAR_LAST}(?:\D|$)")).any():
        order = order or _order(cells[unordered])
        ordered = r"'\4-\3-\1" if order == "day_first" else r"'\4-\1-\3"
        texts = texts.where(~unordered, texts.str.replace(f"^{YEAR_LAST}", ordered, regex=True))
        note = order.replace("_", " ")
    # Two-digit years turn at 1969, as in POSIX. The parser's own rule would change with today's date.
    for short, full in ((r"'(\d{4})", r"\1"), (r"'(69|[7-9]\d)", r"19\1"), (r"'(\d\d)", r"20\1")):
        texts = texts.str.replace(short, full, regex=True)
    refuse(cells, unordered & ~texts.str.match(YEAR_FIRST), f"is not a date with the {note}")
    dates = pd.to_datetime(texts, format="mixed", errors="coerce", utc=True).dt.tz_localize(None)
    refuse(cells, filled & dates.isna(), "is not a date")
    return dates, note


def _order(cells: pd.Series) -> str:
    parts = cells.str.extract(f"^{YEAR_LAST}")
    first, second = parts[0].astype(int), parts[2].astype(int)
    if (second > 12).sum() > (first > 12).sum():
        return "month_first"
    if (
        not (first > 12).any() and not parts[1].str.startswith(".").all()
    ):  # Only day-first writers use points.
        advice = "Add `dates: day_first` or `dates: month_first`."
        refuse(cells, first != second, "could have the day or the month first", advice)
    return "day_first"


def as_times(values: pd.Series) -> pd.Series | None:
    """A typed column as dates or numbers, if it can order rows."""
    if values.dtype == "str" and values.dropna().str.fullmatch(PERIOD).all():
        return pd.to_datetime(values, format="mixed")
    return values if values.dtype.kind in "fM" else None
