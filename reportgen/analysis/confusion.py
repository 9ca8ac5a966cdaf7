"""Confusion matrices, with true classes as rows, and Kim and Ross's two readings of them."""

from collections.abc import Iterable

import numpy as np

from reportgen.analysis.formulas import ratio
from reportgen.results.records import Block, Floats, Ints


def confusion(blocks: Iterable[Block]) -> Ints:
    """Summed over blocks of one task, and over their settings. Failed fits count nothing."""
    return np.asarray(sum(map(_matrix, blocks)))


def _matrix(block: Block) -> Ints:
    classes = len(block.task.classes)
    cells = block.truth.astype(np.intp) * classes + block.predicted
    return np.bincount(cells[block.predicted >= 0], minlength=classes**2).reshape(classes, classes)


def belief(matrix: Ints) -> Floats:
    """The share of the row's class that got the column's label."""
    return ratio(matrix, matrix.sum(axis=1, keepdims=True))


def error_impact(matrix: Ints) -> Floats:
    """The row's share of all items that wrongly got the column's label. The diagonal has none."""
    errors = np.where(np.eye(len(matrix), dtype=bool), np.nan, matrix)
    return ratio(errors, np.nansum(errors, axis=0))
