import csv
import io

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as oracle
from sklearn.datasets import make_classification

from reportgen.analysis import export
from reportgen.views.confusion import _matrix_of

pytestmark = pytest.mark.filterwarnings("ignore:.*failed in")

EXPERIMENT = """
data: d.csv
features: {some: {columns: [x0, x1]}, more: {columns: [x0, x1, x2, note]}}
models: {nb: GaussianNB, broken: MultinomialNB}
split: {folds: 3, repeats: 2}
slices: site
metrics: [accuracy, f1]
"""


@pytest.fixture(scope="module")
def sandbox(new_sandbox):
    columns, labels = make_classification(60, 5, n_informative=3, n_classes=3, random_state=0)
    table = pd.DataFrame(columns).add_prefix("x").assign(label=np.array(["01", "NA", "=1"])[labels])
    sandbox = new_sandbox()
    sandbox.write(
        "d.csv", table.assign(site=np.resize(["p", "q"], 60), note=np.resize(["secret", "other"], 60))
    )
    return sandbox


@pytest.fixture(scope="module")
def report(sandbox):
    return sandbox.report(EXPERIMENT)


def whole(report, table):
    return pd.concat(export.export(report, table), ignore_index=True)


@pytest.mark.parametrize(("table", "by"), [("scores", ["repeat"]), ("fold_scores", ["repeat", "fold"])])
def test_scores_follow_from_the_predictions(report, table, by):
    scores = whole(report, table).query("model == 'nb' and features == 'some' and metric == 'f1'").groupby(by)
    for key, rows in whole(report, "predictions").query("model == 'nb' and features == 'some'").groupby(by):
        each = oracle.f1_score(rows.truth, rows.predicted, labels=["01", "=1", "NA"], average=None)
        found = scores.get_group(key)
        assert list(found["class"]) == ["", "01", "=1", "NA"]
        assert list(found.value) == pytest.approx([each.mean(), *each])


def test_slices_and_the_confusion_matrix_follow_from_the_predictions(report):
    wanted = "model == 'nb' and features == 'some' and repeat == 1"
    rows, predictions = report.scores.query(wanted), whole(report, "predictions").query(wanted)
    right = (predictions.truth == predictions.predicted).groupby(predictions.item % 2).mean()
    slices = report.slice_scores(rows, "site", ["accuracy"])
    assert slices[["slice", "items", "value"]].to_numpy().tolist() == [
        ["p", 30, right[0]],
        ["q", 30, right[1]],
    ]
    [block] = report.blocks(rows)
    assert (_matrix_of(block) == oracle.confusion_matrix(predictions.truth, predictions.predicted)).all()


def test_a_failed_fit_has_no_prediction_score_or_comparison(report):
    assert whole(report, "predictions").query("model == 'broken'").predicted.isna().all()
    assert set(report.scores.query("model == 'broken'").reason) == {"failed"}
    comparisons = whole(report, "comparisons")
    assert {*comparisons.a, *comparisons.b} == {"baseline", "more/nb", "some/nb"}


def test_each_split_parts_all_items(report):
    splits = whole(report, "splits")
    assert splits["size"].isna().all()
    assert splits.groupby(["repeat", "fold"]).item.agg(sorted).tolist() == [list(range(60))] * 6
    assert splits.role.value_counts().to_dict() == {"train": 240, "test": 120}


@pytest.mark.parametrize("table", export.TABLES)
def test_the_size_of_the_pieces_changes_nothing(report, table, monkeypatch):
    expected = export.csv_text(whole(report, table))
    monkeypatch.setattr(export, "PIECE", 50)
    pieces = enumerate(export.export(report, table))
    assert "".join(export.csv_text(piece, header=i == 0) for i, piece in pieces) == expected


def test_the_evidence_quotes_no_cell(report):
    assert len(report.evidence)
    assert "secret" not in report.evidence.to_csv()


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_formulas_stay_text_and_numbers_stay_numbers(dtype):
    risky, safe = (
        ["=1+1", "+a", "-1+1", "@x", " =1", "\tx", "\r=1"],
        ["-1", "+1", "-1.5e-3", "a=b", 'a,"b"\n', "a\r=1", "-"],
    )
    frame = pd.DataFrame({"=head": pd.Series(risky + safe, dtype=dtype), "n": -1.5})
    rows = list(csv.reader(io.StringIO(export.csv_text(frame), newline="")))
    assert rows == [
        ["'=head", "n"],
        *([f"'{text}", "-1.5"] for text in risky),
        *([text, "-1.5"] for text in safe),
    ]
