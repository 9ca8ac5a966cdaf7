import pytest

from reportgen import UserError
from tests.tables import blobs

DESIGN = "data: t.csv\npositive: '=b'\nsplit: {folds: 3, repeats: 2}\nmodels:\n  nb: GaussianNB\n"
WITH_OTHER = DESIGN + "  other: {predictions: other.csv}"


@pytest.fixture
def made(sandbox):
    sandbox.write("t.csv", blobs(30, ["a", "=b"]))
    sandbox.run(DESIGN)
    return sandbox.export("predictions").query("model == 'nb'").astype({"predicted": str, "truth": str})


def test_an_export_comes_back_as_a_model_that_is_tested_like_any_other(sandbox, made):
    lines = sandbox.cli("export", "x", "predictions").stdout.splitlines()
    sandbox.write("other.csv", "\n".join(line for line in lines if ",baseline," not in line))
    assert sandbox.run(WITH_OTHER)["fitted"].iloc[0] == 0
    scores = sandbox.export("scores").groupby("model", observed=True)["value"].agg(list)
    assert scores["other"] == pytest.approx(scores["nb"])
    pairs = sandbox.export("comparisons").query("a == 'nb' and b == 'other'")
    assert set(pairs["p"]) == {1}


def test_order_and_needless_columns_do_not_matter_and_the_file_may_go(sandbox, made):
    path = sandbox.write(
        "other.csv", made[["repeat", "fold", "item", "predicted"]].sample(frac=1, random_state=0)
    )
    sandbox.run(WITH_OTHER)
    path.unlink()
    ranking = sandbox.run(WITH_OTHER + "\n  tree: DecisionTreeClassifier").set_index("model")["mean"]
    assert ranking["other"] == ranking["nb"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.iloc[1:], "has no prediction"),
        (lambda t: t.iloc[[0, *range(len(t))]], "predicted twice"),
        (lambda t: t.assign(item=t["item"] + 1), "not a test item"),
        (lambda t: t.assign(fold=2 - t["fold"]), "another `fold`"),
        (lambda t: t.assign(truth="a"), "another `truth`"),
        (lambda t: t.assign(predicted="aa"), "no class. Did you mean 'a'"),
        (lambda t: t.drop(columns="repeat"), "needs a column `repeat`"),
        (lambda t: t.assign(score=1 - t["score"]), "must be higher for '=b'"),
        (lambda t: t.drop(columns="fold"), "needs a column `fold`"),
        (lambda t: t.drop(columns="predicted"), "no column `predicted`"),
    ],
)
def test_predictions_on_other_splits_are_refused(sandbox, made, spoil, message):
    sandbox.write("other.csv", spoil(made))
    with pytest.raises(UserError, match=f"x.yaml:6: models.other.predictions: .*{message}"):
        sandbox.run(WITH_OTHER)


@pytest.mark.parametrize(
    "table",
    [
        "set,A,B\none,0.5,0.75\ntwo,0.25,",
        "data,model,metric,value\none,A,f1,0.5\ntwo,A,f1,0.25\none,B,f1,0.75",
        "Data;Model;F1\none;A;0,5\ntwo;A;0,25\none;B;0,75",
    ],
)
def test_reported_scores_may_be_wide_or_long(sandbox, table):
    sandbox.write("s.csv", table)
    reported = sandbox.report("scores: s.csv\nmetrics: f1").results.table("reported").dropna()
    expected = [["one", "A", "f1", 0.5], ["two", "A", "f1", 0.25], ["one", "B", "f1", 0.75]]
    assert reported[["data", "model", "metric", "value"]].to_numpy().tolist() == expected


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("set,A,B\none,0.5,0.7\nAverage,0.5,0.7", "one more data set"),
        ("model,value\nA,0.5\nA,0.6", "stands twice"),
        ("model,metric,value\nA,acuracy,0.5", "Did you mean 'accuracy'"),
    ],
)
def test_ambiguous_scores_are_refused(sandbox, table, message):
    sandbox.write("s.csv", table)
    with pytest.raises(UserError, match=message):
        sandbox.run("scores: s.csv")


def test_unchanged_predictions_are_refused_once_the_rows_are_sorted_anew(sandbox):
    design, rows = "data: t.csv\nsplit: leave_one_out\nmodels: {other: {predictions: other.csv}}", blobs(10)
    sandbox.write("t.csv", rows)
    sandbox.write(
        "other.csv", rows.assign(item=range(len(rows)), predicted=rows.label)[["item", "predicted"]]
    )
    assert sandbox.run(design)["mean"].iloc[0] == 1
    sandbox.write("t.csv", rows.sort_values(rows.columns[0]))
    with pytest.raises(UserError, match="this file has not"):
        sandbox.run()
