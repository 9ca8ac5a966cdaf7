"""How a column of the data was understood."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["number", "category", "date", "text", "image", "tags", "sparse"]


@dataclass(frozen=True)
class Column:
    """This is stored and published, so it never quotes a cell."""

    name: str
    kind: Kind
    gaps: int = 0
    note: str = ""  # such as "decimal comma" or "day first"
    left_out: str = ""  # why automatic features skip it, such as "looks like an id"
