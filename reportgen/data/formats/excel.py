"""Workbooks: Excel and OpenDocument."""

import fnmatch
import io
import re
from functools import reduce
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum

from reportgen import limits
from reportgen.data.files.storage import DAMAGE, open_zip, read_bytes
from reportgen.data.formats.raw import RawTable, Request, spelled, text_array
from reportgen.data.formats.rows import HEAD, Rows, naming_rows, to_frame
from reportgen.data.typing.numbers import usual_mark
from reportgen.errors import DataError, suggest
from reportgen.text import find

CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')


def read(request: Request) -> RawTable:
    content = read_bytes(request.path)
    try:
        _check_size(content, request.name)
        number, values = _sheet(CalamineWorkbook.from_filelike(io.BytesIO(content)), request)
    except (CalamineError, OSError, *DAMAGE) as error:
        raise DataError(
            f"{request.name} is damaged, locked or not a workbook ({error}). "
            "Save it again without a password, or give its `format`."
        ) from None
    # True numbers take the decimal mark of those that were typed as text, so that both read alike.
    texts = text_array([value for row in values for value in row if value and isinstance(value, str)])
    mark = request.file.decimal or usual_mark(pd.Series(texts))
    cells, skipped = to_frame(_grid(values, mark or "."), request)
    notes = (f"Read from sheet {number} of the workbook.", *skipped)
    return RawTable(cells, decimal=mark or ".", doubted="" if mark else ",", notes=notes)


def _check_size(content: bytes, name: str) -> None:
    """Calamine fills the whole rectangle up to the farthest cell, at 32 bytes a cell."""
    if not content.startswith(b"PK"):
        return
    archive = open_zip(io.BytesIO(content), name)
    for sheet in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
        cells = CELL.findall(archive.read(sheet))
        letters = max({letters for letters, _ in cells}, key=lambda word: (len(word), word), default=b"")
        width = reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0)
        height = max((int(row) for _, row in cells), default=0)
        if 32 * width * height > limits.DENSE_BYTES:
            raise DataError(
                f"A sheet of {name} reaches to {letters.decode()}{height}, which is over the limit of "
                f"{limits.DENSE_BYTES // 32:,} cells. Delete stray cells, or save the sheet as CSV."
            )


def _sheet(book: CalamineWorkbook, request: Request) -> tuple[int, list[list[Any]]]:
    """The sheet that is asked for, else the first with the expected header, else the first with cells."""
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    wanted = request.file.sheet
    if wanted and not find(wanted, names):
        raise DataError(f"{request.name} has no sheet {wanted!r}. {suggest(wanted, names)}", ("sheet",))
    first: tuple[int, list[list[Any]]] = (1, [])
    for number, name in enumerate(names, 1):
        if wanted and name != find(wanted, names):
            continue
        values = _values(book, name)
        if naming_rows(_grid(values[:HEAD], ".").head(), request.expect):
            return number, values
        first = first if first[1] else (number, values)
    return first


def _values(book: CalamineWorkbook, name: str) -> list[list[Any]]:
    """A cell that is merged over several rows holds for each of them."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    values = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        for row in values[top + 1 : bottom + 1] if left == right else ():
            row[left : left + 1] = values[top][left : left + 1]
    return values


def _grid(values: list[list[Any]], mark: str) -> Rows:
    def cell(value: Any) -> str:
        if isinstance(value, bool):  # as the sheet shows it, and saves it in a CSV file
            return str(value).upper()
        return spelled(value).replace(".", mark) if isinstance(value, float) else spelled(value)

    return Rows(list(map(cell, row)) if row.count("") < len(row) else [] for row in values)
