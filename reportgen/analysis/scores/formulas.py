"""The metrics' formulas. They work on the last axis, for any number of settings or resamples at once."""

from typing import Any, NamedTuple

import numpy as np

from reportgen.results.records import Floats


def ratio(numerator: Any, denominator: Any) -> Floats:
    """NaN where the denominator is zero."""
    return np.asarray(numerator / np.where(denominator == 0, np.nan, denominator))


def defined_mean(values: Floats, axis: int = -1) -> Floats:
    return ratio(np.nansum(values, axis), np.sum(~np.isnan(values), axis))


class Counts(NamedTuple):
    """The diagonal and the margins of a confusion matrix, which is all that its metrics need."""

    hits: Floats
    actual: Floats
    called: Floats


def accuracy(counts: Counts) -> Floats:
    return ratio(counts.hits.sum(-1), counts.actual.sum(-1))


def precision(counts: Counts) -> Floats:
    return ratio(counts.hits, counts.called)


def recall(counts: Counts) -> Floats:
    return ratio(counts.hits, counts.actual)


def balanced_accuracy(counts: Counts) -> Floats:
    return defined_mean(recall(counts))


def specificity(counts: Counts) -> Floats:
    negatives = counts.actual.sum(-1, keepdims=True) - counts.actual
    return ratio(negatives - counts.called + counts.hits, negatives)


def f1(counts: Counts) -> Floats:
    return ratio(2 * counts.hits, counts.actual + counts.called)


def mcc(counts: Counts) -> Floats:
    """Gorodkin's form, for any number of classes."""
    hits, actual, called = counts
    spread = _disagreement(actual, actual) * _disagreement(called, called)
    return ratio(_disagreement(actual, called) - actual.sum(-1) * (actual - hits).sum(-1), np.sqrt(spread))


def kappa(counts: Counts) -> Floats:
    hits, actual, called = counts
    return 1 - ratio(actual.sum(-1) * (actual - hits).sum(-1), _disagreement(actual, called))


def _disagreement(first: Floats, second: Floats) -> Floats:
    """Of all pairs with one label from each margin, how many differ."""
    return np.asarray(first.sum(-1) * second.sum(-1) - (first * second).sum(-1))


# The ranking metrics get the positives and the negatives at each score, from the highest down.


def roc_auc(positives: Floats, negatives: Floats) -> Floats:
    above = positives.cumsum(-1) - positives / 2
    return ratio((negatives * above).sum(-1), positives.sum(-1) * negatives.sum(-1))


def average_precision(positives: Floats, negatives: Floats) -> Floats:
    precisions = positives.cumsum(-1) / np.maximum((positives + negatives).cumsum(-1), 1)
    return _over_positives(precisions, positives, negatives)


def break_even(positives: Floats, negatives: Floats) -> Floats:
    """Precision equals recall when as many items are taken as there are positives. Ties count pro rata."""
    items = positives + negatives
    room = positives.sum(-1, keepdims=True) - items.cumsum(-1) + items
    return _over_positives(np.clip(room / np.maximum(items, 1), 0, 1), positives, negatives)


def _over_positives(values: Floats, positives: Floats, negatives: Floats) -> Floats:
    """Without negatives there is nothing to rank, so the mean is undefined and not perfect."""
    return ratio((positives * values).sum(-1), positives.sum(-1) * negatives.any(-1))


class Moments(NamedTuple):
    """Sums over the predictions, which is all that the metrics of numbers need."""

    items: Floats
    absolute_errors: Floats
    squared_errors: Floats
    truth: Floats
    predicted: Floats
    truth_squares: Floats
    predicted_squares: Floats
    products: Floats

    @classmethod
    def of(cls, truth: Floats, predicted: Floats) -> "Moments":
        """Each prediction's share. The values are centred, so that large ones don't drown their spread."""
        errors, truth, predicted = predicted - truth, truth - truth.mean(), predicted - truth.mean()
        terms = 1.0, np.abs(errors), errors**2, truth, predicted, truth**2, predicted**2, truth * predicted
        return cls(*np.broadcast_arrays(*terms))


def rmse(sums: Moments) -> Floats:
    return np.sqrt(ratio(np.maximum(sums.squared_errors, 0), sums.items))


def mae(sums: Moments) -> Floats:
    return ratio(sums.absolute_errors, sums.items)


def r2(sums: Moments) -> Floats:
    return 1 - ratio(sums.squared_errors, _scatter(sums.truth, sums.truth_squares, sums.items))


def correlation(sums: Moments) -> Floats:
    of_truth = _scatter(sums.truth, sums.truth_squares, sums.items)
    of_predicted = _scatter(sums.predicted, sums.predicted_squares, sums.items)
    shared = sums.products - ratio(sums.truth * sums.predicted, sums.items)
    return ratio(shared, np.sqrt(of_truth) * np.sqrt(of_predicted)).clip(-1, 1)


def _scatter(total: Floats, squares: Floats, items: Floats) -> Floats:
    """The sum of squares around the mean; exactly zero where only rounding is left."""
    scatter = squares - ratio(total**2, items)
    return np.where(scatter > 1e-10 * squares, scatter, 0)
