"""What a view hands to the site. All text is plain, and escaped by the site, unless it is `Markdown`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from reportgen.spec.views import Page

T = TypeVar("T")
MOST_OPEN = 3
MOST_PANELS = 40


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None  # for sorting and for the CSV file
    detail: str = ""  # set smaller after the text, such as "± 0.012"
    mark: Literal["best", "tie"] | None = None
    reason: str = ""  # why there is no number
    shade: float | None = None  # from 0 to 1, for a heat map
    further: tuple[tuple[str, float | str], ...] = ()  # named values, each with a column in the CSV file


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
