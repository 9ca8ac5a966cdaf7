"""What a finding may claim."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from tests.tables import blobs

FIXED = "split: {column: part, train: fit, test: test%s}\n"
TREES = "features: {a: {columns: x}, b: {columns: y}}\nmodels: [DecisionTreeClassifier]\n"


def fixed(rows=300):
    return blobs(rows, "ab").assign(part=np.where(np.arange(rows) % 3, "fit", "test"))


def test_the_exported_ranking_and_pairs_follow_from_the_fold_scores(sandbox):
    sandbox.run("data: {builtin: wine}\nmetrics: accuracy")
    folds = sandbox.export("fold_scores").pivot(index="fold", columns="model", values="value")
    ranking, pairs = (
        pd.read_csv(io.StringIO(sandbox.cli("export", "x", "ranking").stdout), dtype={"among_best": str}),
        sandbox.export("comparisons"),
    )
    models, error = folds.drop(columns="baseline"), lambda d: np.sqrt((1 / 10 + 1 / 9) * d.var())
    for row in ranking.query("model != 'baseline'").itertuples():
        leads = (models[other] - models[row.model] for other in models if other != row.model)
        is_beaten = any(d.any() and stats.t.sf(d.mean() / error(d), 9) <= 0.05 / 5 for d in leads)
        assert row.among_best == ("false" if is_beaten else "true")
    assert set(ranking["among_best"].fillna("")) == {"true", "false", ""}
    for pair in pairs.itertuples():
        margin = stats.t.ppf(0.975, 9) * error(folds[pair.a] - folds[pair.b])
        assert (pair.low, pair.high) == pytest.approx((pair.difference - margin, pair.difference + margin))
    is_apart = (pairs["a"] == "baseline") | (pairs["b"] == "baseline")
    assert list(pairs["p_adjusted"][is_apart]) == list(pairs["p"][is_apart])
    assert list(pairs["p_adjusted"][~is_apart]) == pytest.approx(
        multipletests(pairs["p"][~is_apart], method="holm")[1]
    )


def test_one_draw_gives_no_verdict_and_check_says_so_first(sandbox):
    sandbox.write("t.csv", fixed())
    sandbox.write("x.yaml", "data: t.csv\nsizes: 20\n" + TREES + FIXED % "")
    assert "The ranking on t can show no difference. Without `repeats`" in sandbox.cli("check").stdout
    assert "`repeats`" in sandbox.report().finding.paragraph
    assert sandbox.export("ranking")[["among_best", "low"]].isna().all(axis=None)
    assert sandbox.export("comparisons").empty


def test_repeats_on_one_test_set_add_the_variance_of_the_draws(sandbox):
    sandbox.write("t.csv", fixed())
    sandbox.run("data: t.csv\nmetrics: accuracy\nsizes: 20\n" + TREES + FIXED % ", repeats: 6")
    rows = sandbox.export("predictions").query("model != 'baseline'").eval("right = truth == predicted")
    right = rows.pivot(index=["repeat", "item"], columns="features", values="right").astype(int)
    lead = (right["a"] - right["b"]).unstack()
    variance = (1 + 100 / 200) * lead.mean().var() / 100 + (1 / 6 + 20 / 200) * lead.mean(axis=1).var()
    [pair] = sandbox.export("comparisons").query("a != 'baseline' and b != 'baseline'").itertuples()
    assert (pair.test, pair.statistic) == (
        "bootstrap_t",
        pytest.approx(pair.difference / variance**0.5, rel=0.05),
    )


@pytest.mark.parametrize(
    ("repeats", "opening"), [(1, "Of these fitted models, "), (3, "With this training set, ")]
)
def test_a_verdict_on_one_training_set_says_so(sandbox, repeats, opening):
    sandbox.write("t.csv", fixed())
    keys = "data: t.csv\nmodels: [GaussianNB, ExtraTreeClassifier]\n" + FIXED % f", repeats: {repeats}"
    assert sandbox.report(keys).finding.sentence.startswith(f"{opening}the best is GaussianNB")


def test_small_training_sets_are_corrected_by_all_untested_rows(sandbox):
    sandbox.write(
        "t.csv",
        blobs(1000, "ab").assign(y=lambda table: table["y"].sample(frac=1, random_state=0).to_numpy()),
    )
    keys = (
        TREES.replace("DecisionTreeClassifier", "GaussianNB")
        + "split: {method: holdout, repeats: 10}\nsizes: 20"
    )
    assert [one.setting.features for one in sandbox.report(f"data: t.csv\n{keys}").headline.candidates] == [
        "a"
    ]


def test_a_perfect_model_is_above_the_baseline(sandbox):
    sandbox.write("t.csv", blobs(1000, "ab", spread=0.05))
    sentence = sandbox.report("data: t.csv\nmodels: [LogisticRegression]\nsplit: {folds: 5}").finding.sentence
    assert (
        sentence == "The accuracy of LogisticRegression is 1.000, significantly above the baseline (0.500)."
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            "data: [{builtin: iris}, {builtin: wine}]",
            "across the data sets can show no difference: that takes 7, not 2",
        ),
        (
            "data: {generate: gaussian, replicates: 3}",
            "across the replicates of gaussian can show no difference: that takes 7, not 3",
        ),
        ("data: t.csv\nsplit: {method: holdout, groups: site}", "2 test groups are too few"),
        ("data: t.csv", ""),
    ],
)
def test_check_says_when_no_difference_can_be_shown(sandbox, keys, message):
    sandbox.write("t.csv", blobs().assign(site=np.arange(90) % 6))
    sandbox.write("x.yaml", keys)
    said = sandbox.cli("check").stdout
    assert message in said and ("can show no difference" in said) == bool(message)


@pytest.mark.parametrize(
    "later",
    [
        {"path": "t.csv", "split": {"column": "part", "train": "fit", "test": "test"}},
        {"path": "t.csv", "classes": {"c": "b"}},
    ],
)
def test_sources_that_share_items_are_not_averaged_unasked(sandbox, later):
    sandbox.write("t.csv", blobs().assign(part=["fit"] * 60 + ["test"] * 30))
    keys = {
        "data": {"first": {"path": "t.csv", "where": {"part": "fit"}}, "later": later},
        "models": ["GaussianNB"],
    }
    report = sandbox.report(json.dumps(keys))
    assert report.finding.sentence.startswith("On first, ")
    assert report.headline.best.mean == report.rankings[0].best.mean
    assert sandbox.report(json.dumps(keys | {"focus": "later"})).finding.sentence.startswith("On later, ")


def test_parts_of_one_file_that_share_no_item_are_averaged(sandbox):
    sandbox.write("t.csv", blobs().assign(part=["a", "b"] * 45))
    data = {part: {"path": "t.csv", "where": {"part": part}} for part in "ab"}
    assert sandbox.report(json.dumps({"data": data, "models": ["GaussianNB"]})).headline.units == 2


DIPS = """
import numpy as np

