"""Many panels, folded and limited so that a page stays readable and quick."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from reportgen.views.parts import Panel, Paragraph, Part

T = TypeVar("T")

MOST_OPEN = 3
MOST = 40


def panels(
    titled: Sequence[tuple[str, T]], draw: Callable[[T], list[Part]], folded: bool = False
) -> list[Part]:
    """A lone panel without a title needs no frame. Of many, only the first is open."""
    if [title for title, _ in titled] == [""]:
        return draw(titled[0][1])
    drawn = [(title, parts) for title, thing in titled[:MOST] if (parts := draw(thing))]
    many = len(drawn) > MOST_OPEN
    shown = [Panel(title, parts, folded or (many and i > 0)) for i, (title, parts) in enumerate(drawn)]
    return [*shown, *left_out(len(titled))]


def left_out(count: int) -> list[Part]:
    text = f"These are the first {MOST} of {count:,} panels. The scores to download cover them all."
    return [Paragraph(text)] if count > MOST else []


def sentences(*texts: str) -> str:
    return " ".join(filter(None, texts))
