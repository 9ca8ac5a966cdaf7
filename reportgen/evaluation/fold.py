"""One training set and one test set, on which each step is fitted once."""

import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import InputTags, get_tags

from reportgen import limits
from reportgen.evaluation.estimators import Estimator
from reportgen.evaluation.inputs import Inputs
from reportgen.results.records import Fit, Ints


class Matrices(NamedTuple):
    train: Any
    test: Any


class StepError(Exception):
    """`failure` names the step and the kind of error. The text may quote the data."""

    def __init__(self, step: str, error: BaseException) -> None:
        super().__init__(str(error))
        self.failure = f"{step}: {type(error).__name__}"


@dataclass
class Watch:
    seconds: float = 0.0
    converged: bool = True


@contextmanager
def watching() -> Iterator[Watch]:
    """Time a block, and keep its warnings off the terminal."""
    watch, start = Watch(), time.perf_counter()
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield watch
    watch.seconds = time.perf_counter() - start
    watch.converged = not any(issubclass(warning.category, ConvergenceWarning) for warning in caught or ())


@dataclass(frozen=True)
class Fold:
    inputs: Inputs
    train: Ints  # rows of the data set
    test: Ints
    labels: Ints  # of the training rows, as indices into `classes`
    classes: tuple[str, ...]
    seed: int
    scored_class: int | None = None  # the class to give a score for, if one is wanted
    probabilities: bool = False  # whether they are wanted
    memo: dict[Any, Matrices | StepError] = field(default_factory=dict, init=False)
    unconverged: set[Any] = field(default_factory=set, init=False)  # the nodes that warned

    def build(self, estimator: Estimator) -> Any:
        """Some steps take no seed, such as `mutual_info_classif`, and draw from NumPy's global generator."""
        np.random.seed(self.seed % 2**32)
        return estimator.build(self.seed, self.classes)

    def transform(self, estimator: Estimator, given: Matrices) -> Matrices:
        step = self.build(estimator)
        train, test = suited(given, step)
        if hasattr(step, "fit_transform"):
            return Matrices(step.fit_transform(train, self.labels.copy()), step.transform(test))
        step.fit(train, self.labels.copy())
        return Matrices(step.transform(train), step.transform(test))

    def classify(self, estimator: Estimator, given: Matrices) -> Fit:
        model = self.build(estimator)
        train, test = suited(given, model)
        model.fit(train, self.labels.copy())
        predicted = np.asarray(model.predict(test)).reshape(len(self.test))
        if not set(predicted.tolist()).issubset(range(len(self.classes))):
            raise ValueError("It predicted something other than the class numbers that it was fitted on.")
        has_margin = self.scored_class is not None and hasattr(model, "decision_function")
        wants_shares = self.probabilities or (self.scored_class is not None and not has_margin)
        shares = model.predict_proba(test) if wants_shares and hasattr(model, "predict_proba") else None
        if shares is not None and hasattr(model, "classes_"):
            shares = np.asarray(shares)[:, np.argsort(model.classes_)]
        return self.outcome(predicted, model.decision_function(test) if has_margin else None, shares)

    def outcome(self, predicted: Any, margin: Any = None, shares: Any = None) -> Fit:
        """What is kept of `predict`, `decision_function` and `predict_proba`."""
        probabilities = score = None
        if self.probabilities or self.scored_class is not None:
            probabilities = np.full((len(self.test), len(self.classes)), np.nan if shares is None else 0.0)
            if shares is not None:  # A class may be missing from the training rows.
                probabilities[:, np.unique(self.labels)] = shares
            if self.scored_class is not None and margin is not None:
                score = np.reshape(margin, len(self.test)) * (1.0 if self.scored_class else -1.0)
            elif self.scored_class is not None:
                score = probabilities[:, self.scored_class]
        return Fit(predicted.astype(np.int16), score, probabilities if self.probabilities else None)


def input_tags(step: Any) -> Any:
    return get_tags(step).input_tags if hasattr(step, "__sklearn_tags__") else InputTags()


def suited(given: Matrices, step: Any) -> Matrices:
    """Copies, since a step may change its input in place, and dense ones if the step needs that."""
    if not sparse.issparse(given.train) or _takes_sparse(step):
        return Matrices(*(m.copy("K") if isinstance(m, np.ndarray) else m.copy() for m in given))
    rows, columns = given.train.shape[0] + given.test.shape[0], given.train.shape[1]
    if rows * columns * 8 > limits.DENSE_BYTES:
        raise MemoryError(
            f"It needs dense input, and {rows:,} x {columns:,} numbers are over the limit of "
            f"{limits.DENSE_BYTES // limits.GIB} GiB. Put TruncatedSVD or SelectKBest before it."
        )
    return Matrices(*(matrix.toarray() for matrix in given))


def _takes_sparse(step: Any) -> bool:
    if type(step).__name__ == "PCA" and not isinstance(step.n_components, int):
        return False  # Its sparse solver can't keep all components, nor a share of the variance.
    return bool(input_tags(step).sparse)
