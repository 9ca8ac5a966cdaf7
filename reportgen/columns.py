"""How a column of the data was understood."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

Kind = Literal["number", "category", "date", "text", "image", "tags", "sparse"]


class LeftOut(StrEnum):
    """Why automatic features skip a column. Results store these words, so a change needs a migration."""

    NO = ""
    SPLITS_ROWS = "splits the rows"
    SUBJECT = "names the subject"
    NOT_THE_TEXT = "is not the document's text"
    AMONG_SPARSE = "is one of the sparse columns"
    NEEDS_STEPS = "needs a feature set of its own"
    EMPTY = "is empty"
    CONSTANT = "has only one value"
    ID = "looks like an id"
    ROW_NUMBER = "looks like a row number"


@dataclass(frozen=True)
class Column:
    """This is stored and published, so it never quotes a cell."""

    name: str
    kind: Kind
    gaps: int = 0
    note: str = ""  # such as "decimal comma" or "day first"
    left_out: LeftOut = LeftOut.NO
