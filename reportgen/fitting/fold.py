"""One training set and one test set, on which each step is fitted once."""

import re
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import InputTags, get_tags

from reportgen import limits
from reportgen.fitting.estimators import Estimator, knows_positive
from reportgen.fitting.pipeline import Inputs
from reportgen.results.records import Fit, Ints, Storage
from reportgen.targets.base import Target, Values

ABOUT_ARGUMENTS = re.compile(
    r"deprecat|unused|not (be )?used|only used|ignored|no effect|unknown param", re.I
)
LOG_PREFIX = re.compile(r"^\[[\d:]+\] WARNING: \S+")  # XGBoost's time stamp, which makes each warning unique


class Matrices(NamedTuple):
    train: Any
    test: Any
    names: Any = None  # of the columns, if an output needs them


class Output(NamedTuple):
    """Something that is kept of a fit. It is None for a model that can't give it."""

    make: Callable[["Fitted"], Any]
    storage: Storage | None  # None stands for the target's own type
    needs_names: bool = False


class StepError(Exception):
    """`failure` names the step and the kind of error. The text may quote the data."""

    def __init__(self, step: str, error: BaseException) -> None:
        super().__init__(str(error))
        self.failure = f"{step}: {type(error).__name__}"


@dataclass
class Watch:
    seconds: float = 0.0
    converged: bool = True
    warnings: tuple[str, ...] = ()  # about arguments


@contextmanager
def watching() -> Iterator[Watch]:
    """Time a block, and keep its warnings off the terminal."""
    watch, start = Watch(), time.perf_counter()
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield watch
    watch.seconds = time.perf_counter() - start
    watch.converged = not any(issubclass(warning.category, ConvergenceWarning) for warning in caught or ())
    texts = (" ".join(LOG_PREFIX.sub("", str(warning.message)).split()) for warning in caught or ())
    watch.warnings = tuple(filter(ABOUT_ARGUMENTS.search, texts))


@dataclass(frozen=True)
class Fold:
    inputs: Inputs
    train: Ints  # rows of the data set
    test: Ints
    truth: Values  # of the training rows
    target: Target
    seed: int
    outputs: Mapping[str, Output]
    memo: dict[Any, Matrices | StepError] = field(default_factory=dict, init=False)
    watches: dict[Any, Watch] = field(default_factory=dict, init=False)  # by node

    @property
    def needs_names(self) -> bool:
        return any(output.needs_names for output in self.outputs.values())

    def build(self, estimator: Estimator, seen: Target | None = None) -> Any:
        """Some steps take no seed, such as `mutual_info_classif`, and draw from NumPy's global generator."""
        np.random.seed(self.seed % 2**32)
        return estimator.build(self.seed, self.target.classes, (seen or self.target).classes)

    def transform(self, estimator: Estimator, given: Matrices) -> Matrices:
        seen, truth = self.target.as_seen(self.truth, knows_positive(estimator))
        step = self.build(estimator, seen)
        train, test = suited(given, step)
        if hasattr(step, "fit_transform"):
            train = step.fit_transform(train, truth.copy())
        else:
            step.fit(train, truth.copy())
            train = step.transform(train)
        names = step.get_feature_names_out(given.names) if self.needs_names else None
        return Matrices(train, step.transform(test), names)

    def fit(self, estimator: Estimator, given: Matrices) -> Fit:
        seen, truth = self.target.as_seen(self.truth, knows_positive(estimator))
        model = self.build(estimator, seen)
        train, test = suited(given, model)
        model.fit(train, truth.copy())
        return Fitted(self, seen, model, given._replace(test=test)).kept()

    def answered(self, predicted: Any, margin: Any = None, shares: Any = None) -> Fit:
        """The fit of a model that would have given these answers, for shortcuts."""
        seen, codes = self.target.as_seen(self.truth, positive_last=False)[0], np.unique(self.truth)
        answers = {
            "predict": codes.searchsorted(predicted),
            "decision_function": margin,
            "predict_proba": shares,
        }
        return Fitted(self, seen, None, Matrices(None, None), answers).kept()

    def failed(self, error: StepError) -> Fit:
        return Fit(dict.fromkeys(self.outputs), failure=error.failure, message=str(error))


@dataclass(frozen=True)
class Fitted:
    """What outputs are made from."""

    fold: Fold
    seen: Target  # as the model has seen it
    model: Any  # the last step
    features: Matrices  # what that step gets
    answers: dict[str, Any] = field(default_factory=dict)

    def answer(self, method: str) -> Any:
        """What a method of the model gives for the test rows, or None if it has no such method."""
        if method not in self.answers:
            has_it = hasattr(self.model, method)
            self.answers[method] = getattr(self.model, method)(self.features.test) if has_it else None
        return self.answers[method]

    def kept(self) -> Fit:
        return Fit({name: output.make(self) for name, output in self.fold.outputs.items()})


def input_tags(step: Any) -> Any:
    return get_tags(step).input_tags if hasattr(step, "__sklearn_tags__") else InputTags()


def suited(given: Matrices, step: Any) -> tuple[Any, ...]:
    """Copies of both sides, since a step may change its input in place, and dense ones if it needs that."""
    sides = given.train, given.test
    if not sparse.issparse(given.train) or _takes_sparse(step):
        return tuple(side.copy("K") if isinstance(side, np.ndarray) else side.copy() for side in sides)
    rows, columns = given.train.shape[0] + given.test.shape[0], given.train.shape[1]
    if rows * columns * 8 > limits.DENSE_BYTES:
        raise MemoryError(
            f"It needs dense input, and {rows:,} x {columns:,} numbers are over the limit of "
            f"{limits.DENSE_BYTES // limits.GIB} GiB. Put TruncatedSVD or SelectKBest before it."
        )
    return tuple(side.toarray() for side in sides)


def _takes_sparse(step: Any) -> bool:
    if type(step).__name__ == "PCA" and not isinstance(step.n_components, int):
        return False  # Its sparse solver can't keep all components, nor a share of the variance.
    return bool(input_tags(step).sparse)
