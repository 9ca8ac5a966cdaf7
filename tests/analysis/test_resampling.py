import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as oracle

from reportgen.analysis.inference import resampling
from reportgen.analysis.inference.resampling import Resampler
from reportgen.analysis.scores.metrics import METRICS
from tests.tables import predictions_of


def resampler(name, scores, truth, units=None):
    predictions = predictions_of(truth, (scores > 0).astype(int), score=scores)
    return Resampler(
        METRICS[name], [predictions], [np.arange(len(truth)) if units is None else units], seed=0
    )


def noisy(items, *noises):
    truth = np.arange(items) % 2
    return truth - 0.5 + np.random.default_rng(1).normal(size=(len(noises), items)) * np.c_[
        list(noises)
    ], truth


@pytest.mark.parametrize(
    ("name", "function"), [("f1", oracle.f1_score), ("average_precision", oracle.average_precision_score)]
)
def test_few_items_give_the_exact_p_of_scipy(name, function):
    scores, truth = noisy(7, 0.2, 3)
    outputs = scores > 0 if name == "f1" else stats.rankdata(scores, axis=1)
    expected = stats.permutation_test(
        outputs.astype(float),
        lambda a, b: function(truth, a) - function(truth, b),
        permutation_type="samples",
    )
    assert resampler(name, scores, truth).permutation() == [
        pytest.approx((expected.statistic, expected.pvalue))
    ]


def test_random_swaps_come_near_mcnemars_p():
    scores, truth = noisy(200, 0.7, 1)
    first, second = (scores > 0) == truth
    expected = stats.binomtest(np.sum(first & ~second), np.sum(first != second)).pvalue
    assert resampler("accuracy", scores, truth).permutation()[0].p == pytest.approx(expected, abs=0.03)


def test_copies_in_one_group_add_no_evidence():
    scores, truth = noisy(40, 0.4, 1)
    copied = resampler("f1", scores.repeat(5, axis=1), truth.repeat(5), np.arange(40).repeat(5))
    assert copied.permutation()[0] == pytest.approx(resampler("f1", scores, truth).permutation()[0])


def test_the_order_of_the_settings_changes_no_p():
    scores, truth = noisy(80, 0.4, 0.6, 1)
    forward, backward = (resampler("roc_auc", rows, truth).permutation() for rows in (scores, scores[::-1]))
    assert [outcome.p for outcome in forward] == [outcome.p for outcome in backward[::-1]]


def test_many_pairs_get_enough_swaps_to_pass_holms_correction(monkeypatch):
    test = resampler("f1", *noisy(60, 0.01, *[5] * 19))
    assert min(outcome.p for outcome in test.permutation()) * 190 < 0.05
    monkeypatch.setattr(resampling, "WORK", 1e6)
    assert test.smallest_p * 190 > 0.05


@pytest.mark.parametrize("name", ["roc_auc", "average_precision", "break_even"])
def test_shared_levels_hardly_move_a_large_folds_value(name):
    scores, truth = noisy(3000, 1)
    exact = METRICS[name].values(predictions_of(truth, truth[None], score=scores))
    assert resampler(name, scores, truth).observed == pytest.approx(exact, abs=0.003)


def test_the_bootstrap_of_a_share_is_near_its_normal_interval():
    test = resampler("accuracy", *noisy(1000, 1))
    margin = 1.96 * np.sqrt(test.observed[0] * (1 - test.observed[0]) / 1000)
    assert np.quantile(test.bootstrapped[0], [0.025, 0.975]) == pytest.approx([-margin, margin], rel=0.15)
