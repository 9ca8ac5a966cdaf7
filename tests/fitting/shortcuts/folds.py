"""Awkward random folds, and the check that holds a shortcut to the plain path."""

import numpy as np
import pandas as pd
from scipy import sparse

from reportgen.data.dataset import Dataset
from reportgen.fitting.fold import Fold, Matrices
from reportgen.fitting.outputs import declared
from reportgen.fitting.pipeline import Inputs
from reportgen.fitting.shortcuts import registry
from reportgen.targets.classes import Classes

ROWS = 48
WEIGHTS = [None, "balanced", {"a": 3, "b": 0.5}]


def pick(random, *choices):
    return choices[random.integers(len(choices))]


def random_fold(random, classes, texts=("",) * ROWS):
    """With more than two classes, one is often missing from the training rows."""
    frame = pd.DataFrame({"text": texts})
    dataset = Dataset(
        "delimited", "label", "classification", pd.Series("", frame.index), frame, (), frame[[]]
    )
    train, test = np.split(random.permutation(ROWS), [pick(random, 4, 20, 36, 47)])
    present = random.permutation(classes)[: pick(random, classes, max(classes - 1, 2))]
    target = Classes(tuple("abcd"[:classes]), pick(random, 0, 1) if classes == 2 else None)
    outputs = declared(target.kept | pick(random, set(), set(), {"probabilities"}))
    return Fold(Inputs(dataset), train, test, np.resize(present, len(train)), target, 3, outputs)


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
    quick = registry.fit(fold, estimators, given)
    for estimator, fit in quick.items():
        plain = fold.fit(estimator, given)
        assert fit.outputs.keys() == plain.outputs.keys()
        for name, ours in fit.outputs.items():
            theirs = plain.outputs[name]
            assert (ours is None) == (theirs is None)
            if ours is not None:
                np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance)
    return list(quick)
