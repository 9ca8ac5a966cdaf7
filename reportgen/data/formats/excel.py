"""Workbooks: Excel and OpenDocument."""

import io
import zipfile
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from reportgen.data.formats.grid import Rows, filled_rows, named_header, to_frame
from reportgen.data.storage import check_unpacked, read_bytes
from reportgen.data.table import Request, Table, spelled
from reportgen.data.text import find
from reportgen.errors import DataError, suggest


def read(request: Request) -> Table:
    content = io.BytesIO(read_bytes(request.path))
    try:
        if zipfile.is_zipfile(content):
            check_unpacked(zipfile.ZipFile(content), request.name)
        content.seek(0)
        number, rows = _sheet(CalamineWorkbook.from_filelike(content), request)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DataError(
            f"{request.name} is damaged, locked or not a workbook ({error}). "
            "Save it again without a password, or give its `format`."
        ) from None
    cells, skipped = to_frame(rows, request)
    return Table(cells, notes=(f"Read from sheet {number} of the workbook.", *skipped))


def _sheet(book: CalamineWorkbook, request: Request) -> tuple[int, Rows]:
    """The sheet that is asked for, else the first with the expected header, else the first with cells."""
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    wanted = request.file.sheet
    if wanted and not find(wanted, names):
        raise DataError(f"{request.name} has no sheet {wanted!r}. {suggest(wanted, names)}", ("sheet",))
    first: tuple[int, Rows] = (1, {})
    for number, name in enumerate(names, 1):
        if wanted and name != find(wanted, names):
            continue
        values = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        rows = filled_rows([[_cell(value, request.file.decimal) for value in row] for row in values])
        if named_header(rows, request.expect):
            return number, rows
        first = first if first[1] else (number, rows)
    return first


def _cell(value: Any, decimal: str | None) -> str:
    """True numbers take the mark that is given for those typed as text."""
    return spelled(value).replace(".", decimal) if decimal and isinstance(value, float) else spelled(value)
