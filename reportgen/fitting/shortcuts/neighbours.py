"""One query for the largest k answers for every smaller k, unless the k-th neighbour ties with the next."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.utils import check_array
from sklearn.utils.extmath import row_norms

from reportgen.fitting.fold import Fold, Matrices, suited
from reportgen.results.records import Fit

ARGUMENTS = {"algorithm", "leaf_size", "p", "metric", "n_jobs"}


def fit(fold: Fold, models: list[Any], given: Matrices) -> Iterator[Fit | None]:
    # From half the training set on, scikit-learn searches in another way, which rounds differently.
    usable = [model for model in models if model.n_neighbors < len(fold.train) // 2]
    if not usable:
        return
    largest = max(usable, key=lambda model: model.n_neighbors)
    train, test = suited(given, largest)
    distances, nearest = largest.fit(train, fold.truth).kneighbors(test)
    is_clear = [*(np.diff(distances**2) > _rounding(test, distances)).all(axis=0), True]
    voters = np.searchsorted(largest.classes_, fold.truth)[nearest]
    for model in models:
        k = model.n_neighbors
        yield _vote(fold, voters[:, :k], largest.classes_) if model in usable and is_clear[k - 1] else None


def _rounding(test: Any, distances: Any) -> Any:
    """How far a squared distance may be off, with room to spare, if it was made from dot products."""
    test = check_array(test, accept_sparse="csr", dtype=[np.float64, np.float32], ensure_all_finite=False)
    return 1000 * np.finfo(test.dtype).eps * (row_norms(test, squared=True)[:, None] + distances[:, 1:] ** 2)


def _vote(fold: Fold, voters: Any, classes: Any) -> Fit:
    rows, k = voters.shape
    cells = voters + len(classes) * np.arange(rows)[:, None]
    votes = np.bincount(cells.ravel(), minlength=rows * len(classes)).reshape(rows, -1)
    return fold.answered(classes[votes.argmax(axis=1)], shares=votes / k)
