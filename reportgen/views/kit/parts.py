"""What a view hands to the site. All text is plain, and escaped by the site, unless it is `Markdown`."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

from reportgen.analysis.inference.ranking import Pair, Ranking
from reportgen.analysis.prose.words import number
from reportgen.spec.views import Page

T = TypeVar("T")
MOST_OPEN = 3
MOST_PANELS = 40
UNTESTED = "No test was made, so no ties are marked."
LONGEST_OPEN = 20  # rows


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None  # for sorting and for the CSV file
    detail: str = ""  # set smaller after the text, such as "± 0.012"
    mark: Literal["best", "tie"] | None = None
    reason: str = ""  # why there is no number
    shade: float | None = None  # from 0 to 1, for a heat map
    further: tuple[tuple[str, float | str], ...] = ()  # named values, each with a column in the CSV file


BLANK = Cell("")

Row = Sequence[str | int | Cell]
Columns = Mapping[Any, Sequence[Cell]]  # by heading, or by a pair of group and heading


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    header: list[str]
    rows: list[list[Cell]]
    groups: list[str] | None = None  # a heading above each column; equal neighbours are joined
    row_headers: int = 1  # leading columns that name the row


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str  # how to read it
    alt: str
    spec: dict[str, Any]  # Vega-Lite, with its data


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Markdown:
    """The author's own."""

    text: str


@dataclass(frozen=True)
class Panel:
    """Parts under a subheading. A folded panel opens on a click."""

    title: str
    parts: "list[Part]"
    folded: bool = False


Part = Table | Figure | Paragraph | Markdown | Panel


@dataclass(frozen=True)
class Section:
    title: str  # empty for text that needs no heading
    page: Page
    parts: list[Part]


def panels(
    titled: Sequence[tuple[str, T]], draw: Callable[[T], list[Part]], folded: bool = False
) -> list[Part]:
    """A lone panel without a title needs no frame. Of many, only the first is open."""
    if [title for title, _ in titled] == [""]:
        return draw(titled[0][1])
    drawn = [(title, parts) for title, thing in titled[:MOST_PANELS] if (parts := draw(thing))]
    many = len(drawn) > MOST_OPEN
    shown = [Panel(title, parts, folded or (many and i > 0)) for i, (title, parts) in enumerate(drawn)]
    return [*shown, *left_out(len(titled))]


def left_out(count: int) -> list[Part]:
    text = f"These are the first {MOST_PANELS} of {count:,} panels. The scores to download cover them all."
    return [Paragraph(text)] if count > MOST_PANELS else []


def dash(reason: object) -> Cell:
    return Cell("–", reason=reason if isinstance(reason, str) and reason else "undefined")


def score_cell(
    value: float, spread: float = math.nan, reason: object = "", mark: Any = None, decimals: int = 3
) -> Cell:
    if math.isnan(value):
        return dash(reason)
    cell = Cell(number(value, decimals), float(value), mark=mark or None)
    if math.isnan(spread):
        return cell
    return replace(
        cell, detail=f"± {number(spread, decimals)}", further=(("standard deviation", float(spread)),)
    )


def gain_cell(value: float, spread: float = math.nan, reason: object = "", decimals: int = 3) -> Cell:
    cell = score_cell(value, spread, reason, decimals=decimals)
    return replace(cell, text=f"+{cell.text}") if value > 0 and cell.text != number(0, decimals) else cell


def difference_cell(ranking: Ranking, pair: Pair) -> Cell:
    cell = gain_cell(pair.difference, decimals=ranking.decimals)
    if math.isnan(pair.low):
        return cell
    detail = f"({ranking.number(pair.low)} to {ranking.number(pair.high)})"
    return replace(cell, detail=detail, further=(("from", pair.low), ("to", pair.high)))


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
    tie = "; underlined ones could be the best too" if "tie" in marks else ""
    return f"The best score is in bold{tie}." if "best" in marks else ""


def by_columns(title: str, caption: str, columns: Columns, row_headers: int = 1) -> Table:
    groups, header = zip(*(key if isinstance(key, tuple) else ("", key) for key in columns), strict=True)
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return Table(title, caption, list(header), rows, list(groups) if any(groups) else None, row_headers)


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
