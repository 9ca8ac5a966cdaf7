"""Awkward random folds, and the check that holds a shortcut to the plain path."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from reportgen.data.dataset import Dataset
from reportgen.evaluation.fold import Fold, Matrices
from reportgen.evaluation.inputs import Inputs
from reportgen.evaluation.shortcuts import hooks

ROWS = 48
WEIGHTS = [None, "balanced", {"a": 3, "b": 0.5}]


def pick(random, *choices):
    return choices[random.integers(len(choices))]


def random_fold(random, classes, texts=("",) * ROWS):
    """With more than two classes, one is often missing from the training rows."""
    frame = pd.DataFrame({"text": texts})
    dataset = Dataset("delimited", "label", pd.Series("", frame.index), frame, (), frame[[]])
    train, test = np.split(random.permutation(ROWS), [pick(random, 4, 20, 36, 47)])
    present = random.permutation(classes)[: pick(random, classes, max(classes - 1, 2))]
    fold = Fold(Inputs(dataset), train, test, np.resize(present, len(train)), tuple("abcd"[:classes]), seed=3)
    scored_class = pick(random, 0, 1) if classes == 2 else None
    return replace(fold, scored_class=scored_class, probabilities=pick(random, False, False, True))


def random_features(random, fold, form=np.array):
    """Half of the time rounded, with duplicate and empty rows, so that distances and margins tie."""
    values = random.normal(size=(ROWS, pick(random, 3, 20)))
    if random.random() < 0.5:
        values = np.round(values * (random.random(values.shape) < 0.4) * (random.random((ROWS, 1)) < 0.9))
        values = values[random.integers(ROWS, size=ROWS)]
    return Matrices(form(values[fold.train]), form(values[fold.test]))


def any_form(random):
    return pick(random, np.array, np.float32, sparse.csr_matrix)


def held_to_plain(fold, estimators, given, tolerance=0):
    """The estimators that took a shortcut, once it is shown that each got what it would have got alone."""
    quick = hooks.classify(fold, estimators, given)
    for estimator, fit in quick.items():
        plain = fold.classify(estimator, given)
        np.testing.assert_array_equal(fit.predicted, plain.predicted)
        for name in ("score", "probabilities"):
            ours, theirs = getattr(fit, name), getattr(plain, name)
            assert (ours is None) == (theirs is None)
            if ours is not None:
                np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance)
    return list(quick)
