"""Which rows of a table are used."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.data.cells import GAPS
from reportgen.data.table import as_text
from reportgen.errors import DataError, suggest
from reportgen.spec.source import Source
from reportgen.text import find

Mask = NDArray[np.bool_]


def kept_rows(cells: pd.DataFrame, labels: pd.Series, source: Source) -> tuple[Mask, dict[str, int]]:
    """The rows that stay, and how many go for each reason."""
    wanted = {}
    for name, values in source.where.items():
        wanted[f"another {name} than asked for"] = _matching(cells[find(name, cells.columns)], values, name)
    for name in source.require:
        wanted[f"no {name}"] = ~as_text(cells[find(name, cells.columns)]).isin(GAPS)
    if not source.tasks:
        wanted["no label"] = labels != ""
    kept, left_out = np.ones(len(cells), bool), {}
    for reason, rows in wanted.items():
        if count := np.count_nonzero(kept & ~rows.to_numpy()):
            left_out[reason] = int(count)
        kept &= rows.to_numpy()
    if not kept.any():
        reasons = ", ".join(f"{count:,} with {reason}" for reason, count in left_out.items())
        advice = " Documents get their labels from sub-folders or `metadata`." * ("file" in cells)
        raise DataError(f"No row is left: {reasons}.{advice}")
    return kept, left_out


def _matching(cells: pd.Series, values: list[str], name: str) -> pd.Series:
    """A cell of tags matches if any of them does."""
    each = cells.reset_index(drop=True).explode() if cells.dtype == object else cells.reset_index(drop=True)
    texts = as_text(each)
    for value in values:
        if not (texts == value).any():
            is_range = value.startswith(("<", ">", "!"))
            advice = "List the values to keep." if is_range else suggest(value, texts.unique()[:2000])
            raise DataError(f"No row has {value!r} in the column {name!r}. {advice}", ("where", name))
    return texts.isin(values).groupby(level=0).any()
