"""Rows of text cells, as delimited files and sheets hold them, and which of them is the header."""

import re
import statistics
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.data.formats.raw import Request, check_names, places, text_array
from reportgen.data.typing.numbers import PLAIN
from reportgen.errors import DataError
from reportgen.text import fold, quoted

BATCH = 500  # rows that exist as Python strings at one time

Head = dict[int, list[str]]  # the first rows that are not empty, by index
HEAD = 50  # rows among which the header is looked for


class Rows:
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


def to_frame(lines: Rows, request: Request) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The cells below the header, and a note on the rows that are not data."""
    if not (head := lines.head()):
        raise DataError(f"{request.name} is empty.")
    header, names = find_header(head, request.expect, request.file.columns)
    filled = np.flatnonzero(lines.filled())
    body = _data_rows(lines, filled[filled > header], head.get(header, [""]), len(names))
    ragged = (lines.ends - lines.starts < len(names)) | lines.filled(len(names))
    if ragged[body].any():
        at = body[ragged[body].argmax()]
        raise DataError(
            f"Row {at + 1} of {request.name}, which starts with {quoted(lines.row(at)[0])}, does not fit the "
            f"{len(names)} column names: it has {len(lines.row(at))}. Mend or remove the row, "
            "quote cells that hold the separator, or give the right `separator` or `columns`."
        )
    columns = [(name, at, lines.column(at, body)) for at, name in enumerate(names)]
    named = [(name or f"Unnamed: {at}", cells) for name, at, cells in columns if name or (cells != "").any()]
    check_names([name for name, _ in named], request.name)
    skipped = len(filled) - len(body) - (header in head)
    notes = (f"Lines skipped as titles, comments or repeated headers: {skipped:,}.",) * bool(skipped)
    return pd.DataFrame(dict(named), places("row", body + 1, request.name), copy=False), notes


def _data_rows(lines: Rows, rows: NDArray[np.intp], header: list[str], width: int) -> NDArray[np.intp]:
    """Without comments, and the headers of files that were joined end to end."""
    first = pd.Series(lines.column(0, rows))
    suspects = rows[(first.str.startswith("#") | (first == header[0])).to_numpy()]
    other = [index for index in suspects if (row := lines.row(index)) == header or is_comment(row, width)]
    return rows[~np.isin(rows, other)]


def find_header(head: Head, expect: Sequence[str], given: list[str]) -> tuple[int, list[str]]:
    """The index of the header's row, or -1 if there is none, and the names."""
    if given:
        index, folded = _first_full(head), set(map(fold, given))
        return index if sum(fold(cell) in folded for cell in head[index]) > len(given) / 2 else -1, given
    index = next(iter(naming_rows(head, expect)), _first_full(head))
    names = list(map(_name, head[index]))
    while names and not names[-1]:
        names.pop()
    return index, names


def naming_rows(head: Head, expect: Sequence[str]) -> list[int]:
    """The rows that hold an expected name and may be the header. Titles come last."""
    wanted, full = set(map(fold, expect)), _full(head)
    naming = [index for index, row in head.items() if any(fold(_name(cell)) in wanted for cell in row)]
    if not naming:
        return []
    naming.sort(key=lambda index: index not in full)
    # A class may be named like its column, as with spam and ham, but not in a row that looks like data.
    first = head[naming[0]]
    recurs = any(head[index] != first for index in naming if index in full)
    numeric = sum(bool(re.fullmatch(PLAIN, cell)) for cell in first) > len(first) / 2
    return [] if recurs and (numeric or naming[0] > _first_full(head)) else naming


def is_comment(row: list[str], width: int) -> bool:
    return row[0].startswith("#") and (len(row) != width or (width > 1 and not any(row[1:])))


def _full(head: Head) -> list[int]:
    """The rows with about as many cells as most. One may be empty, as that above row names is."""
    counts = {index: sum(map(bool, row)) for index, row in head.items()}
    usual = max(statistics.multimode(counts.values()), default=0)
    width = max(statistics.multimode(map(len, head.values())), default=0)
    least = min(usual, max(usual - 1, 2))
    return [index for index, count in counts.items() if count >= least and not is_comment(head[index], width)]


def _first_full(head: Head) -> int:
    return min(_full(head) or head)


def _name(cell: str) -> str:
    """NumPy puts `# ` before a header."""
    return " ".join(cell.removeprefix("# ").split())
