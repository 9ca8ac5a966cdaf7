"""Choosing parameters by cross-validation inside a training set."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.scores.metrics import METRICS
from reportgen.errors import DataError
from reportgen.fitting.fit import fit_all
from reportgen.fitting.fold import Fold, StepError
from reportgen.fitting.outputs import declared
from reportgen.fitting.pipeline import Apply, with_params
from reportgen.results.records import CHOSEN, Fit, Predictions, Split
from reportgen.spec.models import Params
from reportgen.targets.base import Target, Values


@dataclass(frozen=True)
class Search:
    pipeline: Apply
    grid: Sequence[Params]
    metric: str

    def fit(self, fold: Fold, inner_splits: Callable[[], list[Split]]) -> Fit:
        """Like `GridSearchCV`: the best mean over the inner folds wins, and among equals the first."""
        start = time.perf_counter()
        candidates = [with_params(self.pipeline, params) for params in self.grid]
        try:
            best = self._best(fold, inner_splits(), candidates)
        except (ValueError, DataError) as error:  # The training set may be too small to be split.
            return fold.failed(StepError("tune", error))
        fit = fit_all(fold, [candidates[best]])[candidates[best]]
        return replace(
            fit, outputs=fit.outputs | {CHOSEN: self.grid[best]}, seconds=time.perf_counter() - start
        )

    def _best(self, fold: Fold, splits: list[Split], candidates: list[Apply]) -> int:
        scores, cause = [], f"{self.metric} is undefined in every inner fold."
        outputs = declared(fold.target.outputs({"predicted", METRICS[self.metric].needs}))
        for split in splits:
            train, test, truth = fold.train[split.train], fold.train[split.test], fold.truth[split.train]
            fits = fit_all(replace(fold, train=train, test=test, truth=truth, outputs=outputs), candidates)
            scores.append(
                [self._merit(fits[each], fold.target, fold.truth[split.test]) for each in candidates]
            )
            cause = next((f"{fit.failure}: {fit.message}" for fit in fits.values() if fit.failure), cause)
        table = np.array(scores)
        table = table[np.isfinite(table).any(axis=1)]  # Such a fold says nothing about any candidate.
        means = np.where(np.isnan(table), -np.inf, table).mean(axis=0) if len(table) else np.array([-np.inf])
        if means.max() == -np.inf:
            raise ValueError(f"No candidate could be scored. {cause}")
        return int(means.argmax())

    def _merit(self, fit: Fit, target: Target, truth: Values) -> float:
        if fit.failure:
            return np.nan
        outputs = {name: values[None] for name, values in fit.outputs.items() if values is not None}
        metric, fold = METRICS[self.metric], np.zeros(len(truth), int)
        return metric.sign * float(metric.values(Predictions(target, truth, fold, outputs))[0])
