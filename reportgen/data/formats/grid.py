"""Rows of text cells, as delimited files and sheets hold them, to a table with a header."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.data.formats.header import HEAD, Head, find_header, is_comment
from reportgen.data.table import Request, check_names, places, text_array
from reportgen.errors import DataError
from reportgen.text import quoted

BATCH = 500  # rows that exist as Python strings at one time


class Grid:
    """Rows of any length, with all their trimmed cells end to end in one array."""

    def __init__(self, rows: Iterable[list[str]]) -> None:
        remaining, kind = iter(rows), pa.large_list(pa.large_string())
        batches = iter(lambda: list(islice(remaining, BATCH)), [])
        lists = pa.chunked_array([pa.array(batch, kind) for batch in batches], kind).combine_chunks()
        self.cells = text_array(lists.flatten())
        self.starts, self.ends = lists.offsets.to_numpy()[:-1], lists.offsets.to_numpy()[1:]
        self._filled_before = np.concatenate([[0], np.cumsum(self.cells != "")])

    def row(self, index: int) -> list[str]:
        return list(self.cells[self.starts[index] : self.ends[index]].to_numpy())

    def column(self, position: int, rows: NDArray[np.intp]) -> Any:
        return self.cells.take(self.starts[rows] + position)

    def filled(self, first: int = 0) -> NDArray[np.bool_]:
        """Which rows have anything in this column or a later one."""
        before = self._filled_before
        return np.asarray(before[self.ends] > before[np.minimum(self.starts + first, self.ends)])

    def head(self) -> Head:
        return {int(index): self.row(index) for index in np.flatnonzero(self.filled())[:HEAD]}


def to_frame(grid: Grid, request: Request) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The cells below the header, and a note on the rows that are not data."""
    if not (head := grid.head()):
        raise DataError(f"{request.name} is empty.")
    header, names = find_header(head, request.expect, request.file.columns)
    filled = np.flatnonzero(grid.filled())
    body = _data_rows(grid, filled[filled > header], head.get(header, [""]), len(names))
    ragged = (grid.ends - grid.starts < len(names)) | grid.filled(len(names))
    if ragged[body].any():
        at = body[ragged[body].argmax()]
        raise DataError(
            f"Row {at + 1} of {request.name}, which starts with {quoted(grid.row(at)[0])}, does not fit the "
            f"{len(names)} column names: it has {len(grid.row(at))}. Mend or remove the row, "
            "quote cells that hold the separator, or give the right `separator` or `columns`."
        )
    columns = [(name, at, grid.column(at, body)) for at, name in enumerate(names)]
    named = [(name or f"Unnamed: {at}", cells) for name, at, cells in columns if name or (cells != "").any()]
    check_names([name for name, _ in named], request.name)
    skipped = len(filled) - len(body) - (header in head)
    notes = (f"Lines skipped as titles, comments or repeated headers: {skipped:,}.",) * bool(skipped)
    return pd.DataFrame(dict(named), places("row", body + 1, request.name), copy=False), notes


def _data_rows(grid: Grid, rows: NDArray[np.intp], header: list[str], width: int) -> NDArray[np.intp]:
    """Without comments, and the headers of files that were joined end to end."""
    first = pd.Series(grid.column(0, rows))
    suspects = rows[(first.str.startswith("#") | (first == header[0])).to_numpy()]
    other = [index for index in suspects if (row := grid.row(index)) == header or is_comment(row, width)]
    return rows[~np.isin(rows, other)]
