"""Two learners see one column each. With columns of the same signal, they are equally good."""

import numpy as np
import pytest

from reportgen.analysis.inference.designs import Trial, over_data_sets
from reportgen.analysis.scores.metrics import METRICS
from reportgen.results.records import Block, Split, Task
from reportgen.spec.source import WHOLE
from reportgen.targets.classes import Classes

ITEMS = 200
ROWS = np.arange(ITEMS)
TRUTH = ROWS % 2
FOLDS, ONE_TEST_SET = np.split(ROWS, 10), [ROWS[:100]]


def within(tests, name, groups=None):
    splits = tuple(Split(ITEMS, test, fold=fold) for fold, test in enumerate(tests))
    task = Task("", "", "", Classes(("a", "b"), 1), ROWS, TRUTH, groups, splits)
    rows = np.concatenate(tests)

    def simulate(random, signals):
        noise = random.normal(size=(2, ITEMS))
        columns = np.outer(signals, TRUTH) + (
            noise if groups is None else 0.8 * noise[:, groups] + 0.6 * noise[:, ::-1]
        )
        scores = np.hstack([nearest_mean(columns, split.train, split.test) for split in splits])
        outputs = {"predicted": (scores > 0).astype(int), "score": scores}
        predictions = Block(
            task.target,
            TRUTH[rows],
            rows // len(tests[0]),
            outputs,
            task=task,
            size=WHOLE,
            repeat=0,
            rows=rows,
        )
        means = METRICS[name].values(predictions)
        return Trial([predictions], METRICS[name], means, False, 0).infer()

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
