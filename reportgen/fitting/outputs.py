"""What can be kept of a fit. Metrics and views name the outputs that they need."""

from collections.abc import Iterable

import numpy as np

from reportgen.fitting.fold import Fitted, Output
from reportgen.results.records import Floats
from reportgen.targets.base import Values


def predicted(fitted: Fitted) -> Values:
    return fitted.fold.target.checked(np.reshape(fitted.answer("predict"), len(fitted.fold.test)))


def probabilities(fitted: Fitted) -> Floats | None:
    """A column for each of the task's classes, of which the training rows may lack some."""
    fold, given = fitted.fold, fitted.answer("predict_proba")
    if given is None:
        return None
    shares = np.zeros((len(fold.test), len(fold.target.classes)))
    shares[:, np.asarray(getattr(fitted.model, "classes_", np.unique(fold.truth)), int)] = given
    return shares


def score(fitted: Fitted) -> Floats | None:
    """Higher for the target's scored class: the decision function, or else the probability."""
    scored_class = fitted.fold.target.scored_class
    if (margin := fitted.answer("decision_function")) is not None:
        return np.asarray(np.reshape(margin, len(fitted.fold.test)) * (1 if scored_class else -1), float)
    shares = probabilities(fitted)
    return None if shares is None else shares[:, scored_class]


OUTPUTS = {
    "predicted": Output(predicted, None),
    "score": Output(score, "scores"),
    "probabilities": Output(probabilities, "float64"),
}


def declared(names: Iterable[str]) -> dict[str, Output]:
    return {name: OUTPUTS[name] for name in sorted(names)}
