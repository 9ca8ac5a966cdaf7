"""Arguments mean what they mean in plain scikit-learn on the classes' names."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, TunedThresholdClassifierCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from reportgen import UserError
from reportgen.fitting.estimators import Estimator
from reportgen.fitting.shortcuts import registry
from tests.fitting.shortcuts.test_classifiers import plain_case
from tests.fitting.test_refit import assert_same, refit
from tests.tables import blobs

FRAUD = blobs(200, "abbb", spread=1.5).replace({"a": "fraud", "b": "legit"})
F1 = make_scorer(f1_score, pos_label="fraud")
WEIGHTS = [None, "balanced"]


@pytest.mark.parametrize(
    ("wrapper", "written", "meant"),
    [
        (FixedThresholdClassifier, {"threshold": 0.1}, {"pos_label": "fraud"}),
        (FixedThresholdClassifier, {"threshold": 0.2, "pos_label": "fraud"}, {}),
        (FixedThresholdClassifier, {"threshold": 0.9, "pos_label": "legit"}, {}),
        (TunedThresholdClassifierCV, {"scoring": "f1"}, {"scoring": F1}),
        (GridSearchCV, {"scoring": "f1", "param_grid": {"class_weight": WEIGHTS}}, {"scoring": F1}),
    ],
)
def test_thresholds_and_scorers_act_on_the_positive_class(sandbox, wrapper, written, meant):
    sandbox.write("t.csv", FRAUD)
    model = json.dumps({wrapper.__name__: {"estimator": "LogisticRegression"} | written})
    sandbox.run(f"""
        data: t.csv
        positive: fraud
        split: {{folds: 3}}
        metrics: [roc_auc, log_loss]
        models: {{m: {model}}}
    """)
    plain = wrapper(LogisticRegression(), **written | meant)
    assert_same(sandbox, refit(sandbox, FRAUD[list("xyz")], FRAUD["label"], lambda _: plain), "m")
    scores = sandbox.export("ranking").query("model == 'm'").set_index("metric")["mean"]
    assert scores["roc_auc"] > 0.75 and scores["log_loss"] < 0.6


def test_xgboost_is_seeded_weighs_the_positive_class_and_has_its_typos_named(sandbox):
    pytest.importorskip("xgboost")
    sandbox.write("t.csv", FRAUD.assign(part=np.resize(["fit", "test"], 200)))
    keys = """
        data: t.csv
        positive: fraud
        split: {column: part, train: fit, test: test, repeats: 2}
        models:
          plain: {xgboost.XGBClassifier: {n_estimators: 5, subsample: 0.5}}
          eager: {xgboost.XGBClassifier: {n_estimators: 5, scale_pos_weight: 50, max_depth: 1}}
    """
    sandbox.run(keys)
    rows = sandbox.export("predictions")
    found = (rows["predicted"] == "fraud").groupby(rows["model"]).mean()
    assert found["eager"] > 2 * found["plain"]
    first, second = (list(own["score"]) for _, own in rows.query("model == 'plain'").groupby("repeat"))
    assert first != second
    with pytest.raises(UserError, match=r"no parameter 'max_dept'\. Did you mean 'max_depth'"):
        sandbox.run(keys.replace("max_depth", "max_dept"))


def test_xgboost_runs_where_a_fold_lacks_a_class(sandbox):
    pytest.importorskip("xgboost")
    sandbox.write(
        "t.csv", blobs(60, "bc", spread=0.2).assign(label=lambda t: t["label"].mask(t.index == 0, "a"))
    )
    keys = (
        "data: t.csv\nmetrics: [accuracy, log_loss]\nmodels: {m: {xgboost.XGBClassifier: {n_estimators: 3}}}"
    )
    assert sandbox.run(keys).set_index("model")["mean"]["m"] > 0.9


@pytest.mark.parametrize("name", ["RandomForestClassifier", "KNeighborsClassifier", "SVC"])
def test_a_shortcut_declines_an_argument_that_it_does_not_know(name):
    fold, given = plain_case()
    assert registry.fit(fold, [Estimator.of(name)], given)
    assert not registry.fit(fold, [Estimator(name, '{"categorical_features": [0]}')], given)


def test_a_narrow_dtype_keeps_scikit_learns_vocabulary(sandbox):
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in random.zipf(1.2, 60) % 40) for _ in range(60)]
    sandbox.write("t.csv", table := pd.DataFrame({"text": texts, "label": list("ab") * 30}))
    sandbox.run(
        "data: t.csv\nmodels: {m: [{CountVectorizer: {max_features: 6, dtype: numpy.int8}}, MultinomialNB]}"
    )
    plain = make_pipeline(CountVectorizer(max_features=6, dtype=np.int8), MultinomialNB())
    assert_same(sandbox, refit(sandbox, table["text"], table["label"], lambda _: plain), "m")


def test_one_and_one_point_zero_are_two_settings(sandbox):
    sandbox.write("t.csv", blobs())
    pages = sandbox.build("""
        data: t.csv
        models:
          swept: {steps: DecisionTreeClassifier, sweep: {max_features: [1, 1.0]}}
          tuned: {steps: DecisionTreeClassifier, tune: {max_features: [1, 1.0]}}
        report: [{curve: {x: max_features, metrics: accuracy}}, tuning]
    """)
    scores = sandbox.export("scores").query("model == 'swept' and metric == 'accuracy' and params != '{}'")
    shown = pd.read_csv(pages / "accuracy.csv", dtype=str)
    assert list(shown["max_features"]) == ["1", "1.0"]
    assert list(shown["Accuracy"].astype(float)) == list(scores["value"]) and scores["value"].is_unique
    chosen = pd.read_csv(pages / "values-that-tuning-chose.csv", dtype={"Value": str})
    assert (list(chosen["Value"]), chosen["Times chosen"].sum()) == (["1", "1.0"], 10)


def test_methods_says_that_a_feature_sets_parameter_was_tuned(sandbox):
    sandbox.write("t.csv", blobs())
    keys = "data: t.csv\nfeatures: {f: [{PCA: {n_components: 3}}]}\n"
    keys += "models:\n  t: {steps: SVC, tune: {PCA.n_components: [1, 2]}}\n"
    assert "PCA(n_components=tuned)" in (sandbox.build(keys) / "feature-sets.csv").read_text(encoding="utf-8")
    assert "3 but tuned for t" in (sandbox.build(keys + "  u: SVC") / "feature-sets.csv").read_text(
        encoding="utf-8"
    )


MINE = """
import numpy as np
from sklearn.naive_bayes import GaussianNB

