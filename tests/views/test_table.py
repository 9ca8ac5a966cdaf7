import numpy as np
import pandas as pd
import pytest
from pytest import approx

from reportgen.views.kit.labels import natural


def test_a_cell_is_the_mean_and_deviation_of_the_repeats(genres):
    drawn = genres.draw("table: {rows: features, columns: model, metrics: accuracy, where: {size: all}}")
    groups = genres.scores("accuracy", size=0).groupby(["features", "model"]).value
    for (features, model), values in groups:
        if model in ("nb", "knn"):
            assert drawn.frame().loc[features, model] == approx(values.mean())
            assert drawn.frame("detail").loc[features, model] == f"± {values.std():.3f}"
    assert "2 repeats; ± is their standard deviation" in drawn.tables[0].caption


def test_the_baseline_stands_beside_each_feature_set(genres):
    values = genres.draw("table: {rows: features, columns: model, where: {size: all}}").frame()
    assert list(values.index) == ["left", "right"]
    assert list(values.filter(like="Accuracy: Baseline").iloc[:, 0]) == approx(
        [genres.scores("accuracy", size=0, model="baseline").value.mean()] * 2
    )


@pytest.mark.parametrize(("metric", "pick"), [("accuracy", "idxmax"), ("log_loss", "idxmin")])
def test_the_best_model_of_each_feature_set_is_bold(genres, metric, pick):
    drawn = genres.draw(f"table: {{rows: features, columns: model, metrics: {metric}, where: {{size: all}}}}")
    best = getattr(drawn.frame().astype(float), pick)(axis=1)
    assert (drawn.frame("mark") == "best").idxmax(axis=1).to_dict() == best.to_dict()
    assert (drawn.frame("mark") == "best").sum().sum() == 2


def test_ties_are_the_pairs_that_the_exported_tests_do_not_part(genres):
    marks = genres.draw("table: {metrics: accuracy, where: {size: all}}").frame("mark")["Accuracy"]
    marks.index = marks.index.str.replace("/Baseline", "baseline")
    tests = genres.export("comparisons").query("metric == 'accuracy' and size.isna()")
    best = marks.index[marks == "best"][0]
    tied = tests[((tests.a == best) | (tests.b == best)) & (tests.p_adjusted > 0.05)]
    assert set(marks.index[marks == "tie"]) == {*tied.a, *tied.b} - {best} != set()


def test_a_failed_model_is_a_dash_with_its_reason_and_spoils_an_average(genres):
    assert genres.draw("table: {where: {size: all}}").frame("reason").loc["left/bad", "Accuracy"] == "failed"
    averaged = genres.draw("table: {average: model, where: {size: all}}")
    assert set(averaged.frame("text")["Accuracy"]) == {"–"}


def test_an_axis_that_is_not_named_makes_panels_in_numeric_order(genres):
    assert list(genres.draw("table").panels) == ["Training size 6", "Training size 12", "Full training size"]


def test_an_average_leaves_out_the_baseline_and_says_what_it_is_over(genres):
    drawn = genres.draw("table: {average: model, where: {size: 12, model: [nb, knn]}}")
    means = (
        genres.scores("accuracy", size=12).query("model in ['nb', 'knn']").groupby("features").value.mean()
    )
    assert drawn.frame()["Accuracy"].to_dict() == approx(means.to_dict())
    assert "Shown: training size 12. Means over 2 models" in drawn.tables[0].caption


def test_the_summary_is_over_the_replicates_at_the_defaults(clouds):
    drawn = clouds.draw("table: {summary: [mean, deviation, best, worst], where: {dimensions: 2}}")
    rows = clouds.scores("accuracy").query("data.str.contains('dimensions 2')")
    expected = rows.groupby("model").value.agg(["mean", "std", "max", "min"]).drop("baseline")
    np.testing.assert_allclose(drawn.frame().loc[expected.index].astype(float), expected)


