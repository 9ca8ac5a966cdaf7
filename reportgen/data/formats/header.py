"""Which of the first rows of a file names its columns."""

import re
import statistics
from collections.abc import Sequence

from reportgen.data.cells import PLAIN
from reportgen.text import fold

Head = dict[int, list[str]]  # the first rows that are not empty, by index

HEAD = 50


def find_header(head: Head, expect: Sequence[str], given: list[str]) -> tuple[int, list[str]]:
    """The index of the header's row, or -1 if there is none, and the names."""
    if given:
        index, folded = _first_full(head), set(map(fold, given))
        return index if sum(fold(cell) in folded for cell in head[index]) > len(given) / 2 else -1, given
    index = next(iter(naming_rows(head, expect)), _first_full(head))
    names = list(map(_name, head[index]))
    while names and not names[-1]:
        names.pop()
    return index, names


def naming_rows(head: Head, expect: Sequence[str]) -> list[int]:
    """The rows that hold an expected name and may be the header. Titles come last."""
    wanted, full = set(map(fold, expect)), _full(head)
    naming = [index for index, row in head.items() if any(fold(_name(cell)) in wanted for cell in row)]
    if not naming:
        return []
    naming.sort(key=lambda index: index not in full)
    # A class may be named like its column, as with spam and ham, but not in a row that looks like data.
    first = head[naming[0]]
    recurs = any(head[index] != first for index in naming if index in full)
    numeric = sum(bool(re.fullmatch(PLAIN, cell)) for cell in first) > len(first) / 2
    return [] if recurs and (numeric or naming[0] > _first_full(head)) else naming


def is_comment(row: list[str], width: int) -> bool:
    return row[0].startswith("#") and (len(row) != width or (width > 1 and not any(row[1:])))


def _full(head: Head) -> list[int]:
    """The rows with about as many cells as most. One may be empty, as that above row names is."""
    counts = {index: sum(map(bool, row)) for index, row in head.items()}
    usual = max(statistics.multimode(counts.values()), default=0)
    width = max(statistics.multimode(map(len, head.values())), default=0)
    least = min(usual, max(usual - 1, 2))
    return [index for index, count in counts.items() if count >= least and not is_comment(head[index], width)]


def _first_full(head: Head) -> int:
    return min(_full(head) or head)


def _name(cell: str) -> str:
    """NumPy puts `# ` before a header."""
    return " ".join(cell.removeprefix("# ").split())
