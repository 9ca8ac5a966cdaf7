"""Anyone can repeat a fit from `export splits`, in plain scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.datasets import make_moons
from sklearn.decomposition import PCA
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score, log_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from tests.tables import blobs


def refit(sandbox, features, labels, make):
    """`make` gives the estimator for a repeat."""
    rows = []
    for (size, repeat, fold), split in sandbox.export("splits").groupby(
        ["size", "repeat", "fold"], dropna=False
    ):
        train, test = (split.loc[split["role"] == role, "item"].to_numpy() for role in ("train", "test"))
        predicted = make(repeat).fit(features.iloc[train], labels.iloc[train]).predict(features.iloc[test])
        place = {"size": size, "repeat": repeat, "fold": fold}
        rows.append(
            pd.DataFrame(place | {"item": test, "truth": labels.to_numpy()[test], "predicted": predicted})
        )
    return pd.concat(rows)


def assert_same(sandbox, expected, model, params="{}"):
    ours = sandbox.export("predictions").query("model == @model and params == @params")
    assert ours["item"].tolist() == expected["item"].tolist()
    assert ours["predicted"].tolist() == expected["predicted"].tolist()


@pytest.mark.parametrize(
    "design",
    [
        "split: {method: kfold, folds: 3, repeats: 2}",
        "split: {method: kfold, folds: 3, groups: author}",
        "split: {method: holdout, test_size: 0.25, repeats: 2}",
        "split: {method: holdout, repeats: 2, groups: author}",
        "split: leave_one_out",
        "split: {method: leave_one_out, groups: author}",
        "split: {method: column, column: part, train: A, test: B, repeats: 2}",
        "split: {method: column, column: part}",
        "split: {folds: 2, repeats: 2}\nsizes: [6, 0.5, all]",
    ],
)
def test_predictions_and_scores_equal_a_plain_refit(sandbox, design):
    table = blobs(36).assign(author=[f"w{i % 9}" for i in range(36)], part=list("AABC") * 9)
    sandbox.write("t.csv", table)
    sandbox.run(
        f"data: t.csv\nseed: 7\n{design}\nfeatures: {{f: {{columns: [x, y, z]}}}}\nmetrics: [accuracy, f1]\n"
        "models: {svm: [StandardScaler, SVC], forest: {RandomForestClassifier: {n_estimators: 3}}}"
    )
    makers = {
        "svm": lambda repeat: make_pipeline(StandardScaler(), SVC()),
        "forest": lambda repeat: RandomForestClassifier(3, random_state=7 + repeat),
    }
    scores = sandbox.export("scores")
    scores = scores[scores["class"].fillna("") == ""]
    for model, make in makers.items():
        expected = refit(sandbox, table[["x", "y", "z"]], table["label"], make)
        assert_same(sandbox, expected, model)
        rounds = [rows for _, rows in expected.groupby(["size", "repeat"], dropna=False)]
        ours = scores[scores["model"] == model].groupby("metric", observed=True)["value"].agg(list)
        assert ours["accuracy"] == pytest.approx([accuracy_score(r.truth, r.predicted) for r in rounds])
        assert ours["f1"] == pytest.approx([f1_score(r.truth, r.predicted, average="macro") for r in rounds])


def test_folds_and_roc_auc_equal_scikit_learns_example(sandbox):
    points, labels = make_moons(n_samples=100, noise=0.352, random_state=1)
    sandbox.write("t.csv", pd.DataFrame(points, columns=["a", "b"]).assign(label=labels))
    sandbox.run("data: t.csv\npositive: 1\nmodels: [SVC]\nsplit: {repeats: 3}\nmetrics: roc_auc")
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=0)
    ours = sandbox.export("fold_scores").query("model == 'SVC'")
    ours = ours[ours["class"].fillna("") == ""]
    assert ours["value"].tolist() == pytest.approx(
        cross_val_score(SVC(), points, labels, cv=folds, scoring="roc_auc")
    )


@pytest.mark.parametrize("positive", ["a", "b"])
def test_scores_speak_for_the_positive_class_even_when_probabilities_saturate(sandbox, positive):
    table = blobs(80, "ab", spread=0.45).assign(label=lambda t: t["label"].where(t.index % 7 > 0, "a"))
    sandbox.write("t.csv", table)
    sandbox.run(
        f"data: t.csv\npositive: {positive}\nmodels: [GaussianNB, LogisticRegression]\n"
        "split: holdout\nmetrics: [roc_auc, log_loss]"
    )
    splits, scores = sandbox.export("splits"), sandbox.export("scores")
    train, test = (table.iloc[splits.query("role == @role")["item"]] for role in ("train", "test"))
    for model in (GaussianNB(), LogisticRegression()):
        shares = model.fit(train[["x", "y", "z"]], train["label"]).predict_proba(test[["x", "y", "z"]])
        ours = scores[(scores["model"] == type(model).__name__) & (scores["class"].fillna("") == "")]
        expected = roc_auc_score(test["label"] == positive, shares[:, "ab".index(positive)])
        assert ours["value"].tolist() == pytest.approx([expected, log_loss(test["label"], shares)])


def test_automatic_features_equal_a_column_transformer(sandbox):
    random, table = np.random.default_rng(0), blobs(60)
    words = ["the", "a", "red", "green", "blue", "small", "large", "old", "new", "round", "flat"]
    table["colour"] = random.choice(["red", "green", "blue", None], 60)
    table["story"] = [" ".join(random.choice(words, 12)) for _ in range(60)]
    table.loc[::9, "x"] = np.nan
    sandbox.write("t.csv", table)
    sandbox.run("data: t.csv\nmodels: {m: LogisticRegression}\nsplit: {folds: 3}")
    parts = [
        ("n", SimpleImputer(strategy="median"), ["x", "y", "z"]),
        ("c", OneHotEncoder(handle_unknown="ignore"), ["colour"]),
        ("t", TfidfVectorizer(), "story"),
    ]
    expected = refit(
        sandbox,
        table,
        table["label"],
        lambda _: make_pipeline(ColumnTransformer(parts), LogisticRegression()),
    )
    assert_same(sandbox, expected, "m")


def test_unions_objects_and_step_parameters(sandbox):
    table = blobs(60)
    sandbox.write("t.csv", table)
    sandbox.run("""
        data: t.csv
        features:
          one: {columns: [x, y], steps: [{PCA: {n_components: 1}}]}
          two: {column: z, steps: [{MinMaxScaler: {feature_range: [-2, 2]}}]}
          both: {union: [one, two]}
        models:
          m:
            features: both
            steps:
              - SelectKBest: {score_func: f_classif, k: all}
              - BaggingClassifier: {estimator: {SVC: {C: 1e-1, class_weight: {a: 5}}}, n_estimators: 3}
            sweep: {PCA.n_components: [2]}
        split: {folds: 3}
    """)
    for params, components in {"{}": 1, '{"PCA.n_components": 2}': 2}.items():
        columns = ColumnTransformer([("a", PCA(components), ["x", "y"]), ("b", MinMaxScaler((-2, 2)), ["z"])])
        bag = BaggingClassifier(SVC(C=0.1, class_weight={0: 5}), 3, random_state=0)
        expected = refit(sandbox, table, table["label"], lambda _, c=columns, b=bag: make_pipeline(c, b))
        assert_same(sandbox, expected, "m", params)


@pytest.mark.parametrize(
    ("metric", "scoring"), [("accuracy", "accuracy"), ("log_loss", "neg_log_loss"), ("roc_auc", "roc_auc")]
)
def test_tune_equals_grid_search(sandbox, metric, scoring):
    table = blobs(80, "ab")
    sandbox.write("t.csv", table)
    sandbox.run(
        f"data: t.csv\npositive: b\nmetrics: {metric}\nsplit: {{folds: 3}}\n"
        "models: {m: {steps: KNeighborsClassifier, "
        "tune: {weights: [uniform, distance], n_neighbors: [1, 5, 15]}}}"
    )
    grid = {"weights": ["uniform", "distance"], "n_neighbors": [1, 5, 15]}
    search = GridSearchCV(
        KNeighborsClassifier(), grid, scoring=scoring, cv=StratifiedKFold(5, shuffle=True, random_state=0)
    )
    assert_same(sandbox, refit(sandbox, table[["x", "y", "z"]], table["label"], lambda _: search), "m")


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("split: {groups: site}", 0.6),
        ("split: {column: site}", 0.6),
        ("sizes: {train: 10, balance: true}", 0.6),
    ],
)
def test_the_baseline_scores_the_largest_share_under_any_design(sandbox, keys, expected):
    table = pd.DataFrame(
        {"x": np.arange(100) / 7, "site": np.arange(100) // 20, "label": list("a" * 40 + "b" * 60)}
    )
    sandbox.write("t.csv", table)
    ranking = sandbox.run(f"data: t.csv\nmodels: [GaussianNB]\n{keys}").set_index("model")["mean"]
    assert ranking["Baseline"] == pytest.approx(expected)


def test_a_step_that_takes_no_seed_repeats_itself(sandbox):
    table = pd.DataFrame(np.random.default_rng(0).integers(3, size=(60, 20))).assign(label=list("ab" * 30))
    sandbox.write("t.csv", table)
    sandbox.run(
        "data: t.csv\nmodels: {m: [{SelectKBest: {score_func: mutual_info_classif, k: 3}}, GaussianNB]}"
    )
    first = sandbox.export("predictions")
    sandbox.run(force=True, jobs=2)
    pd.testing.assert_frame_equal(sandbox.export("predictions"), first)


def test_an_imputer_gets_the_gaps_and_columns_may_be_named_like_estimators(sandbox):
    sandbox.write("t.csv", pd.DataFrame({"Product": [1.5, None] * 20, "y": 0.5, "label": list("ab" * 20)}))
    ranking = sandbox.run("""
        data: t.csv
        features:
          automatic: {}
          named:
            columns: [Product, y, y]
            steps: [{ColumnTransformer: {transformers: [[a, MissingIndicator, [Product]]]}}]
        models:
          m: [{SimpleImputer: {add_indicator: true}}, DecisionTreeClassifier]
          constant: {DummyClassifier: {strategy: constant, constant: b}, features: automatic}
    """)
    assert list(ranking.query("model == 'm'")["mean"]) == [1, 1]
    assert set(sandbox.export("predictions").query("model == 'constant'")["predicted"]) == {"b"}
