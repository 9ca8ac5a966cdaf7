"""Stable learners that cost next to nothing."""

import numpy as np


class Line:
    def fit(self, X, y):
        self.weights = np.linalg.lstsq(np.c_[X, np.ones(len(X))], y)[0]
        return self

    def predict(self, X):
        return np.c_[X, np.ones(len(X))] @ self.weights


class Sign(Line):
    def predict(self, X):
        return (super().predict(X) > 0.5).astype(int)
