"""Copied beside the experiments, as a user's module."""

from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class Threshold(ClassifierMixin, BaseEstimator):
    """Costs next to nothing, so that what is timed is reportgen itself."""

    def __init__(self, cut=0.0, log=None):
        self.cut = cut
        self.log = log

    def fit(self, X, y):
        if self.log:
            with Path(self.log).open("a") as file:
                file.write(f"{self.cut}\n")
        self.classes_ = np.array([y.min(), y.max()])
        return self

    def predict(self, X):
        return self.classes_[(np.asarray(X)[:, 0] > self.cut).astype(int)]
