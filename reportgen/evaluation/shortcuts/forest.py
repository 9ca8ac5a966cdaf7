"""The first n trees of a forest are the forest of n trees, so the largest forest answers for all."""

from typing import Any

import numpy as np
from sklearn.utils import check_array

from reportgen.evaluation.fold import Fold, Matrices, suited
from reportgen.results.records import Fit


def fit(fold: Fold, models: list[Any], given: Matrices) -> list[Fit]:
    largest = max(models, key=lambda model: model.n_estimators)
    if largest.oob_score:
        return []
    train, test = suited(given, largest)
    test = check_array(test, accept_sparse="csr", dtype=np.float32)
    largest.fit(train, fold.labels)
    sizes, fits = [model.n_estimators for model in models], {}
    votes = np.zeros((test.shape[0], len(largest.classes_)))
    for size, tree in enumerate(largest.estimators_, 1):
        votes += tree.predict_proba(test, check_input=False)
        if size in sizes:
            shares = votes / size
            fits[size] = fold.outcome(largest.classes_[shares.argmax(axis=1)], shares=shares)
    return [fits[size] for size in sizes]
