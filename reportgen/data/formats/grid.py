"""Rows of text cells, as delimited files and sheets hold them, to a table with a header."""

import re
import statistics
from collections.abc import Sequence
from itertools import islice

import pandas as pd

from reportgen.data.table import BLANKS, Request, check_names, places, text_array
from reportgen.data.text import fold, quoted
from reportgen.errors import DataError

Rows = dict[int, list[str]]  # by row number

HEAD = 200  # rows among which the header is looked for


def filled_rows(rows: Sequence[list[str]]) -> Rows:
    return {number: row for number, row in enumerate(rows, 1) if any(map(str.strip, row))}


def named_header(rows: Rows, expect: Sequence[str]) -> int | None:
    """The first row that holds an expected name, and too many cells to be a title."""
    wanted, head = set(map(fold, expect)), _head(rows)
    widest = max(map(len, head.values()), default=0)
    naming = [number for number, row in head.items() if wanted & {fold(_name(cell)) for cell in row}]
    return next((number for number in naming if 2 * len(head[number]) > widest), next(iter(naming), None))


def to_frame(rows: Rows, request: Request) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The cells below the header, and a note on the rows that are not data."""
    if not rows:
        raise DataError(f"{request.name} is empty.")
    start = named_header(rows, request.file.columns or request.expect)
    if request.file.columns:
        names = list(request.file.columns)
        is_header = start and sum(fold(cell) in map(fold, names) for cell in rows[start]) > len(names) / 2
        start = start if is_header else 0
    else:
        start = start or _first_full(rows)
        names = [_name(cell) for cell in rows[start]]
        while names and not names[-1]:
            names.pop()
    header = rows.get(start or 0)
    body = {n: row for n, row in rows.items() if n > (start or 0) and row != header and not _is_comment(row)}
    _check_widths(body, len(names), request)
    skipped = len(rows) - len(body) - bool(header)
    note = f"Lines skipped as titles, comments or repeated headers: {skipped:,}."
    return _frame(names, body, request), (note,) * bool(skipped)


def _head(rows: Rows) -> Rows:
    head = islice(rows.items(), HEAD)
    return {number: [cell for cell in row if cell.strip()] for number, row in head if not _is_comment(row)}


def _first_full(rows: Rows) -> int:
    """One cell may be empty, as that above row names is."""
    widths = {number: len(row) for number, row in _head(rows).items()}
    usual = max(statistics.multimode(widths.values()), default=0)
    return next((n for n, width in widths.items() if width >= min(usual, max(usual - 1, 2))), min(rows))


def _name(cell: str) -> str:
    """NumPy puts `# ` before a header."""
    return " ".join(re.sub(r"^# (?=\S)", "", cell.strip(BLANKS)).split())


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith("#") and not any(row[1:])


def _check_widths(body: Rows, width: int, request: Request) -> None:
    for number, row in body.items():
        if len(row) != width and (len(row) < width or any(map(str.strip, row[width:]))):
            raise DataError(
                f"Row {number} of {request.name}, which starts with {quoted(row[0])}, has {len(row)} cells "
                f"for {width} column names. Mend or remove the row, quote cells that hold the separator, "
                "or give the right `separator` or `columns`."
            )


def _frame(names: list[str], body: Rows, request: Request) -> pd.DataFrame:
    cells = zip(*body.values(), strict=False) if body else [()] * len(names)
    columns = [
        (name or f"Unnamed: {position}", text_array(column))
        for position, (name, column) in enumerate(zip(names, cells, strict=False))
        if name or any(map(str.strip, column))
    ]
    check_names([name for name, _ in columns], request.name)
    return pd.DataFrame(dict(columns), places("row", list(body), request.name), copy=False)
