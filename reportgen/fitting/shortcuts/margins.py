"""With two classes the sign of the margin is the prediction, so a slow model need not predict twice."""

from typing import Any

import numpy as np

from reportgen.fitting.fold import Fold, Matrices, suited
from reportgen.results.records import Fit

ARGUMENTS = {
    "C", "nu", "kernel", "degree", "gamma", "coef0", "shrinking", "tol", "cache_size", "class_weight",
    "max_iter", "random_state", "n_estimators", "learning_rate", "max_leaf_nodes", "max_depth",
    "min_samples_leaf", "l2_regularization", "max_features", "max_bins", "early_stopping",
}  # fmt: skip
BOUNDARY = 1e-9  # Nearer to it than this, rounding or a model's own rule for ties may decide.


def fit(fold: Fold, models: list[Any], given: Matrices) -> list[Fit]:
    [model] = models
    if fold.outputs.keys() != {"predicted", "score"} or len(np.unique(fold.truth)) != 2:
        return []
    train, test = suited(given, model)
    margin = model.fit(train, fold.truth).decision_function(test)
    is_clear = (np.abs(margin) > BOUNDARY).all()
    return [fold.answered(model.classes_.take(margin > 0) if is_clear else model.predict(test), margin)]
