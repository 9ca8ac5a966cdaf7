"""How a column of the data was understood."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["number", "category", "date", "text", "image", "tags", "sparse"]

# Reasons to leave a column out of the automatic features that follow from the file's keys.
SPLITS_ROWS = "splits the rows"
NOT_THE_TEXT = "is not the document's text"
AMONG_SPARSE = "is one of the sparse columns"
NEEDS_STEPS = "needs a feature set of its own"


@dataclass(frozen=True)
class Column:
    """This is stored and published, so it never quotes a cell."""

    name: str
    kind: Kind
    gaps: int = 0
    note: str = ""  # such as "decimal comma" or "day first"
    left_out: str = ""  # why automatic features skip it, such as "looks like an id"
