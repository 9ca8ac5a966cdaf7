"""Plain tables of facts, for the Methods page."""

from collections.abc import Iterable, Sequence

from reportgen.views.kit.parts import Cell, Panel, Part, Table

LONGEST_OPEN = 20  # rows

Row = Sequence[str | int | Cell]


def facts(title: str, caption: str, header: Sequence[str], rows: Iterable[Row]) -> list[Part]:
    """A table without its empty columns, folded if it is long; or nothing, if it has no rows."""
    cells = [[_cell(value) for value in row] for row in rows]
    kept = [index for index in range(len(header)) if any(row[index].text for row in cells)]
    table = Table(title, caption, [header[i] for i in kept], [[row[i] for i in kept] for row in cells])
    if len(cells) > LONGEST_OPEN:
        return [Panel(title, [table], folded=True)]
    return [table] if cells else []


def _cell(value: str | int | Cell) -> Cell:
    if isinstance(value, Cell):
        return value
    return Cell(value) if isinstance(value, str) else Cell(f"{value:,}", value)
