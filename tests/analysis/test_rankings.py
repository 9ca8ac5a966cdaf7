import json

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from scipy import stats
from sklearn.datasets import make_classification, make_moons

pytestmark = pytest.mark.filterwarnings("ignore:.*failed in")

MODELS = {"bayes": "GaussianNB", "stump": {"DecisionTreeClassifier": {"max_depth": 1}}}
WINE = {"data": {"builtin": "wine"}, "models": MODELS, "split": {"folds": 5}}
CLOUDS = {"generate": "gaussian", "classes": 4, "per_class": 10}


def report(sandbox, **keys):
    return sandbox.report(json.dumps(WINE | keys))


def table(seed=0, items=60):
    columns, labels = make_classification(items, 5, random_state=seed)
    rows = np.arange(items)
    return (
        pd.DataFrame(columns)
        .add_prefix("x")
        .assign(label=labels, part=np.where(rows % 3, "fit", "test"), author=rows // 4)
    )


def reported(sandbox, **columns):
    sandbox.write("s.csv", pd.DataFrame(columns).rename("set {}".format).rename_axis("dataset").reset_index())
    return sandbox.report("scores: s.csv")


FIXED = {"column": "part", "train": "fit", "test": "test"}


@pytest.mark.parametrize(
    ("split", "metric", "test", "over"),
    [
        ({"folds": 3, "repeats": 2}, "f1", "corrected_t", "6 test sets"),
        ({"test_size": 0.3, "repeats": 3}, "accuracy", "corrected_t", "3 test sets"),
        ({"column": "part", "repeats": 2}, "accuracy", "corrected_t", "2 test sets"),
        ({"test_size": 0.3, "groups": False}, "accuracy", "mcnemar", "18 test items"),
        ({"method": "leave_one_out", "groups": False}, "accuracy", "bootstrap_t", "60 test items"),
        (FIXED, "roc_auc", "permutation", "20 test items"),
        (FIXED, "log_loss", "permutation", "20 test items"),
        (FIXED | {"repeats": 2}, "accuracy", "mcnemar", "20 test items"),
        ({"method": "leave_one_out", "groups": "author"}, "accuracy", "bootstrap_t", "15 groups"),
        ({"column": "author"}, "balanced_accuracy", "bootstrap_t", "60 test items"),
    ],
)
def test_the_design_chooses_the_test(sandbox, split, metric, test, over):
    sandbox.write("d.csv", table())
    ranking = report(sandbox, data="d.csv", split=split, metrics=metric).headline
    assert ranking.test == test and ranking.candidates
    assert over in ranking.method
    assert ranking.best.low < ranking.best.mean <= ranking.best.high
    assert all(pair.low < pair.difference < pair.high for pair in ranking.pairs)


def test_the_corrected_t_of_scikit_learns_example(sandbox):
    """From "Statistical comparison of models using grid search" in scikit-learn's gallery."""
    columns, labels = make_moons(n_samples=100, noise=0.352, random_state=1)
    sandbox.write("d.csv", pd.DataFrame(columns, columns=["x", "y"]).assign(label=labels))
    kernels = {"a_rbf": {}, "linear": {"kernel": "linear"}}
    kernels |= {f"poly{degree}": {"kernel": "poly", "degree": degree} for degree in (2, 3)}
    models = {name: {"SVC": args} for name, args in kernels.items()}
    report(sandbox, data="d.csv", models=models, split={"folds": 10, "repeats": 10}, metrics="roc_auc")
    rows = sandbox.export("comparisons").query("a == 'a_rbf'").set_index("b")
    assert list(rows.statistic[["linear", "poly3", "poly2"]]) == pytest.approx(
        [0.750, 1.657, 4.565], abs=5e-4
    )
    assert rows.p["linear"] == pytest.approx(2 * stats.t.sf(rows.statistic["linear"], 10))
    assert 2 * stats.t.sf(rows.statistic["linear"], 99) == pytest.approx(0.4548, abs=5e-5)  # theirs


def test_the_order_of_the_models_changes_nothing_and_equal_models_get_p_one(new_sandbox):
    models = MODELS | {"twin": "GaussianNB"}
    keys = {"split": {"test_size": 0.5}, "metrics": "f1"}
    first, second = (
        report(new_sandbox(), models=dict(order), **keys)
        for order in (models.items(), reversed(models.items()))
    )
    assert repr(first.headline) == repr(second.headline)
    assert first.headline.pair(*first.headline.ranked[:2]).p == 1
    assert first.finding.sentence.endswith("the best is bayes (macro F1 0.968) or twin (0.968).")


def test_the_lowest_log_loss_is_best_and_a_model_without_probabilities_is_not_ranked(sandbox):
    made = report(sandbox, models=MODELS | {"ridge": "RidgeClassifier"}, metrics="log_loss")
    means = [standing.mean for standing in made.headline.ranked]
    assert means == sorted(means)
    assert list(made.standings.model) == ["bayes", "stump", "Baseline", "ridge"]
    assert "The best is bayes (log loss" in made.finding.sentence
    assert "ridge is not ranked: the model gives no probabilities." in made.finding.paragraph


def test_any_metric_size_and_subset_can_be_ranked_but_sweeps_stay_out_of_the_finding(sandbox):
    models = MODELS | {"stump": MODELS["stump"] | {"sweep": {"max_depth": [5]}}}
    made = report(sandbox, models=models, sizes=[6, 100])
    assert {standing.setting.params for standing in made.headline.standings} == {"{}"}
    assert made.finding.sentence.startswith("With 100 training items, the best is bayes")
    assert "with 6 training items to" in made.finding.paragraph
    ranking = made.rank(made.scores.query("size == 100 and model == 'stump'"), "kappa")
    assert [(one.label, one.mark) for one in ranking.standings] == [
        ("stump (max_depth = 5)", "best"),
        ("stump", None),
    ]


def test_a_test_that_could_not_reject_marks_no_ties(sandbox):
    sandbox.write("d.csv", table(items=12))
    made = report(sandbox, data="d.csv", split=FIXED, models={"a": "NearestCentroid", "b": "DummyClassifier"})
    assert (made.headline.test, made.headline.candidates, made.headline.tied) == ("mcnemar", [], [])
    assert "no verdict" in made.headline.method
    assert "too little data" in made.finding.sentence


def test_few_folds_for_many_pairs_are_blamed_instead_of_the_model(sandbox):
    models = {f"k{k}": {"KNeighborsClassifier": {"n_neighbors": k}} for k in range(5, 11)}
    finding = report(sandbox, models=models, split={"folds": 2}).finding
    assert finding.sentence.endswith("may be the luck of the first of many.")
    assert "With 2 test sets" in finding.paragraph


def test_each_parameter_point_is_ranked_over_its_replicates(sandbox):
    made = report(sandbox, data=CLOUDS | {"dimensions": [2, 4], "replicates": 8}, split={"folds": 2})
    assert [(one.title, one.units, one.unit, one.test) for one in made.rankings] == [
        (f"gaussian (dimensions = {n})", 8, "replicates", "wilcoxon") for n in (2, 4)
    ]
    means = made.scores.query("metric == 'accuracy' and model == 'bayes'").value
    assert (made.headline.best.mean, made.headline.best.spread) == pytest.approx((means.mean(), means.std()))
    assert list(made.standings.query("model == 'bayes'")["mean"]) == pytest.approx(
        [one.best.mean for one in made.rankings]
    )
    assert [[one.name for one in ranking.candidates] for ranking in made.rankings] == [["bayes"]] * 2
    rows = sandbox.export("comparisons")
    assert not rows.duplicated(["data", "metric", "a", "b"]).any()
    assert set(rows.test[rows.data == ""]) == {"wilcoxon"}


@pytest.mark.parametrize(("sixth", "test"), [("own", "wilcoxon"), ("same file", ""), ("half the rows", "")])
def test_sources_that_share_items_are_not_independent(sandbox, sixth, test):
    for seed in range(6):
        sandbox.write(f"{seed}.csv", table(seed).drop(columns=["part", "author"]))
    sandbox.write("mixed.csv", pd.concat([table(0)[:30], table(5)[:30]]).drop(columns=["part", "author"]))
    data = {f"s{seed}": f"{seed}.csv" for seed in range(5)}
    data["last"] = {
        "own": "5.csv",
        "same file": {"path": "0.csv", "drop": "x1"},
        "half the rows": "mixed.csv",
    }[sixth]
    keys = {"split": {"folds": 2}, "models": {"m": "GaussianNB"}, "focus": list(data)}
    assert report(sandbox, data=data, **keys).headline.test == test


def test_tasks_on_one_corpus_are_not_independent(sandbox):
    tasks = {"one_vs_rest": {f"t{i}": f"class_{i % 3}" for i in range(7)}}
    made = report(sandbox, tasks=tasks, split={"folds": 2})
    assert (made.headline.test, made.headline.interval, made.headline.tied) == ("", "", [])
    assert made.finding.sentence.startswith("Over 7 tasks, bayes has the highest mean accuracy")


def test_a_model_that_lacks_a_data_set_is_ranked_only_within_the_others(sandbox):
    models = MODELS | {"local": {"steps": "NearestCentroid", "data": "wine"}}
    made = report(sandbox, data=[{"builtin": "wine"}, {"builtin": "iris"}], models=models)
    assert (made.headline.units, len(made.headline.ranked), len(made.rankings[0].ranked)) == (2, 3, 4)
    assert "local" in made.headline.gaps


@pytest.mark.parametrize(
    ("models", "sentence"),
    [
        (["GaussianNB"], "The accuracy of GaussianNB is 0.9"),
        (["DummyClassifier"], "which is no better than the baseline (0.399)."),
        ([["StandardScaler", "MultinomialNB"]], "Every model failed"),
        (
            ["GaussianNB", "LinearDiscriminantAnalysis"],
            "The best is LinearDiscriminantAnalysis (accuracy 0.994).",
        ),
        (["GaussianNB", "NearestCentroid"], "The best is GaussianNB (accuracy 0.972)."),
        (["GaussianNB", "QuadraticDiscriminantAnalysis"], ") or GaussianNB (0.972)."),
    ],
)
def test_the_finding_says_what_the_ranking_holds(sandbox, models, sentence):
    named = {model if isinstance(model, str) else "m": model for model in models}
    finding = report(sandbox, models=named).finding
    assert sentence in finding.sentence
    assert finding.paragraph.startswith(finding.sentence)
    assert "equal" not in finding.paragraph


def test_reported_figures_are_ranked_apart_from_computed_ones(sandbox):
    sandbox.write("s.csv", "dataset,theirs,bayes\nwine,1,0.2\n")
    made = report(sandbox, scores="s.csv")
    assert [one.name for one in made.headline.ranked] == ["bayes", "stump", "baseline"]
    [theirs] = [ranking for ranking in made.rankings if ranking.reported]
    assert [(one.name, one.mean, one.mark) for one in theirs.ranked] == [
        ("theirs", 1, "best"),
        ("bayes", 0.2, None),
    ]
    assert "theirs" not in {*sandbox.export("comparisons").b}


def test_cliques_join_neighbours_that_do_not_differ(sandbox):
    noise = np.random.default_rng(0).normal(0, 0.01, (4, 12))
    ranking = reported(
        sandbox, **dict(zip("abcd", noise + np.c_[[0.9, 0.9, 0.7, 0.5]], strict=True))
    ).headline
    assert [set(clique) for clique in ranking.cliques] == [{"a", "b"}]
    assert [one.mark for one in ranking.ranked] == ["best", "tie", None, None]
    assert [(pair.wins, pair.ties, pair.losses) for pair in ranking.pairs][-1] == (12, 0, 0)


def test_six_data_sets_are_too_few_for_three_pairs(sandbox):
    ranking = reported(sandbox, **{name: np.arange(6) / 100 + i / 4 for i, name in enumerate("abc")}).headline
    assert (ranking.test, {pair.differs for pair in ranking.pairs}) == ("wilcoxon", {None})
    assert ranking.cliques == [("c", "b", "a")]  # A diagram without a bar would say that all differ.
    assert [one.name for one in ranking.candidates] == ["c"]
    assert {pair.p for pair in ranking.pairs} == {2 / 64}


def test_the_rounded_scores_of_demsar_2006(sandbox, real_data):
    """JMLR 7, Table 6; T is from section 3.1.3. The rounded scores tie once more than his ranks."""
    path = real_data / "score-tables/demsar2006_table6_auc.csv"
    ranking = sandbox.report(json.dumps({"scores": str(path), "metrics": "roc_auc"})).headline
    assert (ranking.friedman.chi2, ranking.friedman.f) == pytest.approx((9.857, 3.987), abs=5e-4)
    assert stats.friedmanchisquare(*pd.read_csv(path, index_col=0).T.to_numpy())[0] == pytest.approx(
        10.95, abs=5e-3
    )
    assert next(pair.statistic for pair in ranking.pairs if (pair.a, pair.b) == ("C4.5", "C4.5+m")) == 12


def test_forty_classifiers_with_gaps_agree_with_scikit_posthocs(sandbox, real_data):
    path = real_data / "score-tables/tsml_ucr_mean_accuracy.csv"
    made = sandbox.report(json.dumps({"scores": str(path)}))
    complete = pd.read_csv(path, index_col=0).dropna()
    assert {one.name: one.mean for one in made.headline.ranked} == pytest.approx(complete.mean().to_dict())
    assert "112 of 142 data sets" in made.finding.paragraph
    whole = (complete * 1e12).round().melt()  # Whole numbers, so that rounding breaks no tie.
    expected = scikit_posthocs.posthoc_wilcoxon(
        whole, "value", "variable", zero_method="zsplit", p_adjust="holm"
    )
    found = {(pair.a, pair.b): pair.p_adjusted for pair in made.headline.pairs}
    assert found == pytest.approx({pair: expected.loc[pair] for pair in found}, abs=0.005)


def test_focus_keeps_the_finding_to_some_sources(sandbox):
    design = "data: [{builtin: iris}, {builtin: wine}]\nmodels: [GaussianNB, NearestCentroid]\n"
    alone = sandbox.report(design.replace("{builtin: iris}, ", ""), name="alone").headline
    report = sandbox.report(design + "focus: wine")
    assert [one.mean for one in report.headline.ranked] == [one.mean for one in alone.ranked]
    assert report.finding.sentence.startswith("On wine, the best is GaussianNB")
    assert len(report.rankings) == 2


def test_the_finding_of_a_lone_model_is_its_curve(sandbox):
    report = sandbox.report("data: {builtin: wine}\nmodels: [GaussianNB]\nsizes: [6, 30, 100]")
    curve = report.scores.query("model == 'GaussianNB' and metric == 'accuracy'").value
    assert (
        f"from {curve.iloc[0]:.3f} with 6 training items to {curve.iloc[-1]:.3f} with 100"
        in report.finding.sentence
    )


def test_a_test_that_favours_the_lower_mean_is_not_reported_as_a_win_for_the_higher(sandbox):
    rows = "".join(f"d{i},0.80,{0.81 + i / 1000}\n" for i in range(15))
    sandbox.write("s.csv", f"data,A,B\n{rows}odd,0.9,0.1")
    report = sandbox.report("scores: s.csv")
    assert report.finding.sentence.endswith("but case by case the test favours B.")
    assert [(one.setting.model, one.mark) for one in report.headline.ranked] == [("A", "best"), ("B", "tie")]
