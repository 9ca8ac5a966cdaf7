"""The one fit loop."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from reportgen.fitting.estimators import Estimator
from reportgen.fitting.fold import Fold, Matrices, StepError, watching
from reportgen.fitting.pipeline import Apply, Input, Join, Node, lineage
from reportgen.fitting.shortcuts import registry
from reportgen.results.records import Fit


def fit_all(fold: Fold, pipelines: Iterable[Apply]) -> dict[Apply, Fit]:
    """Fit each distinct pipeline once, and each shared beginning once."""
    predictors: dict[Node, list[Estimator]] = {}
    for pipeline in dict.fromkeys(pipelines):
        predictors.setdefault(pipeline.parent, []).append(pipeline.estimator)
    uses = Counter(node for parent in predictors for node in lineage(parent))
    fits: dict[Apply, Fit] = {}
    for parent, estimators in predictors.items():
        for estimator, fit in _fit_predictors(fold, parent, estimators):
            fits[Apply(estimator, parent)] = fit
        for node in lineage(parent):
            uses[node] -= 1
            if not uses[node]:
                fold.memo.pop(node, None)
    return fits


def _fit_predictors(fold: Fold, parent: Node, estimators: list[Estimator]) -> Iterator[tuple[Estimator, Fit]]:
    try:
        with watching() as shared:
            given = features(fold, parent)
    except StepError as error:
        yield from ((estimator, fold.failed(error)) for estimator in estimators)
        return
    with watching():
        quick = registry.fit(fold, estimators, given)
    earlier = [fold.watches[node] for node in lineage(parent) if node in fold.watches]
    converged, warnings = all(one.converged for one in earlier), sum((one.warnings for one in earlier), ())
    for estimator in estimators:
        fit = quick.get(estimator) or _fit_plainly(fold, estimator, given)
        seconds = fit.seconds + shared.seconds / len(estimators)
        yield (
            estimator,
            replace(
                fit, seconds=seconds, converged=fit.converged and converged, warnings=fit.warnings + warnings
            ),
        )


def _fit_plainly(fold: Fold, estimator: Estimator, given: Matrices) -> Fit:
    try:
        with watching() as watch:
            fit = fold.fit(estimator, given)
    except (Exception, SystemExit) as error:  # An estimator may raise anything, and the other fits go on.
        return fold.failed(StepError(estimator.name, error))
    return replace(fit, **vars(watch))


def features(fold: Fold, node: Node) -> Matrices:
    """What a node gives for the training rows, on which alone it is fitted, and for the test rows."""
    if node not in fold.memo:
        try:
            with watching() as watch:
                fold.memo[node] = _compute(fold, node)
            fold.watches[node] = watch
        except StepError as error:
            fold.memo[node] = error
    if isinstance(result := fold.memo[node], StepError):
        raise result
    return result


def _compute(fold: Fold, node: Node) -> Matrices:
    if isinstance(node, Input):
        return Matrices(
            fold.inputs.take(node, fold.train), fold.inputs.take(node, fold.test), node.columns or None
        )
    try:
        if isinstance(node, Join):
            train, test, names = zip(*(features(fold, part) for part in node.parts), strict=True)
            return Matrices(
                _beside(train), _beside(test), np.concatenate(names) if fold.needs_names else None
            )
        return registry.transform(fold, node) or fold.transform(node.estimator, features(fold, node.parent))
    except StepError:
        raise
    except (Exception, SystemExit) as error:
        raise StepError(node.estimator.name if isinstance(node, Apply) else "union", error) from error


def _beside(parts: Sequence[Any]) -> Any:
    return sparse.hstack(parts, "csr") if any(map(sparse.issparse, parts)) else np.hstack(parts)
