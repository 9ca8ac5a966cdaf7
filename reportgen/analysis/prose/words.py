"""Numbers and lists as they stand in a sentence."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # The terminal imports this module, and an idle build must not import pandas.
    from reportgen.results.records import Data


def number(value: float, decimals: int = 3) -> str:
    """Rounded twice, so that the order of a sum can't tip a last 5 either way."""
    return f"{round(float(value), decimals + 7):z,.{decimals}f}".replace("-", "−")


def decimals_for(values: Iterable[float]) -> int:
    """Enough for four digits of the smallest, unless that is next to nothing beside the largest."""
    sizes = [abs(value) for value in values if 0 < abs(value) < math.inf] or [1]
    return max(3 - math.floor(math.log10(max(min(sizes), max(sizes) / 10_000))), 0)


def percent(share: float) -> str:
    """Rounding never turns a few into none, or most into all."""
    return "under 1%" if 0 < share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def listing(names: Iterable[str], most: int = 4, last: str = "and") -> str:
    names = list(names)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} others"]
    if len(names) > 2 and any(", " in name for name in names):
        return f"{'; '.join(names[:-1])}; {last} {names[-1]}"
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def sentences(*texts: str) -> str:
    return " ".join(filter(None, texts))


def span(numbers: Iterable[int]) -> str:
    low, *_, high = sorted([*numbers] * 2)
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def kept_together(data: "Data") -> str:
    """What its splits do without being asked, as a clause."""
    kinds = {
        f"rows with the same “{data.subject}”": data.keeps_subjects,
        "copies of a row": data.keeps_copies,
    }
    kept = " and ".join(words for words, is_kept in kinds.items() if is_kept)
    return kept and f"{kept} stay on one side of every split"
