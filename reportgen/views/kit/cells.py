"""Numbers as the cells of a table."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from reportgen.analysis.prose.words import number
from reportgen.views.kit.parts import Cell, Table

BLANK = Cell("")
UNTESTED = "No test was made, so no ties are marked."

Columns = Mapping[Any, Sequence[Cell]]  # by heading, or by a pair of group and heading


def dash(reason: object) -> Cell:
    return Cell("–", reason=reason if isinstance(reason, str) and reason else "undefined")


def score_cell(value: float, spread: float = math.nan, reason: object = "", mark: Any = None) -> Cell:
    if math.isnan(value):
        return dash(reason)
    cell = Cell(number(value), float(value), mark=mark or None)
    if math.isnan(spread):
        return cell
    return replace(cell, detail=f"± {number(spread)}", further=(("standard deviation", float(spread)),))


def gain_cell(value: float, spread: float = math.nan, reason: object = "") -> Cell:
    cell = score_cell(value, spread, reason)
    return replace(cell, text=f"+{cell.text}") if value > 0 and cell.text != number(0) else cell


def count_cell(count: float) -> Cell:
    return Cell(f"{round(count):,}", round(count))


def share_cell(share: float, reason: str = "") -> Cell:
    return dash(reason) if math.isnan(share) else Cell(f"{share:.1%}", float(share))


def p_cell(p: float) -> Cell:
    return dash("not tested") if math.isnan(p) else Cell("< 0.001" if p < 0.001 else f"{p:.3f}", p)


def shaded(cell: Cell, share: float) -> Cell:
    return cell if math.isnan(share) else replace(cell, shade=float(share))


def legend(marks: Iterable[object]) -> str:
    marks = set(marks)
    tie = "; underlined scores were not found to be worse" if "tie" in marks else ""
    return f"The best is in bold{tie}." if "best" in marks else ""


def by_columns(title: str, caption: str, columns: Columns, row_headers: int = 1) -> Table:
    groups, header = zip(*(key if isinstance(key, tuple) else ("", key) for key in columns), strict=True)
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return Table(title, caption, list(header), rows, list(groups) if any(groups) else None, row_headers)
