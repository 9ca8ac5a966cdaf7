"""Rows that are copies of each other, as against rows that agree by chance."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from numpy.random import RandomState
from numpy.typing import NDArray

from reportgen.columns import Column
from reportgen.data.dataset import Dataset
from reportgen.results.records import NOTABLE

Hashes = NDArray[np.uint64]

FEWEST = 5  # copies; fewer are stray twins
LOOSE = 0.15  # the share of copies, from which they need not agree in all columns
FEWEST_DISTINCT = 20  # With fewer different rows, equal ones are the cells of a small table.
MOST_TRIED = 40  # columns that are left out in turn


@dataclass(frozen=True)
class RowHashes:
    """Some columns, with a hash for each cell. A row's hash is the sum of its cells'."""

    dataset: Dataset
    columns: list[Column]

    def names(self, *kinds: str) -> list[str]:
        return [column.name for column in self.columns if column.kind in kinds]

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """Rows x columns: the numbers, then the dates."""
        frame = self.dataset.frame
        dates = [frame[name].to_numpy().astype(np.int64) for name in self.names("date")]
        numbers = frame[self.names("number")].to_numpy(float)
        return np.column_stack([numbers, *dates]) if dates else np.asarray(numbers)

    @cached_property
    def cells(self) -> Hashes:
        """Columns x rows: numbers and dates, categories, texts, then the rest."""
        frame, matrix = self.dataset.frame, self.dataset.matrix
        others = [frame[name].to_numpy() for name in self.names("category")]
        others += [
            np.array([crc32(text.encode()) for text in frame[name].tolist()]) for name in self.names("text")
        ]
        others += [np.array([crc32(page.tobytes()) for page in frame[name]]) for name in self.names("image")]
        if matrix is not None and self.names("sparse"):
            others.append(matrix @ RandomState(0).random(matrix.shape[1]))
        cells = np.vstack([self.numbers.T.view(np.uint64), *map(pd.util.hash_array, others)])
        for column in cells:  # A round number's low bits are all zero, and a product moves bits only up.
            column ^= column >> 32
        cells *= pd.util.hash_array(np.arange(1, len(cells) + 1))[:, None] | 1
        return cells

    @cached_property
    def rows(self) -> Hashes:
        return np.asarray(self.cells.sum(axis=0))

    def by_chance(self, columns: NDArray[np.intp]) -> float:
        """How many pairs of rows chance would make equal in these columns.

        Rows that agree by chance have neighbours which differ in one cell, about as often as that column
        varies. Copies have none. Texts and images don't agree by chance.
        """
        rows, plain = self.cells[columns].sum(axis=0), len(self.names("number", "date", "category"))
        equal, every, estimates = _pairs(rows), math.comb(len(rows), 2), [0.0]
        for column in self.cells[_some(columns[columns < plain])]:
            if (alike := _pairs(column)) < every:
                estimates.append((_pairs(rows - column) - equal) * alike / (every - alike))
        return max(estimates)

    def copies(self, truth: NDArray[np.intp]) -> NDArray[np.intp] | None:
        """A number for each row that its copies share, if there are enough to matter.

        Many copies may also differ in columns that never repeat, such as a time stamp, and in one more.
        """
        fewest, found = max(FEWEST, NOTABLE * len(truth)), None
        repeats = np.sum(np.diff(np.sort(self.cells, axis=1)) == 0, axis=1)
        repeating = np.flatnonzero(repeats >= fewest)
        whole = self.cells[repeating].sum(axis=0)
        for skipped in [None, *_some(repeating)] if len(repeating) else ():
            columns = repeating[repeating != skipped]
            codes, distinct = pd.factorize(whole if skipped is None else whole - self.cells[skipped])
            excess, is_loose = len(truth) - len(distinct), len(columns) < len(self.cells)
            is_notable = excess >= max(fewest, LOOSE * len(truth) if is_loose else 0)
            if (
                is_notable
                and len(distinct) >= min(FEWEST_DISTINCT, len(truth) / 4)
                and self._are_copies(codes, truth, columns)
            ):
                found, fewest = codes, 2 * excess  # A looser match must find many more.
        return found

    def _are_copies(
        self, codes: NDArray[np.intp], truth: NDArray[np.intp], columns: NDArray[np.intp]
    ) -> bool:
        """Copies share their target, but for the pairs that chance adds."""
        equal, differ = _pairs(codes), 1 - _pairs(truth) / math.comb(len(truth), 2)
        conflicts = equal - _pairs(codes * (truth.max() + 1) + truth)
        if conflicts > differ * equal * 2 / 3:
            return False
        by_chance = self.by_chance(columns)
        return equal >= 4 * by_chance and conflicts <= differ * (2 * by_chance + equal / 10)


def _some(columns: NDArray[np.intp]) -> NDArray[np.intp]:
    """What marks a batch stands near either end of a table."""
    return np.unique(np.r_[columns[: MOST_TRIED // 2], columns[-MOST_TRIED // 2 :]])


def _pairs(values: NDArray[Any]) -> int:
    """How many pairs of rows are equal."""
    counts = np.bincount(pd.factorize(values)[0])
    return int(counts @ (counts - 1)) // 2
