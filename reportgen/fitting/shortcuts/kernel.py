"""An SVC on sparse input through a precomputed kernel, since libsvm's own sparse dot product is slow."""

from dataclasses import dataclass
from functools import cached_property
from math import comb
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import assert_all_finite, gen_batches
from sklearn.utils.extmath import safe_sparse_dot

from reportgen.fitting.fold import Fold, Matrices
from reportgen.fitting.shortcuts.margins import BOUNDARY
from reportgen.results.records import Fit, Floats

ARGUMENTS = {"kernel", "gamma", "tol", "shrinking", "cache_size", "class_weight", "random_state"}
MOST_ROWS = 9_000  # The kernel then takes 650 MB.
BLOCK = 2**21  # kernel values made at a time


def fit(fold: Fold, models: list[Any], given: Matrices) -> list[Fit | None]:
    if not _pays(given.train) or models[0].kernel not in ("linear", "rbf"):
        return []
    train, test = (sparse.csr_matrix(part, dtype=np.float64, copy=True) for part in given[:2])
    assert_all_finite(np.concatenate([train.data, test.data]))
    kernel = _Kernel(models[0].kernel, _gamma(models[0], train), train)
    train.sort_indices()  # libsvm sums in this order too, so the kernel is the same.
    test.sort_indices()
    gram = np.empty((train.shape[0],) * 2)
    for rows in kernel.blocks(train):
        gram[rows] = kernel(train[rows])
    for model in models:
        model.set_params(kernel="precomputed", decision_function_shape="ovo").fit(gram, fold.truth)
    del gram
    if kernel.name == "linear" and len(models[0].classes_) == 2:
        return [_by_weights(fold, model, kernel, test) for model in models]
    return _by_kernel(fold, models, kernel, test)


def _pays(train: Any) -> bool:
    """On a long table that is narrow or well filled, libsvm gains more by skipping most of the kernel."""
    if not sparse.issparse(train) or train.shape[0] > MOST_ROWS:
        return False
    rows, columns = train.shape
    return bool(rows <= 1000 or (columns >= 1000 and train.nnz <= 0.1 * rows * columns))


def _gamma(model: Any, train: Any) -> float:
    if model.gamma == "scale" and model.kernel == "rbf":
        variance = train.multiply(train).mean() - train.mean() ** 2
        return float(1 / (train.shape[1] * variance)) if variance else 1.0
    return float(1 / train.shape[1] if isinstance(model.gamma, str) else model.gamma)


@dataclass(frozen=True)
class _Kernel:
    name: str
    gamma: float
    train: Any

    @cached_property
    def by_feature(self) -> Any:
        return self.train.T.tocsr()

    def blocks(self, matrix: Any, pairs: int = 1) -> Any:
        """A row gets a value for each training row, and a margin for each pair of classes."""
        return gen_batches(matrix.shape[0], BLOCK // max(self.train.shape[0], pairs))

    def __call__(self, rows: Any) -> Floats:
        values: Floats = safe_sparse_dot(rows, self.by_feature, dense_output=True)
        if self.name == "rbf":
            values = np.exp(-self.gamma * (_squares(rows)[:, None] + _squares(self.train) - 2 * values))
        return values


def _squares(matrix: Any) -> Any:
    """Summed as the dot products are, so that a row lies at exactly 0 from itself."""
    return matrix.power(2) @ np.ones(matrix.shape[1])


def _by_weights(fold: Fold, model: Any, kernel: _Kernel, test: Any) -> Fit:
    """One product of matrix and vector. Rows on the boundary are summed again, in libsvm's way."""
    weights = kernel.train[model.support_].T @ model.dual_coef_[0]
    margin = test @ weights + model.intercept_[0]
    near = np.flatnonzero(np.abs(margin) <= BOUNDARY)
    for rows in kernel.blocks(near) if len(near) else ():
        margin[near[rows]] = model.decision_function(kernel(test[near[rows]]))
    return fold.answered(model.classes_.take(margin >= 0), margin)


def _by_kernel(fold: Fold, models: list[Any], kernel: _Kernel, test: Any) -> list[Fit | None]:
    """libsvm rounds an RBF kernel in another way when it predicts, so a row on a boundary declines."""
    predicted, margins = np.empty((2, len(models), test.shape[0]))
    for rows in kernel.blocks(test, pairs=comb(len(fold.target.classes), 2)):
        values = kernel(test[rows])
        for number, model in enumerate(models):
            predicted[number, rows] = model.predict(values)
            pairs = model.decision_function(values).reshape(len(values), -1)
            margins[number, rows] = np.take_along_axis(pairs, np.abs(pairs).argmin(axis=1)[:, None], 1)[:, 0]
    is_clear = (np.abs(margins) > BOUNDARY).all(axis=1) | (kernel.name == "linear")
    return [
        fold.answered(*made) if clear else None
        for clear, *made in zip(is_clear, predicted, margins, strict=True)
    ]
