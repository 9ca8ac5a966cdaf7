"""What can be kept of a fit. Metrics and views name the outputs that they need."""

from collections.abc import Iterable

import numpy as np

from reportgen.fitting.fold import Fitted, Output
from reportgen.results.records import Floats
from reportgen.targets.base import Values


def predicted(fitted: Fitted) -> Values:
    values = np.reshape(fitted.answer("predict"), len(fitted.fold.test))
    return fitted.fold.target.checked(values, fitted.seen)


def probabilities(fitted: Fitted) -> Floats | None:
    shares = _shares(fitted)
    if shares is not None and not (np.all(shares >= 0) and np.allclose(shares.sum(axis=1), 1, atol=1e-3)):
        raise ValueError("Its probabilities are not numbers from 0 to 1 that add up to 1 for each item.")
    return shares


def _shares(fitted: Fitted) -> Floats | None:
    """A column for each of the task's classes, of which the training rows may lack some."""
    target, given = fitted.fold.target, fitted.answer("predict_proba")
    if given is None:
        return None
    codes = np.array(target.codes(fitted.seen))
    shares = np.zeros((len(fitted.fold.test), len(target.classes)))
    shares[:, codes[np.asarray(getattr(fitted.model, "classes_", range(len(codes))), int)]] = given
    return shares


def score(fitted: Fitted) -> Floats | None:
    """Higher for the target's scored class: the decision function, or else the probability."""
    target = fitted.fold.target
    if (margin := fitted.answer("decision_function")) is not None:
        sign = 1 if target.codes(fitted.seen)[-1] == target.scored_class else -1
        return np.asarray(sign * np.reshape(margin, len(fitted.fold.test)), float)
    shares = _shares(fitted)
    return None if shares is None else shares[:, target.scored_class]


OUTPUTS = {
    "predicted": Output(predicted, None),
    "score": Output(score, "scores"),
    "probabilities": Output(probabilities, "float64"),
}


def declared(names: Iterable[str]) -> dict[str, Output]:
    return {name: OUTPUTS[name] for name in sorted(names)}
