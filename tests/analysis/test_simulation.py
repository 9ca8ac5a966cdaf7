"""Two learners see one column each. With columns of the same signal, they are equally good."""

import numpy as np
import pytest

from reportgen.analysis.designs import Trial, over_data_sets
from reportgen.analysis.metrics import METRICS
from reportgen.analysis.predictions import Predictions
from reportgen.results.records import Split, Task
from reportgen.spec.source import WHOLE

ITEMS = 200
ROWS = np.arange(ITEMS)
TRUTH = ROWS % 2
FOLDS, ONE_TEST_SET = np.split(ROWS, 10), [ROWS[:100]]


def within(tests, name, groups=None):
    splits = tuple(Split(WHOLE, 0, fold, test) for fold, test in enumerate(tests))
    task = Task("", "", "", ("a", "b"), 1, ROWS, TRUTH, groups, splits)
    rows = np.concatenate(tests)

    def simulate(random, signals):
        noise = random.normal(size=(2, ITEMS))
        columns = np.outer(signals, TRUTH) + (
            noise if groups is None else 0.8 * noise[:, groups] + 0.6 * noise[:, ::-1]
        )
        scores = np.hstack([nearest_mean(columns, task.train(split), split.test) for split in splits])
        predictions = Predictions(
            TRUTH[rows], rows // len(tests[0]), (scores > 0).astype(int), scores, None, 2, 1
        )
        means = METRICS[name].values(predictions)
        return Trial(task, WHOLE, {0: predictions}, METRICS[name], means, False, 0).infer()

    return simulate


def nearest_mean(columns, train, test):
    means = (columns[:, train[TRUTH[train] == label]].mean(axis=1, keepdims=True) for label in (0, 1))
    return np.subtract(*(np.abs(columns[:, test] - mean) for mean in means))


def across(random, signals):
    values = np.array(signals) + random.normal(size=(10, 1)) + random.normal(0, 0.5, (10, 2))
    return over_data_sets(values, np.arange(10), "data set")


DESIGNS = [
    ("corrected_t", within(FOLDS, "accuracy")),
    ("mcnemar", within(ONE_TEST_SET, "accuracy")),
    ("permutation", within(ONE_TEST_SET, "f1")),
    ("permutation", within(ONE_TEST_SET, "accuracy", groups=ROWS // 4)),
    ("wilcoxon", across),
]


def rejections(simulate, signals, runs):
    random = np.random.default_rng(0)
    tests = [simulate(random, signals).tests for _ in range(runs)]
    return {test.name for test in tests}, np.mean([test.outcomes[0].p <= 0.05 for test in tests])


@pytest.mark.parametrize(("name", "simulate"), DESIGNS)
def test_equal_models_rarely_differ_and_unequal_ones_mostly_do(name, simulate):
    names, false_alarms = rejections(simulate, [1.5, 1.5], runs=300)
    assert names == {name}
    assert false_alarms <= 0.07
    assert rejections(simulate, [2.5, 1], runs=40)[1] >= 0.8