def test_a_parameter_of_the_generator_is_an_axis(clouds):
    values = clouds.draw("table: {rows: dimensions, columns: model}").frame()
    rows = clouds.scores("accuracy", model="knn")
    assert list(values.index) == ["2", "10"]
    assert values.loc["10", "knn"] == approx(rows[rows.data.str.contains("dimensions 10")].value.mean())


def test_where_takes_a_source_or_one_of_its_data_sets(clouds):
    one = clouds.scores("accuracy", model="nb").iloc[3]
    assert clouds.draw({"table": {"where": {"data": one.data}}}).frame().loc["nb", "Accuracy"] == one.value
    assert len(clouds.draw("table: {where: {data: gaussian}}").tables) == 2


def test_the_gap_is_the_last_size_minus_the_first(genres):
    drawn = genres.draw("table: {gap: size, rows: model, average: features, metrics: accuracy}")
    means = genres.scores("accuracy", model="nb").pivot_table("value", "features", "size")
    gaps = means[0] - means[6]
    assert drawn.frame().loc["nb"].to_dict() == approx(
        {"Training size 6": means[6].mean(), "Full training size": means[0].mean(), "Gap": gaps.mean()}
    )
    assert drawn.frame("detail").loc["nb", "Gap"] == f"± {gaps.std():.3f}"


def test_the_gap_between_data_sets_follows_the_order_of_where(study):
    scores = pd.DataFrame(
        {"data": ["small", "mid", "large"], "svm": [0.5, 0.9, 0.75], "nb": [0.5, 0.1, None]}
    )
    reported = study("scores: figures.csv", figures=scores)
    drawn = reported.draw("table: {gap: data, where: {data: [large, small]}}")
    assert drawn.frame().loc["svm"].to_dict() == {"large": 0.75, "small": 0.5, "Gap": -0.25}
    assert drawn.frame("text").loc["nb", "Gap"] == "–"


def test_ratios_are_an_axis_of_the_tasks(tags):
    drawn = tags.draw("""table: {rows: task, columns: negatives_per_positive, metrics: specificity,
                                 where: {model: knn, size: largest}}""")
    expected = tags.scores("specificity", model="knn", size=20, task="y 1:2").value.mean()
    assert drawn.frame().loc["y", "Negatives per positive: 2"] == approx(expected)


def test_reported_figures_are_never_pooled_with_ours_of_the_same_name(tags):
    drawn = tags.draw("table: {average: [data, task, size], metrics: sensitivity, where: {model: nb}}")
    ours = tags.scores("sensitivity", model="nb", data="blobs").value.mean()
    assert [drawn.frame(number=n).iloc[0, 0] for n in (0, 1)] == approx([ours, 0.275])
    assert list(drawn.panels) == ["As reported"]


def test_models_with_one_label_stay_apart(study):
    twins = study("""
        data: blobs.csv
        models: {one: {label: Same, steps: GaussianNB}, two: {label: Same, steps: NearestCentroid}}
        split: {folds: 2}
    """)
    assert list(twins.draw("table").frame().index) == ["Same (one)", "Same (two)", "Baseline"]


def test_a_model_does_not_become_the_best_by_skipping_a_hard_data_set(study):
    values = {
        ("easy", "all"): 0.3,
        ("hard", "all"): 0.9,
        ("easy", "some"): 0.1,
        ("easy", "poor"): 0.8,
        ("hard", "poor"): 2,
    }
    scores = pd.DataFrame(
        {"data": d, "model": m, "metric": "log_loss", "value": v} for (d, m), v in values.items()
    )
    reported = study("scores: figures.csv", figures=scores)
    assert list(reported.draw("table: {best: model, average: data}").frame().index) == ["all"]
    assert reported.draw("table: {average: data}").frame("mark")["Log loss"].dropna().to_dict() == {
        "all": "best"
    }


def test_labels_that_differ_only_in_their_numbers_are_sorted_by_them():
    assert natural(["topic 10", "topic 2", "topic 1"]) == ["topic 1", "topic 2", "topic 10"]
    assert natural(["low 2", "high 1"]) == ["low 2", "high 1"]
