"""The layout of a page, as in Kim and Ross (2008)."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from reportgen.transformers.base import COUNT, Transformer, is_count


class PageGrid(Transformer):
    """Grey pages of any size to `rows` × `columns` cells, row by row: 1 if inked, 0 if blank.

    A cell is inked if any of its pixels is darker than `threshold`, where 0 is black and 255 is white.
    """

    def __init__(self, rows: int = 62, columns: int = 62, threshold: int = 245) -> None:
        self.rows = rows
        self.columns = columns
        self.threshold = threshold

    def check_arguments(self) -> None:
        self.require("rows", is_count(self.rows), COUNT)
        self.require("columns", is_count(self.columns), COUNT)
        self.require("threshold", self.threshold in range(1, 256), "a whole number from 1 to 255")

    def fit(self, X: Any, y: Any = None) -> Self:
        self.check_arguments()
        return self

    def transform(self, X: Iterable[NDArray[np.uint8]]) -> NDArray[np.float64]:
        cells = [self._darkest(np.asarray(page)) < self.threshold for page in X]
        return np.array(cells, dtype=np.float64).reshape(-1, self.rows * self.columns)

    def _darkest(self, page: NDArray[np.uint8]) -> NDArray[np.uint8]:
        if page.ndim != 2 or not page.size:
            raise ValueError("PageGrid takes grey images, such as a PDF's first page. Use `column: page`.")
        for axis, cells in enumerate((self.rows, self.columns)):
            page = np.minimum.reduceat(page, np.arange(cells) * page.shape[axis] // cells, axis=axis)
        return page

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        names = [f"row{row}_column{column}" for row, column in np.ndindex(self.rows, self.columns)]
        return np.array(names, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        tags.requires_fit = False
        return tags
