from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from sklearn import metrics as oracle

from reportgen.analysis.scores.metrics import FAILED, METRICS, NO_PROBABILITIES, ONE_ITEM_FOLDS
from reportgen.spec.views import MetricName
from reportgen.views.confusion import belief, error_impact
from tests.tables import predictions_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def random_predictions(classes, positive=None, folds=3, items=90):
    """Three settings whose probabilities are coarse, so that they tie."""
    random = np.random.default_rng(classes)
    truth = np.arange(items) % classes
    weights = random.integers(1, 5, (3, items, classes)) + 2 * (truth[:, None] == np.arange(classes))
    probabilities = (weights / weights.sum(axis=2, keepdims=True)).round(12)
    scores = probabilities[..., 1 if positive is None else positive] if classes == 2 else None
    fold = np.arange(items) * folds // items
    return predictions_of(
        truth, weights.argmax(axis=2), classes, positive, fold, score=scores, probabilities=probabilities
    )


def labelled(truth, predicted, classes, positive=None):
    return predictions_of(truth, [predicted], classes, positive)


def value_and_reason(name, predictions):
    values = METRICS[name].values(predictions)
    return values[0], METRICS[name].reasons(predictions, values)[0]


def test_the_schema_names_the_registered_metrics():
    assert list(get_args(MetricName)) == list(METRICS)


@pytest.mark.parametrize(("classes", "positive"), [(2, None), (2, 0), (2, 1), (5, None), (5, 3)])
def test_pooled_metrics_agree_with_scikit_learn(classes, positive):
    predictions = random_predictions(classes, positive)
    truth, labels = predictions.truth, range(classes) if positive is None else [positive]
    for i, predicted in enumerate(predictions.predicted):
        precision, recall, f1, _ = oracle.precision_recall_fscore_support(
            truth, predicted, labels=labels, average="macro"
        )
        expected = {
            "accuracy": oracle.accuracy_score(truth, predicted),
            "balanced_accuracy": oracle.balanced_accuracy_score(truth, predicted),
            "precision": precision,
            "recall": recall,
            "sensitivity": recall,
            "specificity": np.mean([oracle.recall_score(truth != c, predicted != c) for c in labels]),
            "f1": f1,
            "mcc": oracle.matthews_corrcoef(truth, predicted),
            "kappa": oracle.cohen_kappa_score(truth, predicted),
            "log_loss": oracle.log_loss(truth, predictions.probabilities[i]),
        }
        assert {name: METRICS[name].values(predictions)[i] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(("classes", "positive"), [(2, None), (2, 0), (2, 1), (5, None), (5, 3)])
@pytest.mark.parametrize(
    ("name", "function"),
    [("roc_auc", oracle.roc_auc_score), ("average_precision", oracle.average_precision_score)],
)
def test_ranking_metrics_are_scikit_learns_averaged_over_the_folds(classes, positive, name, function):
    predictions = random_predictions(classes, positive)
    by_class = np.mean(
        [
            [function(fold.truth == c, fold.probabilities[0, :, c]) for c in range(classes)]
            for fold in predictions.folds()
        ],
        axis=0,
    )
    assert METRICS[name].values(predictions, by_class=True)[0] == pytest.approx(by_class)
    assert METRICS[name].values(predictions)[0] == pytest.approx(
        by_class.mean() if positive is None else by_class[positive]
    )


@pytest.mark.parametrize(
    ("scores", "expected"), [([9, 8, 7, 6, 5, 4], 2 / 3), ([1] * 6, 1 / 2), ([9, 8, 7, 7, 5, 4], 1.5 / 3)]
)
def test_break_even_is_the_precision_of_as_many_items_as_there_are_positives(scores, expected):
    truth = np.array([1, 0, 1, 0, 0, 1])
    assert METRICS["break_even"].values(
        predictions_of(truth, [truth], score=np.array([scores], float))
    ) == pytest.approx([expected])


def test_a_class_that_is_not_tested_has_no_recall_and_shifts_no_other():
    predictions = labelled([0, 0, 2, 2], [0, 1, 2, 2], 3)
    values = METRICS["recall"].values(predictions, by_class=True)
    np.testing.assert_equal(values, [[0.5, np.nan, 1]])
    assert METRICS["recall"].reasons(predictions, values).tolist() == [["", "no test item has the class", ""]]
    assert METRICS["recall"].values(predictions) == 0.75


def test_a_class_that_is_never_predicted_counts_as_precision_zero_only_in_the_macro_average():
    assert value_and_reason("precision", labelled([0, 0, 1, 1], [0, 0, 0, 0], 3)) == (0.25, "")
    value, reason = value_and_reason("precision", labelled([0, 0, 1, 1], [0, 0, 0, 0], 2, positive=1))
    assert np.isnan(value)
    assert reason == "the class was never predicted"


def test_folds_without_both_classes_are_skipped():
    truth, fold = np.array([0, 1, 0, 0]), np.array([0, 0, 1, 1])
    predictions = predictions_of(truth, [truth], fold=fold, score=np.array([[0.1, 0.2, 0.9, 0.8]]))
    assert [
        METRICS[name].values(predictions)[0] for name in ("roc_auc", "average_precision", "break_even")
    ] == [1, 1, 1]


@pytest.mark.parametrize(
    ("name", "predictions", "reason"),
    [
        ("roc_auc", random_predictions(2, folds=90), ONE_ITEM_FOLDS),
        ("roc_auc", labelled([0, 1, 2], [0, 1, 2], 3), NO_PROBABILITIES),
        ("log_loss", labelled([0, 1], [0, 1], 2), NO_PROBABILITIES),
        ("mcc", labelled([0, 1], [0, 0], 2), METRICS["mcc"].undefined),
    ],
)
def test_undefined_values_have_a_reason_and_are_never_zero(name, predictions, reason):
    np.testing.assert_equal(value_and_reason(name, predictions), (np.nan, reason))


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_one_failed_fold_fails_its_setting_alone(metric):
    sound = random_predictions(3)
    broken = replace(sound, outputs=sound.outputs | {"predicted": sound.predicted.astype(np.int16)})
    broken.predicted[1, :30] = -1
    values = metric.values(broken)
    assert metric.reasons(broken, values).tolist() == ["", FAILED, ""]
    np.testing.assert_equal(values, metric.values(sound) * [1, np.nan, 1])


def test_belief_and_error_impact_read_a_matrix_by_row_and_by_column():
    matrix = np.array([[6, 2, 0], [1, 3, 0], [3, 0, 1]])
    assert belief(matrix)[0].tolist() == [0.75, 0.25, 0]
    np.testing.assert_equal(error_impact(matrix).T, [[np.nan, 0.25, 0.75], [1, np.nan, 0], [np.nan] * 3])
