"""Regression, held against plain scikit-learn and SciPy."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.datasets import load_diabetes
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, RepeatedKFold, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

import reportgen
from reportgen import UserError
from tests.fitting.test_refit import refit
from tests.tables import blobs, prices

ORACLES = {
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "r2": metrics.r2_score,
    "pearson": lambda truth, predicted: stats.pearsonr(truth, predicted).statistic,
    "spearman": lambda truth, predicted: stats.spearmanr(truth, predicted).statistic,
}
RIDGE = "data: t.csv\nmodels: {ridge: Ridge}\n"


def assert_refits(sandbox, features, truth, makers, params="{}"):
    predictions, scores = (
        sandbox.export(name).query("params == @params", local_dict={"params": params})
        for name in ("predictions", "scores")
    )
    for model, make in makers.items():
        expected, ours = refit(sandbox, features, truth, make), predictions[predictions["model"] == model]
        for column in ("item", "truth", "predicted"):
            np.testing.assert_allclose(ours[column], expected[column], rtol=1e-9)
        rounds = [rows for _, rows in expected.groupby(["size", "repeat"], dropna=False)]
        for metric, rows in scores[scores["model"] == model].groupby("metric"):
            assert list(rows["value"]) == pytest.approx(
                [ORACLES[metric](r.truth, r.predicted) for r in rounds]
            )


@pytest.mark.parametrize(
    "design",
    [
        "split: {folds: 3, repeats: 2}",
        "split: {folds: 3, groups: author}",
        "split: {method: holdout, repeats: 2}",
        "split: leave_one_out",
        "split: {column: author}",
        "split: {method: time, column: author, folds: 3, gap: 1}",
        "split: {folds: 2, repeats: 2}\nsizes: [6, 0.5, all]",
    ],
)
def test_predictions_and_scores_equal_a_plain_refit(sandbox, design):
    table = prices(36).assign(author=np.arange(36) % 9)
    sandbox.write("t.csv", table)
    sandbox.run(
        f"data: t.csv\nseed: 7\n{design}\nfeatures: {{f: {{columns: [x, y, z]}}}}\nmetrics: {list(ORACLES)}\n"
        "models: {ridge: [StandardScaler, Ridge], tree: {DecisionTreeRegressor: {max_depth: 2}}}"
    )
    makers = {
        "ridge": lambda repeat: make_pipeline(StandardScaler(), Ridge()),
        "tree": lambda repeat: DecisionTreeRegressor(max_depth=2, random_state=7 + repeat),
    }
    assert_refits(sandbox, table[list("xyz")], table["label"], makers)


def test_two_lines_give_the_default_models_and_the_mean_as_baseline(sandbox):
    pages = sandbox.build("data: {builtin: diabetes}\nsplit: {folds: 3}")
    makers = {
        "linear": lambda _: make_pipeline(StandardScaler(), Ridge()),
        "knn": lambda _: make_pipeline(StandardScaler(), KNeighborsRegressor()),
        "tree": lambda _: DecisionTreeRegressor(random_state=0),
        "forest": lambda _: RandomForestRegressor(max_features=0.33, random_state=0),
        "boosting": lambda _: HistGradientBoostingRegressor(random_state=0),
        "baseline": lambda _: DummyRegressor(),
    }
    assert_refits(sandbox, *load_diabetes(return_X_y=True, as_frame=True), makers)
    assert {"errors.md", "comparison.md"} <= {page.name for page in pages.iterdir()}
    account = (pages / "methods.md").read_text(encoding="utf-8").partition("## ")[0]
    assert "regression models" in account and not re.search("class|stratified", account.replace("class=", ""))


@pytest.mark.parametrize(("file", "target"), [("concrete", "compressive_strength"), ("ames", "Sale_Price")])
def test_real_tables_equal_a_plain_refit(sandbox, real_data, file, target):
    from sklearn.compose import make_column_transformer
    from sklearn.preprocessing import OneHotEncoder

    path = real_data / "applied" / f"{file}.csv"
    sandbox.run(f"data: {path}\ntarget: {target}\nmodels: {{m: [StandardScaler, Ridge]}}")
    table = pd.read_csv(path).drop(columns=target)
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer((encoder, list(table.select_dtypes("str"))), remainder="passthrough")
    makers = {"m": lambda _: make_pipeline(columns, StandardScaler(), Ridge())}
    assert_refits(sandbox, table, pd.read_csv(path)[target], makers)


def test_folds_and_their_scores_are_scikit_learns(sandbox):
    sandbox.write("t.csv", table := prices())
    sandbox.run(RIDGE + "split: {folds: 4, repeats: 2}\nmetrics: r2")
    folds = RepeatedKFold(n_splits=4, n_repeats=2, random_state=0)
    expected = cross_val_score(Ridge(), table[list("xyz")], table["label"], cv=folds)
    assert list(sandbox.export("fold_scores").query("model == 'ridge'")["value"]) == pytest.approx(expected)


@pytest.mark.parametrize(("metric", "scoring"), [("mae", "neg_mean_absolute_error"), ("r2", "r2")])
def test_tune_equals_grid_search_and_a_sweep_each_setting(sandbox, metric, scoring):
    sandbox.write("t.csv", table := prices())
    sandbox.run(f"""
        data: t.csv
        metrics: {metric}
        split: {{folds: 3}}
        models:
          tuned: {{steps: KNeighborsRegressor, tune: {{n_neighbors: [1, 3, 4, 15]}}}}
          swept: {{steps: Ridge, sweep: {{alpha: [30]}}}}
    """)
    inner = KFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(KNeighborsRegressor(), {"n_neighbors": [1, 3, 4, 15]}, scoring=scoring, cv=inner)
    assert_refits(sandbox, table[list("xyz")], table["label"], {"tuned": lambda _: search})
    assert_refits(
        sandbox, table[list("xyz")], table["label"], {"swept": lambda _: Ridge(30)}, '{"alpha": 30}'
    )


@pytest.mark.parametrize("design", ["split: {folds: 5}", "split: holdout"])
def test_the_unit_changes_no_verdict_and_is_shown_with_its_own_digits(new_sandbox, design):
    found = {}
    for unit in (1, 1e-13, 1e6):
        sandbox = new_sandbox()
        sandbox.write("t.csv", prices(100, unit=unit))
        found[unit] = sandbox.report(f"data: t.csv\nmodels: [Ridge, KNeighborsRegressor]\n{design}")
    plain = found[1].headline
    for unit, report in found.items():
        ranking = report.headline
        assert [pair.p for pair in ranking.pairs] == pytest.approx([pair.p for pair in plain.pairs])
        assert [one.high / unit for one in ranking.ranked] == pytest.approx(
            [one.high for one in plain.ranked]
        )
        shown = re.search(r"RMSE ([\d,.]+)\)", report.finding.sentence)[1]
        assert float(shown.replace(",", "")) == pytest.approx(ranking.best.mean, rel=1e-3, abs=0)


def test_slices_are_scored_apart_and_the_baseline_has_no_correlation(sandbox):
    sandbox.write("t.csv", prices().assign(site=list("pqq") * 20))
    report = sandbox.report(RIDGE + "slices: site\nmetrics: [mae, pearson]")
    predictions = sandbox.export("predictions").query("model == 'ridge'")
    errors = (
        (predictions["predicted"] - predictions["truth"]).abs().groupby(predictions["item"] % 3 > 0).mean()
    )
    slices = report.slice_scores(report.index.query("model == 'ridge'"), "site", ["mae"])
    assert list(slices["value"]) == pytest.approx(list(errors))
    assert list(report.scores.query("model == 'baseline'")["reason"]) == ["", "a constant has no correlation"]


def test_the_site_shows_no_single_target_unless_asked(sandbox):
    table = prices(40)
    sandbox.write("t.csv", table)

    def shown(keys):
        text = "".join(file.read_text(encoding="utf-8") for file in sandbox.build(RIDGE + keys).iterdir())
        return sum(bool(re.search(rf"(?<![\d.]){value}(?!\d)", text)) for value in table["label"])

    assert (shown(""), shown("publish: {items: true}")) == (0, 40)


def test_residuals_count_every_prediction_and_give_the_errors(sandbox):
    sandbox.write("t.csv", prices())
    pages = sandbox.build(RIDGE + "split: {repeats: 2}\nreport: [residuals]")
    predictions = sandbox.export("predictions").query("model == 'ridge'")
    errors = predictions["predicted"] - predictions["truth"]
    [row] = pd.read_csv(pages / "size-of-the-errors.csv").to_numpy()
    assert list(row[1:]) == pytest.approx([errors.mean(), errors.std(), *errors.abs().quantile([0.5, 0.9])])
    spec = (pages / "predicted-against-true-label-chart.js").read_text().partition(" = ")[2].rstrip(";\n")
    bins = pd.DataFrame(json.loads(spec)["datasets"]["rows"]).dropna()
    assert bins["count"].sum() == 120
    predictions["predicted"] = predictions["predicted"].clip(bins["y"].min(), bins["y2"].max())
    for _, square in bins.iterrows():
        inside = predictions["truth"].between(square.x, square.x2) & predictions["predicted"].between(
            square.y, square.y2
        )
        assert inside.sum() == square["count"]


def test_predictions_and_scores_made_elsewhere(sandbox):
    sandbox.write("t.csv", prices())
    sandbox.run(RIDGE)
    ours = sandbox.export("predictions").query("model == 'ridge'")[["fold", "item", "truth", "predicted"]]
    sandbox.write("other.csv", ours.assign(predicted=ours["truth"] + 2))
    sandbox.write("published.csv", "data,A,B\none,1200,900\ntwo,50,70")
    keys = "data: t.csv\nmodels: {other: {predictions: other.csv}}\nscores: published.csv"
    computed, reported = sandbox.report(keys).rankings
    assert (computed.best.name, computed.best.mean) == ("other", pytest.approx(2))
    assert (reported.metric, reported.best.name, reported.best.mean) == ("rmse", "B", 485)
    sandbox.write("other.csv", ours.assign(truth=ours["truth"] + 0.01))
    with pytest.raises(UserError, match="has another `truth`"):
        sandbox.run()
    assert sandbox.run("scores: published.csv\nproblem: regression")["metric"].iloc[0] == "rmse"


def test_a_column_made_from_the_target_gives_it_away(sandbox):
    sandbox.write("t.csv", prices().assign(tax=lambda table: np.log(table["label"])))
    [note] = sandbox.report(RIDGE).notes
    assert "“tax” alone predicts 100% of the target’s variation" in note.evidence
    assert sandbox.report("data: {path: t.csv, drop: tax}\nmodels: [Ridge]").notes == []


@pytest.mark.parametrize("spelling", ["{:.2f}", "${:,.2f}", "{:.2f} kg"])
def test_a_target_is_read_as_any_column_of_numbers(sandbox, spelling):
    table = prices(unit=1000)
    typed = table["label"].map(spelling.format).mask(table.index == 3, "NA").mask(table.index == 4, "")
    sandbox.write("t.csv", table.assign(label=typed))
    [task] = sandbox.report(RIDGE).results.tasks.values()
    assert list(task.truth) == pytest.approx(list(table["label"].drop([3, 4])), abs=0.006)


def test_problem_overrides_what_the_target_looks_like(sandbox):
    sandbox.write("t.csv", blobs(classes="123"))
    assert sandbox.run(RIDGE + "problem: regression")["metric"].iloc[0] == "rmse"
    sandbox.write("t.csv", prices(50).assign(label=np.arange(50) // 2))
    assert (
        sandbox.run("data: t.csv\nproblem: classification\nmodels: [GaussianNB]")["metric"].iloc[0]
        == "accuracy"
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("data: t.csv\nmodels: [SVC]", r"x.yaml:2: .*SVC is not a regressor.*problem: classification"),
        ("data: c.csv\nmodels: [Ridge]", r"x.yaml:2: .*not a classifier.*problem: regression"),
        ("data: t.csv\nmetrics: f1", r"x.yaml:2: .*f1 is not for regression.*rmse, mae"),
        ("data: c.csv\nmetrics: rmse", r"rmse is not for classification.*`problem`"),
        ("data: t.csv\nreport: [confusion]", r"x.yaml:2: .*not for regression"),
        ("data: c.csv\nreport: [residuals]", r"not for classification"),
        ("data: t.csv\npositive: 3", r"x.yaml:2: .*`positive` is for classes"),
        ("data: t.csv\nsizes: {train: 9, balance: true}", r"`balance` is for classes"),
        ("data: [t.csv, c.csv]", "t is regression and c is classification"),
        ("data: c.csv\nproblem: regression", r"in row 2 of c.csv.* is not a number"),
        ("data: total.csv", "looks like a row of totals"),
        ("data: t.csv\nreport: [{table: {where: {model: bayes}}}]", "There is no model 'bayes'"),
    ],
)
def test_what_does_not_suit_the_target_is_named(sandbox, keys, message):
    sandbox.write("t.csv", table := prices())
    sandbox.write("c.csv", blobs())
    sandbox.write(
        "total.csv", pd.concat([table, table.sum().to_frame().T]).assign(shop=[*"ab" * 30, "Total"])
    )
    with pytest.raises(UserError, match=message):
        sandbox.run(keys)


def test_a_model_that_predicts_no_number_fails_alone(sandbox):
    sandbox.write("t.csv", prices())
    sandbox.write(
        "mine.py", "class Gaps:\n    def fit(self, X, y): ...\n    def predict(self, X): return X[:, 0] / 0"
    )
    with pytest.warns(RuntimeWarning, match="finite numbers"):
        ranking = sandbox.run("data: t.csv\nmodels: [mine.Gaps, Ridge]")
    assert dict(zip(ranking["model"], ranking["reason"], strict=True)) == {
        "Ridge": "",
        "Baseline": "",
        "mine.Gaps": "failed",
    }
    assert "failed fit are left out" in (reportgen.render(root=sandbox.root)[0] / "errors.md").read_text(
        encoding="utf-8"
    )


def test_verify_holds_errors_to_a_share_of_their_size(sandbox):
    sandbox.write("t.csv", prices(unit=1e9))
    sandbox.run(RIDGE)
    [verdict] = reportgen.verify(root=sandbox.root, jobs=1).to_dict("records")
    assert (verdict["passed"], verdict["predictions"], verdict["differing"]) == (True, 120, 0)
