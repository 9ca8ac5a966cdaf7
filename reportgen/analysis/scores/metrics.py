"""The metrics. Each tallies predictions into cells, and is a formula on the cells' sums.

So one `bincount` scores many settings, and a bootstrap or permutation only weighs the same tallies anew.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.analysis.prose.words import decimals_for
from reportgen.analysis.scores import formulas
from reportgen.analysis.scores.formulas import Counts, Moments, defined_mean, ratio
from reportgen.results.records import Floats, Ints, Predictions, partition
from reportgen.spec.base import Problem

FAILED = "failed"
NO_PROBABILITIES = "the model gives no probabilities"
ONE_ITEM_FOLDS = "leave-one-out has no two scores of one fit to rank; use repeated k-fold"


class Tally(NamedTuple):
    cells: Ints  # settings x predictions x the cells that one prediction adds to
    weights: Floats  # what it adds; broadcasts to `cells`
    shape: tuple[int, ...]  # of one setting's cells

    def sums(self) -> Floats:
        settings, size = len(self.cells), math.prod(self.shape)
        cells = self.cells + size * np.arange(settings)[:, None, None]
        sums = np.bincount(cells.ravel(), np.broadcast_to(self.weights, cells.shape).ravel(), settings * size)
        return sums.astype(float, copy=False).reshape(settings, *self.shape)


@dataclass(frozen=True)
class Metric(ABC):
    name: str
    label: str
    _: KW_ONLY
    needs: str = "predicted"  # the output that it is computed from
    accepts: Problem = "classification"
    undefined: str = "there are no test items"  # why the formula can give NaN
    per_class: bool = False
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0, 1)
    has_unit: bool = False  # whether it is in the target's unit

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    def decimals(self, values: Iterable[float]) -> int:
        """How many to show of values that stand together."""
        return decimals_for(values) if self.has_unit else 3

    def unit(self, values: Iterable[float]) -> float:
        """What differences between these values are small or large against."""
        return float(np.nanmedian(np.abs([*values])) or 1) if self.has_unit else 1.0

    def parts(self, predictions: Predictions) -> list[Ints]:
        """The predictions that are tallied together. The value is the mean over the parts that have one."""
        return [np.arange(len(predictions.truth))]

    @abstractmethod
    def tally(self, predictions: Predictions, levels: int | None = None) -> Tally:
        """`levels` asks for at most so many cells of scores, whatever the number of predictions."""

    @abstractmethod
    def columns(self, sums: Floats, positive: int | None) -> Floats:
        """Values whose mean over the last axis, where defined, is the overall value of one part."""

    def classes(self, sums: Floats) -> Floats:
        """Each class's value for one part, if the metric is `per_class`."""
        return self.columns(sums, None)

    def obstacles(self, predictions: Predictions) -> dict[str, Any]:
        """Reasons for having no value whatever the formula says, each with the settings it holds for."""
        return {FAILED: predictions.failed}

    def values(self, predictions: Predictions, by_class: bool = False) -> Floats:
        """A value for each setting, or for each setting and class. NaN is undefined."""
        width = len(predictions.target.classes) if by_class else 1
        parts = [
            self.classes(sums) if by_class else self.columns(sums, predictions.target.positive)
            for sums in (self.tally(predictions.take(part)).sums() for part in self.parts(predictions))
        ] or [np.full((len(predictions.predicted), width), np.nan)]
        values = defined_mean(np.array(parts), axis=0)
        for blocked in self.obstacles(predictions).values():
            values[blocked] = np.nan
        return values if by_class else defined_mean(values)

    def fold_values(self, whole: Predictions) -> Iterator[Floats]:
        """For tests over folds. A mean over classes is another metric in a fold that lacks one of them."""
        over_classes = self.name == "balanced_accuracy" or (self.per_class and whole.target.positive is None)
        for fold in whole.folds():
            is_other = over_classes and len(np.unique(fold.truth)) < len(np.unique(whole.truth))
            yield np.full(len(whole.predicted), np.nan) if is_other else self.values(fold)

    def reasons(self, predictions: Predictions, values: Floats) -> NDArray[np.object_]:
        """For each of `values`, why it is undefined, or an empty text."""
        reasons = np.full(values.shape, "", dtype=object)
        reasons[np.isnan(values)] = self.undefined
        for reason, blocked in reversed(self.obstacles(predictions).items()):
            reasons[blocked] = reason
        return reasons


