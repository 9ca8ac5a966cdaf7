"""Where the fit loop asks for a shortcut.

A shortcut applies only to the arguments that it lists, so it declines any that scikit-learn adds later.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from sklearn import config_context

from reportgen.files import canonical
from reportgen.fitting.estimators import Estimator
from reportgen.fitting.fold import Fold, Matrices, watching
from reportgen.fitting.pipeline import Apply, Input
from reportgen.fitting.shortcuts import forest, kernel, margins, neighbours, tokens
from reportgen.fitting.validation import check_values
from reportgen.results.records import Fit

# How scikit-learn refuses input. The plain path then meets the same error, and reports it as usual.
REFUSALS = (ValueError, TypeError, MemoryError)
ANSWERED = {"predicted", "score", "probabilities"}  # the outputs that need no fitted model


class Shortcut(NamedTuple):
    fit: Callable[[Fold, list[Any], Matrices], Iterable[Fit | None]]
    """Gets a family of unfitted models. Gives a fit or None for each in turn, or nothing to decline all."""
    estimators: Sequence[str]
    arguments: Collection[str]
    free: str = ""  # the argument in which the members of a family may differ


SHORTCUTS = [
    Shortcut(
        forest.fit, ["RandomForestClassifier", "ExtraTreesClassifier"], forest.ARGUMENTS, "n_estimators"
    ),
    Shortcut(neighbours.fit, ["KNeighborsClassifier"], neighbours.ARGUMENTS, "n_neighbors"),
    Shortcut(kernel.fit, ["SVC"], kernel.ARGUMENTS, "C"),
    Shortcut(
        margins.fit,
        ["SVC", "NuSVC", "AdaBoostClassifier", "HistGradientBoostingClassifier"],
        margins.ARGUMENTS,
    ),
]
VECTORIZERS = {
    "CountVectorizer": tokens.count_vectorizer,
    "TfidfVectorizer": tokens.tfidf_vectorizer,
    "TagNgrams": tokens.tag_ngrams,
    "CommonWords": tokens.common_words,
}


def transform(fold: Fold, node: Apply) -> Matrices | None:
    """The node's features, or None to decline."""
    estimator, texts = node.estimator, node.parent
    vectorize = VECTORIZERS.get(_library_name(estimator))
    if not vectorize or fold.needs_names or not isinstance(texts, Input) or texts.form != "values":
        return None
    if tokens.knows(estimator.args) and _is_valid(estimator):
        with suppress(*REFUSALS), config_context(skip_parameter_validation=True, assume_finite=True):
            return vectorize(fold, fold.build(estimator), texts)
    return None


def fit(fold: Fold, estimators: Sequence[Estimator], given: Matrices) -> dict[Estimator, Fit]:
    """Fits for any of the estimators that share these features. The others take the plain path."""
    fits: dict[Estimator, Fit] = {}
    for shortcut in SHORTCUTS if fold.outputs.keys() <= ANSWERED else ():
        for family in _families(shortcut, [each for each in estimators if each not in fits]):
            found = {}
            with watching() as watch, suppress(*REFUSALS), config_context(skip_parameter_validation=True):
                made = zip(family, shortcut.fit(fold, list(map(fold.build, family)), given), strict=False)
                found = {estimator: fit for estimator, fit in made if fit}
            for estimator, one in found.items():
                fits[estimator] = replace(one, **vars(replace(watch, seconds=watch.seconds / len(found))))
    return fits


def _families(shortcut: Shortcut, estimators: list[Estimator]) -> Iterable[list[Estimator]]:
    families: dict[str, list[Estimator]] = {}
    for estimator in (each for each in estimators if _library_name(each) in shortcut.estimators):
        fixed = {key: value for key, value in estimator.args.items() if key != shortcut.free}
        if set(fixed).issubset(shortcut.arguments) and _is_valid(estimator):
            families.setdefault(canonical([_library_name(estimator), fixed]), []).append(estimator)
    return families.values()


def _library_name(estimator: Estimator) -> str:
    """Empty for a class of the user's, which may have any name and override anything."""
    kind = estimator.type
    return str(kind.__name__) if kind.__module__.startswith(("sklearn.", "reportgen.")) else ""


@lru_cache(maxsize=4096)
def _is_valid(estimator: Estimator) -> bool:
    """Once for all folds, since on a small training set this takes longer than a fit."""
    try:
        check_values(estimator.build(0, ()))
    except REFUSALS:
        return False
    return True
