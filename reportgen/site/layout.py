"""A table laid out for its page, its CSV file and its LaTeX file."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import pandas as pd

from reportgen.analysis.export import csv_text
from reportgen.views.kit.parts import Cell, Table

LONGEST_LINE = 36  # characters in a cell


@dataclass(frozen=True)
class Layout:
    table: Table

    @cached_property
    def columns(self) -> list[list[Cell]]:
        return [[row[index] for row in self.table.rows] for index in range(len(self.table.header))]

    @cached_property
    def numeric(self) -> list[bool]:
        """Which columns are set flush right, so that their digits line up."""
        return [
            index >= self.table.row_headers and any(cell.value is not None or cell.reason for cell in column)
            for index, column in enumerate(self.columns)
        ]

    @cached_property
    def lengths(self) -> list[int]:
        return [max((len(cell.text) for cell in column), default=0) for column in self.columns]

    @cached_property
    def long(self) -> list[bool]:
        """Which columns wrap."""
        return [length > LONGEST_LINE for length in self.lengths]

    @cached_property
    def least_widths(self) -> list[int]:
        """In characters: enough that short headings and names keep to one line, and others to about two."""
        columns = zip(self.table.header, self.lengths, strict=True)
        return [min(max(len(name) - 1, length - 1), 11) for name, length in columns]

    @property
    def width(self) -> int:
        """Roughly, in characters, which tells print how far to shrink the table."""
        words = [max(map(len, name.split()), default=0) for name in self.table.header]
        columns = zip(words, self.lengths, self.detail_widths, strict=True)
        return sum(max(word, min(length, LONGEST_LINE) + detail) + 2 for word, length, detail in columns)

    @cached_property
    def detail_widths(self) -> list[int]:
        return [max((len(cell.detail) for cell in column), default=0) for column in self.columns]

    @cached_property
    def spans(self) -> list[tuple[str, int, int]]:
        """Each group's heading, with its first and last column, counted from 1."""
        runs = groupby(enumerate(self.table.groups or (), start=1), key=lambda pair: pair[1])
        numbers = [(heading, [number for number, _ in run]) for heading, run in runs]
        return [(heading, run[0], run[-1]) for heading, run in numbers]

    @cached_property
    def reasons(self) -> list[str]:
        reasons = (cell.reason.rstrip(".") for column in self.columns for cell in column if cell.reason)
        return list(dict.fromkeys(reasons))

    def csv(self) -> str:
        """Numbers are not rounded, and a spread or the ends of an interval get columns of their own."""
        names: list[str] = []
        columns: list[list[float | str | None]] = []
        for index, cells in enumerate(self.columns):
            group = self.table.groups[index] if self.table.groups else ""
            name = ": ".join(filter(None, [group, self.table.header[index]]))
            names.append(name)
            columns.append([_value(cell) if self.numeric[index] else cell.text for cell in cells])
            further = [dict(cell.further) for cell in cells]
            for key in dict.fromkeys(key for values in further for key in values):
                names.append(f"{name} ({key})")
                columns.append([values.get(key) for values in further])
        return csv_text(pd.DataFrame(zip(*columns, strict=True), columns=names, dtype=object), header=True)


def _value(cell: Cell) -> float | str | None:
    return cell.text if cell.value is None and not cell.reason else cell.value
