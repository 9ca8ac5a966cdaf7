"""Where the fit loop asks for a shortcut.

A shortcut that raises has declined: the plain path then meets the same error, and reports it as usual.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from sklearn import config_context

from reportgen.evaluation.estimators import Estimator
from reportgen.evaluation.fold import Fold, Matrices, watching
from reportgen.evaluation.pipeline import Apply, Input
from reportgen.evaluation.shortcuts import forest, kernel, margins, neighbours, tokens
from reportgen.files import canonical
from reportgen.results.records import Fit


@dataclass(frozen=True)
class Shortcut:
    fit: Callable[[Fold, list[Any], Matrices], Iterable[Fit | None]]
    """Gets a family of unfitted models. Gives a fit or None for each in turn, or nothing to decline all."""
    classifiers: Sequence[str]
    free: Sequence[str] = ()
    """The arguments in which the members of a family may differ."""


SHORTCUTS = [
    Shortcut(forest.fit, ["RandomForestClassifier", "ExtraTreesClassifier"], free=["n_estimators"]),
    Shortcut(neighbours.fit, ["KNeighborsClassifier"], free=["n_neighbors"]),
    Shortcut(kernel.fit, ["SVC"], free=["C"]),
    Shortcut(margins.fit, ["SVC", "NuSVC", "AdaBoostClassifier", "HistGradientBoostingClassifier"]),
]
VECTORIZERS = {
    "CountVectorizer": tokens.count_vectorizer,
    "TfidfVectorizer": tokens.tfidf_vectorizer,
    "TagNgrams": tokens.tag_ngrams,
    "CommonWords": tokens.common_words,
}


def transform(fold: Fold, node: Apply) -> Matrices | None:
    """The node's features, or None to decline."""
    vectorize = VECTORIZERS.get(_library_name(node.estimator))
    if vectorize and isinstance(node.parent, Input) and node.parent.form == "values":
        with suppress(Exception), config_context(skip_parameter_validation=True, assume_finite=True):
            return vectorize(fold, _checked(fold, node.estimator), node.parent)
    return None


def classify(fold: Fold, estimators: Sequence[Estimator], given: Matrices) -> dict[Estimator, Fit]:
    """Fits for any of the classifiers that share these features. The others take the plain path."""
    fits: dict[Estimator, Fit] = {}
    for shortcut in SHORTCUTS:
        for family in _families(fold, shortcut, [each for each in estimators if each not in fits]):
            with suppress(Exception):
                with watching() as watch, config_context(skip_parameter_validation=True):
                    made = zip(family, shortcut.fit(fold, list(family.values()), given), strict=False)
                    found = {estimator: fit for estimator, fit in made if fit}
                for estimator, fit in found.items():
                    seconds = watch.seconds / len(found)
                    fits[estimator] = replace(fit, seconds=seconds, converged=watch.converged)
    return fits


def _families(fold: Fold, shortcut: Shortcut, estimators: list[Estimator]) -> Iterable[dict[Estimator, Any]]:
    families: dict[str, dict[Estimator, Any]] = {}
    for estimator in estimators:
        if (name := _library_name(estimator)) in shortcut.classifiers:
            fixed = {key: value for key, value in estimator.args.items() if key not in shortcut.free}
            with suppress(Exception):  # One bad value must not change how its neighbours are fitted.
                model = _checked(fold, estimator)
                families.setdefault(canonical([name, fixed]), {})[estimator] = model
    return families.values()


def _library_name(estimator: Estimator) -> str:
    """Empty for a class of the user's, which may have any name and override anything."""
    kind = estimator.type
    return str(kind.__name__) if kind.__module__.startswith(("sklearn.", "reportgen.")) else ""


def _checked(fold: Fold, estimator: Estimator) -> Any:
    _check_arguments(estimator)
    return fold.build(estimator)


@lru_cache(maxsize=4096)
def _check_arguments(estimator: Estimator) -> None:
    """Once for all folds, since on a small training set this takes longer than a fit."""
    estimator.build(0, ())._validate_params()
