"""What every reader ends in."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from reportgen.columns import Column
from reportgen.spec.base import Problem


@dataclass(frozen=True)
class Dataset:
    """The rows of one data set that are left after `where`, `require` and empty labels.

    Columns that the experiment file names carry the file's spelling of the name.
    """

    format: str
    target: str
    problem: Problem
    truth: pd.Series
    """Indexed by item, as the kind of target reads it; for a source with `tasks`, tuples of tags."""
    frame: pd.DataFrame
    """The other columns, by kind: number float64, date datetime64, category and text str (all with NaN
    for gaps, but "" in text), image 2-D uint8 arrays, tags tuples."""
    columns: tuple[Column, ...]
    """One for each column of `frame`, and one of kind `sparse` if there is a `matrix`."""
    verbatim: pd.DataFrame
    """The columns named in `split`, `slices` and `publish`, as the trimmed text of their cells."""
    matrix: sparse.csr_matrix | None = None
    """The numeric columns of a sparse format."""
    is_test: NDArray[np.bool_] | None = None
    """Which rows came from the source's `test` file."""
    left_out: dict[str, int] = field(default_factory=dict)
    """How many rows were left out, by reason, such as "no label"."""
    notes: tuple[str, ...] = ()
    """How the file was read, such as its encoding. Published, so with no cell or file name."""
    subject: str = ""
    """The column that was found to say whose rows these are."""
    groups: NDArray[np.intp] | None = None
    """The subjects and copies that a split keeps together without being asked."""
    keeps_copies: bool = False

    def rows(self, items: NDArray[Any]) -> NDArray[np.intp]:
        """The positions of these items."""
        return np.asarray(self.truth.index.searchsorted(items))
