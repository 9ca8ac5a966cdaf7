"""Tables in the columns of reportgen's own exports."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from reportgen.data.cells import numbers
from reportgen.data.tables import read_cells
from reportgen.errors import DataError
from reportgen.spec.source import WHOLE, File


def exported_cells(file: File, folder: Path, known: Sequence[str]) -> pd.DataFrame:
    """Exports guard text against spreadsheets with a leading apostrophe, which is taken off again."""
    cells = read_cells(file, folder, known).rename(columns=lambda c: c.lower() if c.lower() in known else c)
    return cells.apply(lambda column: column.str.replace(r"^'(?=[=+\-@])", "", regex=True))


def integers(cells: pd.Series, empty: int | None = None) -> pd.Series:
    values = numbers(cells, None)
    values = values if empty is None else values.fillna(empty)
    if (is_bad := ~((values % 1 == 0) & values.between(0, WHOLE))).any():
        raise DataError(f"`{cells.name}` takes whole numbers, but has {cells[is_bad].iloc[0]!r}.")
    return values.astype(int)
