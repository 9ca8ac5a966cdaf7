"""With two classes the sign of the margin is the prediction, so a slow model need not predict twice."""

from typing import Any

import numpy as np

from reportgen.evaluation.fold import Fold, Matrices, suited
from reportgen.results.records import Fit

BOUNDARY = 1e-9  # Nearer to it than this, rounding or a model's own rule for ties may decide.


def fit(fold: Fold, models: list[Any], given: Matrices) -> list[Fit]:
    [model] = models
    if fold.scored_class is None or fold.probabilities or len(np.unique(fold.labels)) != 2:
        return []
    train, test = suited(given, model)
    margin = model.fit(train, fold.labels).decision_function(test)
    is_clear = (np.abs(margin) > BOUNDARY).all()
    return [fold.outcome(model.classes_.take(margin > 0) if is_clear else model.predict(test), margin)]
