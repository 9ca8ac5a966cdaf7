"""Where the fit loop asks for a shortcut."""

from collections.abc import Sequence

from reportgen.evaluation.estimators import Estimator
from reportgen.evaluation.fold import Fold, Matrices
from reportgen.evaluation.pipeline import Apply
from reportgen.results.records import Fit


def transform(fold: Fold, node: Apply) -> Matrices | None:
    """The node's features, or None to decline."""
    return None


def classify(fold: Fold, estimators: Sequence[Estimator], given: Matrices) -> dict[Estimator, Fit]:
    """Fits for any of the classifiers that share these features. The others take the plain path."""
    return {}
