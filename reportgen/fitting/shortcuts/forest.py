"""The first n trees of a forest are the forest of n trees, so the largest forest answers for all."""

from collections.abc import Iterable, Iterator
from copy import copy
from itertools import chain, islice
from typing import Any

import numpy as np
import sklearn
from sklearn.utils import check_array

from reportgen.fitting.fold import Fold, Matrices, suited
from reportgen.results.records import Fit, Ints

FEW_ROWS = 2_000  # Up to here, setting a tree up takes a good part of the time.
MANY_TREES = 20
LARGEST = np.iinfo(np.int32).max
BUILDER_VERSIONS = ("1.8.", "1.9.", "1.10.")  # of scikit-learn, whose tree builder is private
BUILDER_ARGUMENTS = {
    "criterion", "max_depth", "min_samples_split", "min_samples_leaf", "max_features",
    "min_impurity_decrease", "bootstrap", "random_state", "n_estimators",
}  # fmt: skip
OTHER_ARGUMENTS = {
    "class_weight": None, "max_samples": None, "max_leaf_nodes": None, "monotonic_cst": None, "n_jobs": None,
    "ccp_alpha": 0, "min_weight_fraction_leaf": 0,
}  # fmt: skip
ARGUMENTS = {*BUILDER_ARGUMENTS, *OTHER_ARGUMENTS}


def fit(fold: Fold, models: list[Any], given: Matrices) -> list[Fit]:
    forest, sizes = copy(models[0]), [model.n_estimators for model in models]
    train, test = suited(given, forest)  # Gaps raise below, and so take the plain path.
    train = check_array(train, accept_sparse="csc", accept_large_sparse=False, dtype=np.float32)
    test = check_array(test, accept_sparse="csr", accept_large_sparse=False, dtype=np.float32)
    classes, fits = np.unique(fold.truth), {}
    votes = np.zeros((test.shape[0], len(classes)))
    for size, tree in enumerate(_trees(forest, max(sizes), train, fold.truth), 1):
        votes += tree.predict_proba(test, check_input=False)
        if size in sizes:
            shares = votes / size
            fits[size] = fold.answered(classes[shares.argmax(axis=1)], shares=shares)
    return [fits[size] for size in sizes]


def _trees(forest: Any, count: int, train: Any, truth: Ints) -> Iterable[Any]:
    """Trees are grown here only if the first one comes out as scikit-learn's own does."""
    if (
        _suits_builder(forest)
        and count >= MANY_TREES
        and len(truth) <= FEW_ROWS
        and isinstance(train, np.ndarray)
    ):
        [theirs] = copy(forest).set_params(n_estimators=1).fit(train, truth).estimators_
        ours = _regrown(copy(theirs), forest, train, truth)
        if _is_same(next(ours).tree_, theirs.tree_):
            return chain([theirs], islice(ours, count - 1))
    return list(forest.set_params(n_estimators=count).fit(train, truth).estimators_)


def _suits_builder(forest: Any) -> bool:
    are_counts = isinstance(forest.min_samples_leaf, int) and isinstance(forest.min_samples_split, int)
    is_plain = all(getattr(forest, name) == value for name, value in OTHER_ARGUMENTS.items())
    return are_counts and is_plain and sklearn.__version__.startswith(BUILDER_VERSIONS)


def _regrown(tree: Any, forest: Any, train: Any, truth: Ints) -> Iterator[Any]:
    """One tree, built again and again. On few rows, `fit` spends as long on its checks as on the tree."""
    from sklearn.tree._classes import CRITERIA_CLF, DENSE_SPLITTERS
    from sklearn.tree._tree import DepthFirstTreeBuilder

    seeds, random, rows = np.random.RandomState(forest.random_state), np.random.RandomState(), len(truth)
    codes, classes = np.unique(truth, return_inverse=True)[1].astype(float)[:, None], tree.tree_.n_classes
    leaf, depth = tree.min_samples_leaf, tree.max_depth or LARGEST
    empty_tree, shape, _ = tree.tree_.__reduce__()  # The arguments differ between versions.
    split = max(tree.min_samples_split, 2 * leaf)
    while True:
        random.seed(seed := seeds.randint(LARGEST))
        draws = np.bincount(random.randint(0, rows, rows), minlength=rows) if forest.bootstrap else None
        random.seed(seed)
        criterion = CRITERIA_CLF[tree.criterion](1, classes)
        splitter = DENSE_SPLITTERS[tree.splitter](criterion, tree.max_features_, leaf, 0.0, random, None)
        builder = DepthFirstTreeBuilder(splitter, split, leaf, 0.0, depth, tree.min_impurity_decrease)
        tree.tree_ = empty_tree(*shape)
        builder.build(tree.tree_, train, codes, None if draws is None else draws.astype(float), None)
        yield tree


def _is_same(one: Any, other: Any) -> bool:
    parts = "feature", "threshold", "value", "weighted_n_node_samples"
    return all(np.array_equal(getattr(one, part), getattr(other, part)) for part in parts)
