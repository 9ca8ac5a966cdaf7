"""The first n trees of a forest are the forest of n trees, so the largest forest answers for all."""

from collections.abc import Iterator
from copy import copy
from itertools import islice
from typing import Any

import numpy as np
from sklearn.utils import check_array

from reportgen.evaluation.fold import Fold, Matrices, suited
from reportgen.results.records import Fit, Ints

FEW_ROWS = 2_000  # Up to here, setting a tree up takes a good part of the time.
MANY_TREES = 20


def fit(fold: Fold, models: list[Any], given: Matrices) -> list[Fit]:
    forest, sizes = copy(models[0]), [model.n_estimators for model in models]
    if forest.oob_score:
        return []
    train, test = suited(given, forest)  # Gaps raise below, and so take the plain path.
    train = check_array(train, accept_sparse="csc", accept_large_sparse=False, dtype=np.float32)
    test = check_array(test, accept_sparse="csr", accept_large_sparse=False, dtype=np.float32)
    classes, fits = np.unique(fold.labels), {}
    votes = np.zeros((test.shape[0], len(classes)))
    for size, tree in enumerate(_trees(forest, max(sizes), train, fold.labels), 1):
        votes += tree.predict_proba(test, check_input=False)
        if size in sizes:
            shares = votes / size
            fits[size] = fold.outcome(classes[shares.argmax(axis=1)], shares=shares)
    return [fits[size] for size in sizes]


def _trees(forest: Any, count: int, train: Any, labels: Ints) -> Iterator[Any]:
    """Trees are grown here only if the first one comes out as scikit-learn's own does."""
    is_plain = forest.class_weight is None and forest.max_samples is None and forest.n_jobs is None
    if is_plain and count >= MANY_TREES and len(labels) <= FEW_ROWS:
        [theirs] = copy(forest).set_params(n_estimators=1).fit(train, labels).estimators_
        ours = _regrown(copy(theirs), forest, train, labels)
        if _is_same(next(ours).tree_, theirs.tree_):
            yield theirs
            yield from islice(ours, count - 1)
            return
    yield from forest.set_params(n_estimators=count).fit(train, labels).estimators_


def _regrown(tree: Any, forest: Any, train: Any, labels: Ints) -> Iterator[Any]:
    """One tree, fitted again and again. Seeding a generator anew is far cheaper than making one."""
    seeds, random, rows = np.random.RandomState(forest.random_state), np.random.RandomState(), len(labels)
    tree.random_state = random
    while True:
        random.seed(seed := seeds.randint(np.iinfo(np.int32).max))
        weights = np.bincount(random.randint(0, rows, rows), minlength=rows) if forest.bootstrap else None
        random.seed(seed)
        yield tree.fit(train, labels, sample_weight=weights, check_input=False)


def _is_same(one: Any, other: Any) -> bool:
    parts = "feature", "threshold", "value", "weighted_n_node_samples"
    return all(np.array_equal(getattr(one, part), getattr(other, part)) for part in parts)
