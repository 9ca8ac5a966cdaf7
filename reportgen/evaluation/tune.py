"""Choosing parameters by cross-validation inside a training set."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.metrics import METRICS, score
from reportgen.errors import DataError
from reportgen.evaluation.fit import failed, fit_all
from reportgen.evaluation.fold import Fold, StepError
from reportgen.evaluation.pipeline import Apply, with_params
from reportgen.evaluation.splits import cross_validation
from reportgen.files import canonical
from reportgen.results.records import Fit, Ints
from reportgen.spec.models import INNER_FOLDS, Params
from reportgen.spec.views import RANKING_METRICS


@dataclass(frozen=True)
class Search:
    pipeline: Apply
    grid: Sequence[Params]
    metric: str
    positive: int | None

    def fit(self, fold: Fold, groups: Ints | None) -> Fit:
        """Like `GridSearchCV`: the best mean over the inner folds wins, and among equals the first."""
        start = time.perf_counter()
        candidates = [with_params(self.pipeline, params) for params in self.grid]
        try:
            best = self._best(fold, groups, candidates)
        except (ValueError, DataError) as error:  # The training set may be too small to be split.
            return failed(fold, StepError("tune", error))
        fit = fit_all(fold, [candidates[best]])[candidates[best]]
        return replace(fit, chosen=canonical(self.grid[best]), seconds=time.perf_counter() - start)

    def _best(self, fold: Fold, groups: Ints | None, candidates: list[Apply]) -> int:
        scores, cause = [], f"{self.metric} is undefined in every inner fold."
        for test in next(cross_validation(fold.labels, groups, INNER_FOLDS, fold.seed)):
            fits = fit_all(self._inner(fold, test), candidates)
            scores.append([self._score(fits[candidate], fold, test) for candidate in candidates])
            cause = next((f"{fit.failure}: {fit.message}" for fit in fits.values() if fit.failure), cause)
        table = np.array(scores)
        table = table[np.isfinite(table).any(axis=1)]  # Such a fold says nothing about any candidate.
        means = np.where(np.isnan(table), -np.inf, table).mean(axis=0) if len(table) else np.array([-np.inf])
        if means.max() == -np.inf:
            raise ValueError(f"No candidate could be scored. {cause}")
        return int(means.argmax())

    def _inner(self, fold: Fold, test: Ints) -> Fold:
        is_scored = self.metric in RANKING_METRICS and len(fold.classes) == 2
        return replace(
            fold,
            train=np.delete(fold.train, test),
            test=fold.train[test],
            labels=np.delete(fold.labels, test),
            scored_class=fold.scored_class if is_scored else None,
            probabilities=self.metric in (*RANKING_METRICS, "log_loss") and not is_scored,
        )

    def _score(self, fit: Fit, fold: Fold, test: Ints) -> float:
        if fit.failure:
            return np.nan
        outcome = fit.predicted, fit.score, fit.probabilities
        value = score(self.metric, fold.labels[test], *outcome, len(fold.classes), self.positive)
        return METRICS[self.metric].sign * value
