"""What a reader is given, and what it makes of it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike
from scipy import sparse

from reportgen import limits
from reportgen.columns import Kind
from reportgen.data.files.storage import read_bytes
from reportgen.errors import DataError
from reportgen.spec.source import File
from reportgen.text import decode

BLANKS = " \0\t\n\r\f\v\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"


@dataclass(frozen=True)
class Request:
    file: File
    folder: Path
    path: Path
    expect: Sequence[str] = ()  # The header is the first row that holds one of these.
    cache: Path | None = None

    @property
    def name(self) -> str:
        return self.path.name

    def text(self) -> tuple[str, str]:
        """The file's text, and a note on its encoding."""
        text, encoding = decode(read_bytes(self.path), self.name, self.file.encoding)
        return text, f"Read as {'ASCII' if text.isascii() else encoding} text."


@dataclass(frozen=True)
class RawTable:
    cells: pd.DataFrame
    """Trimmed text with "" for an empty cell, or values where the format has types. The index says where
    each row stands, as in "row 7 of train.csv"."""
    kinds: dict[str, Kind] = field(default_factory=dict)  # those that the format declares
    target: str = "label"  # the default
    only: str | None = None  # the one column that automatic features use
    decimal: str = "."
    doubted: str = ""  # the marks that count as decimal only where the cells prove it
    matrix: sparse.csr_matrix | None = None
    attributes: tuple[str, ...] = ()  # the names of the matrix's columns, if it has any
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [*self.attributes, *self.cells.columns]

    def unpacked(self, to_move: Iterable[str], to_copy: Iterable[str]) -> Self:
        """With these columns of the matrix among the cells."""
        moved = np.isin(self.attributes, list(to_move))
        taken = moved | np.isin(self.attributes, list(to_copy))
        if self.matrix is None or not taken.any():
            return self
        check_dense(len(self.cells), int(taken.sum()))
        attributes = np.array(self.attributes, dtype=object)
        dense = pd.DataFrame(self.matrix[:, taken].toarray(), self.cells.index, attributes[taken])
        return replace(
            self,
            cells=pd.concat([dense, self.cells], axis=1),
            matrix=self.matrix[:, ~moved],
            attributes=tuple(attributes[~moved]),
        )


def places(unit: str, numbers: ArrayLike, name: str) -> pd.Index:
    return f"{unit} " + pd.Index(text_array(pa.array(numbers, pa.int64()))) + f" of {name}"


def text_array(values: Any) -> Any:
    """Strings, or an Arrow array of any plain type, as trimmed text cells."""
    array = values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values, pa.large_string())
    array = pc.utf8_trim(array.cast(pa.large_string()).fill_null(""), BLANKS)
    cells = pd.Series(pd.array(array, dtype="str"))
    accented = ~cells.str.isascii()
    return (cells.mask(accented, cells[accented].str.normalize("NFC")) if accented.any() else cells).array


def as_text(cells: pd.Series) -> pd.Series:
    """Any column as a person would type it."""
    if cells.dtype == "str":
        return cells
    texts = text_array([spelled(value) for value in cells.astype(object).where(cells.notna(), None)])
    return pd.Series(texts, cells.index, name=cells.name)


def spelled(value: object) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, tuple):
        return "; ".join(value)
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def check_names(names: Sequence[str], file: str) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise DataError(f"{file} has more than one column named {twice[0]!r}. Rename or remove one.")


def check_dense(rows: int, columns: int) -> None:
    if 8 * rows * columns > limits.DENSE_BYTES:
        raise DataError(
            f"{rows:,} rows by {columns:,} columns is over the limit of "
            f"{limits.DENSE_BYTES / limits.GIB:g} GiB for a dense table. Use fewer of either."
        )