@dataclass(frozen=True)
class CountMetric(Metric):
    """From the confusion matrix, pooled over the folds."""

    formula: Callable[[Counts], Floats]
    ignored: float = math.nan  # what a class that occurs, yet has no value, counts in the macro average

    def tally(self, predictions: Predictions, levels: int | None = None) -> Tally:
        truth, classes = predictions.truth, len(predictions.target.classes)
        hit_or_missed = truth + classes * (predictions.predicted != truth).astype(np.intp)
        called = 2 * classes + predictions.predicted.astype(np.intp).clip(0)
        return Tally(np.stack([hit_or_missed, called], axis=-1), np.ones(1), (3, classes))

    def classes(self, sums: Floats) -> Floats:
        return self.formula(_counts(sums))

    def columns(self, sums: Floats, positive: int | None) -> Floats:
        counts = _counts(sums)
        values = self.formula(counts)
        if not self.per_class:
            return values[..., None]
        if positive is not None:
            return values[..., [positive]]
        values = np.where(np.isnan(values) & (counts.actual > 0), self.ignored, values)
        return defined_mean(np.where(counts.actual + counts.called > 0, values, np.nan))[..., None]


def _counts(sums: Floats) -> Counts:
    hits, missed, called = np.moveaxis(sums, -2, 0)
    return Counts(hits, hits + missed, called)


@dataclass(frozen=True)
class RankingMetric(Metric):
    """From the order of the scores. Those of different fits share no scale, so each fold is a part."""

    formula: Callable[[Floats, Floats], Floats]
    _: KW_ONLY
    undefined: str = "no fold tests items both of the class and outside it"
    per_class: bool = True
    needs: str = "score"

    def parts(self, predictions: Predictions) -> list[Ints]:
        return [part for part in partition(predictions.fold) if len(part) > 1]

    def tally(self, predictions: Predictions, levels: int | None = None) -> Tally:
        ranks, size = _doubled_ranks(predictions.class_scores), 2 * len(predictions.truth)
        if levels is not None and size > levels:
            # The square root keeps the top of the ranking fine, where precision is decided.
            ranks = (levels * np.sqrt(ranks / size)).astype(np.intp)
        classes, size = np.arange(len(predictions.target.classes)), levels or size
        is_negative = predictions.truth[:, None] != classes
        return Tally((2 * classes + is_negative) * size + ranks, np.ones(1), (len(classes), 2, size))

    def columns(self, sums: Floats, positive: int | None) -> Floats:
        sums = sums if positive is None else sums[..., positive : positive + 1, :, :]
        return self.formula(sums[..., 0, :], sums[..., 1, :])

    def obstacles(self, predictions: Predictions) -> dict[str, Any]:
        return super().obstacles(predictions) | {
            ONE_ITEM_FOLDS: np.bincount(predictions.fold).max() == 1 < len(predictions.fold),
            NO_PROBABILITIES: np.isnan(predictions.class_scores).any(axis=(1, 2)),
        }


def _doubled_ranks(scores: Floats) -> Ints:
    """Twice each score's rank along axis 1, from 0 for the highest. Ties get their mean rank."""
    order = np.argsort(-scores, axis=1)
    ordered = np.take_along_axis(scores, order, axis=1)
    position = np.arange(scores.shape[1])[:, None]
    first = np.where(ordered != np.roll(ordered, 1, axis=1), position, 0)
    last = np.where(ordered != np.roll(ordered, -1, axis=1), position, position[-1])
    both = np.maximum.accumulate(first, axis=1) + np.minimum.accumulate(last[:, ::-1], axis=1)[:, ::-1]
    ranks = np.empty_like(order)
    np.put_along_axis(ranks, order, both, axis=1)
    return ranks


@dataclass(frozen=True)
class LogLoss(Metric):
    """The mean over all predictions, with probabilities clipped as scikit-learn clips them."""

    def tally(self, predictions: Predictions, levels: int | None = None) -> Tally:
        epsilon = np.finfo(float).eps
        losses = -np.log(_of_truth(predictions).clip(epsilon, 1 - epsilon))
        weights = np.stack([losses, np.ones_like(losses)], axis=-1)
        return Tally(np.broadcast_to([0, 1], weights.shape), weights, (2,))

    def columns(self, sums: Floats, positive: int | None) -> Floats:
        return ratio(sums[..., :1], sums[..., 1:])

    def obstacles(self, predictions: Predictions) -> dict[str, Any]:
        return super().obstacles(predictions) | {NO_PROBABILITIES: np.isnan(_of_truth(predictions)).any(1)}