class Dips:
    def fit(self, X, y):
        self.wrong = {10: 0.3, 20: 0.5, 40: 0.2}[len(y)]

    def predict(self, X):
        return (X[:, 0] > 0.5) ^ (np.arange(len(X)) < self.wrong * len(X))
"""


def test_the_sentence_on_a_curve_holds_for_all_of_it_and_only_for_numbers_on_a_page(sandbox):
    sandbox.write("t.csv", blobs(100, "ab", spread=0.01))
    sandbox.write("mine.py", DIPS)
    keys = "data: t.csv\nmodels: {m: mine.Dips}\nsizes: [10, 20, 40]\n"
    course = "from 0.700 with 10 training items to 0.800 with 40, but not steadily: it is 0.500 with 20"
    assert course in sandbox.report(keys).finding.paragraph
    assert "goes from" not in sandbox.report(keys + "report: [table]").finding.paragraph


def test_ties_at_the_floor_are_no_wins(sandbox):
    sandbox.write("t.csv", blobs(120, "abcdef"))
    report = sandbox.report("""
        data: t.csv
        tasks: {one_vs_rest: [a, b, c, d, e, f]}
        metrics: f1
        models: {no: DummyClassifier, never: {DummyClassifier: {strategy: most_frequent}}}
    """)
    assert "first" not in report.finding.paragraph
    assert "In 6 of the 6 rankings, no model beats the baseline." in report.finding.paragraph
    assert {one.mark for ranking in report.rankings for one in ranking.standings} == {None}


def test_the_baseline_of_twelve_equal_classes_is_a_twelfth(sandbox):
    sandbox.write("t.csv", blobs(12 * 15, "abcdefghijkl"))
    ranking = sandbox.run("data: t.csv\nmodels: [GaussianNB]").set_index("model")
    assert ranking["mean"]["Baseline"] == pytest.approx(1 / 12)


@pytest.mark.filterwarnings("ignore:.*failed in")
def test_a_score_that_some_replicates_lack_is_one_number_everywhere(sandbox):
    keys = """
        data: {generate: gaussian, classes: 2, per_class: 8, separation: 0.7, replicates: 16}
        positive: class 2
        metrics: precision
        split: {method: holdout}
        models: {shy: {LogisticRegression: {class_weight: {class 1: 2}}}, bayes: GaussianNB}
        report: [table]
    """
    ranking, pages = sandbox.run(keys).set_index("model")["mean"].drop("Baseline"), sandbox.build()
    scores = sandbox.export("scores").query("model != 'baseline' and `class` == ''")
    table = scores.pivot(index="data", columns="model", values="value")
    assert 8 < len(table.dropna()) < 16
    expected = pytest.approx(table.dropna().mean().to_dict())
    assert ranking.to_dict() == expected
    assert sandbox.export("ranking").set_index("model")["mean"].drop("baseline").to_dict() == expected
    assert (
        pd.read_csv(pages / "precision.csv", index_col=0)["Precision"].drop("Baseline").to_dict() == expected
    )