class Named(GaussianNB):
    def __init__(self, name=None, kind="plain", inner=None):
        super().__init__()
        self.name, self.kind, self.inner = name, kind, inner

    def fit(self, X, y):
        assert (self.name, self.kind, type(self.inner).__name__) == ("Product", "Ridge", "SVC")
        return super().fit(X, y)

class Ones(GaussianNB):
    def predict_proba(self, X):
        return np.ones((len(X), 3))

class Gaps(GaussianNB):
    def predict_proba(self, X):
        return np.full((len(X), 3), np.nan)
"""


def test_a_name_stays_text_and_a_required_label_is_applied(sandbox):
    sandbox.write("mine.py", MINE)
    sandbox.write("t.csv", blobs().assign(label=lambda table: table["label"].mask(table.index < 9, "NA")))
    report = sandbox.report("""
        data: {path: t.csv, require: label}
        models: {m: {mine.Named: {name: Product, kind: Ridge, inner: SVC}}}
    """)
    assert (report.results.data["t"].items, report.index["failed"].sum()) == (81, 0)


@pytest.mark.parametrize("name", ["Ones", "Gaps"])
def test_what_are_no_probabilities_fail_the_fit(sandbox, name):
    sandbox.write("mine.py", MINE)
    sandbox.write("t.csv", blobs())
    with pytest.warns(RuntimeWarning, match="add up to 1"):
        ranking = sandbox.run(f"data: t.csv\nmetrics: log_loss\nmodels: [mine.{name}, GaussianNB]")
    assert list(ranking["reason"]) == ["", "", "failed"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_warning_about_an_unused_argument_comes_once(sandbox, jobs):
    sandbox.write(
        "t.csv", pd.DataFrame({"text": [f"one two three {n}" for n in range(40)], "label": list("ab") * 20})
    )
    keys = (
        "data: t.csv\nmodels: {m: [{CountVectorizer: {analyzer: char, stop_words: english}}, MultinomialNB]}"
    )
    with warnings.catch_warnings(record=True, action="always") as caught:
        sandbox.run(keys, jobs=jobs)
    texts = [str(warning.message) for warning in caught if warning.category is RuntimeWarning]
    assert len(texts) == 1 and "'stop_words' will not be used" in texts[0]