def _of_truth(predictions: Predictions) -> Floats:
    truth = predictions.truth
    return predictions.probabilities[:, np.arange(len(truth)), truth].astype(float)


@dataclass(frozen=True)
class NumberMetric(Metric):
    """From true and predicted numbers, pooled over the folds."""

    formula: Callable[[Moments], Floats]
    _: KW_ONLY
    accepts: Problem = "regression"

    def tally(self, predictions: Predictions, levels: int | None = None) -> Tally:
        weights = np.stack(Moments.of(predictions.truth, predictions.predicted), axis=-1)
        return Tally(
            np.broadcast_to(np.arange(weights.shape[-1]), weights.shape), weights, weights.shape[-1:]
        )

    def columns(self, sums: Floats, positive: int | None) -> Floats:
        return self.formula(Moments(*np.moveaxis(sums, -1, 0)))[..., None]


class ExplainedVariance(NumberMetric):
    def fold_values(self, whole: Predictions) -> Iterator[Floats]:
        """Against the variance of all test items, so that the folds' values average to the score."""
        for fold in whole.folds():
            yield 1 - ratio(((fold.predicted - fold.truth) ** 2).mean(axis=1), whole.truth.var())


@dataclass(frozen=True)
class Correlation(NumberMetric):
    _: KW_ONLY
    of_ranks: bool = False
    undefined: str = "the predictions or the true values are all equal"
    bounds: tuple[float, float] = (-1, 1)

    def tally(self, predictions: Predictions, levels: int | None = None) -> Tally:
        if self.of_ranks:
            ranks = _doubled_ranks(np.vstack([predictions.truth, predictions.predicted])[..., None])[..., 0]
            predictions = replace(predictions, truth=ranks[0] / 2, outputs={"predicted": ranks[1:] / 2})
        return super().tally(predictions)

    def obstacles(self, predictions: Predictions) -> dict[str, Any]:
        """The baseline's means differ between the folds only by what each fold leaves out."""
        baselines = [i for i, setting in enumerate(predictions.settings) if setting.is_baseline]
        return super().obstacles(predictions) | {"a constant has no correlation": baselines}


def _class_metric(
    name: str, formula: Callable[[Counts], Floats], undefined: str, ignored: float = math.nan
) -> Metric:
    return CountMetric(name, name.replace("f1", "F1"), formula, ignored, undefined=undefined, per_class=True)


METRICS: dict[str, Metric] = {
    metric.name: metric
    for metric in (
        CountMetric("accuracy", "accuracy", formulas.accuracy),
        CountMetric("balanced_accuracy", "balanced accuracy", formulas.balanced_accuracy),
        # Ignoring a class must not flatter a model.
        _class_metric("precision", formulas.precision, "the class was never predicted", ignored=0),
        _class_metric("recall", formulas.recall, "no test item has the class"),
        _class_metric("sensitivity", formulas.recall, "no test item has the class"),
        _class_metric("specificity", formulas.specificity, "every test item has the class"),
        _class_metric("f1", formulas.f1, "the class was neither tested nor predicted"),
        CountMetric(
            "mcc", "MCC", formulas.mcc, undefined="one class only was predicted or tested", bounds=(-1, 1)
        ),
        CountMetric("kappa", "kappa", formulas.kappa, undefined="only one class occurs", bounds=(-1, 1)),
        RankingMetric("roc_auc", "ROC AUC", formulas.roc_auc),
        RankingMetric("average_precision", "average precision", formulas.average_precision),
        RankingMetric("break_even", "break-even point", formulas.break_even),
        LogLoss("log_loss", "log loss", needs="probabilities", higher_is_better=False, bounds=(0, math.inf)),
        NumberMetric(
            "rmse", "RMSE", formulas.rmse, higher_is_better=False, bounds=(0, math.inf), has_unit=True
        ),
        NumberMetric("mae", "MAE", formulas.mae, higher_is_better=False, bounds=(0, math.inf), has_unit=True),
        ExplainedVariance(
            "r2", "R²", formulas.r2, undefined="the true values are all equal", bounds=(-math.inf, 1)
        ),
        Correlation("pearson", "Pearson’s r", formulas.correlation),
        Correlation("spearman", "Spearman’s ρ", formulas.correlation, of_ranks=True),
    )
}
