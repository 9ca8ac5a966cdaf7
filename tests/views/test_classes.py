import numpy as np
import pandas as pd
from pytest import approx
from sklearn import metrics


def predictions(study, **values):
    rows = study.export("predictions")
    rows = rows[rows["size"].isna()]
    for column, value in values.items():
        rows = rows[rows[column] == value]
    return rows.astype(dict.fromkeys(["features", "model", "truth", "predicted"], str))


def test_per_class_shows_the_best_model_of_each_feature_set_with_counts(genres):
    values = genres.draw("per_class: {best: model, metrics: [precision, recall], where: {size: all}}").frame()
    means = genres.scores("accuracy", size=0).pivot_table("value", "features", "model")[["nb", "knn"]]
    expected = {"Items": [20] * 3}
    for features, model in means.dropna().idxmax(axis=1).items():
        repeats = predictions(genres, features=features, model=model).groupby("repeat")
        for name, score in {"Precision": metrics.precision_score, "Recall": metrics.recall_score}.items():
            scores = [score(rows.truth, rows.predicted, average=None) for _, rows in repeats]
            expected[f"{model} on {features}: {name}"] = np.mean(scores, axis=0)
    pd.testing.assert_frame_equal(values, pd.DataFrame(expected, list("xyz")))


def test_the_confusion_tables_and_chart_agree_with_a_cross_table(genres):
    drawn = genres.draw("""confusion: {show: [counts, belief, error_impact, pairs, chart],
                                       where: {size: all, model: knn, features: left}}""")
    rows = predictions(genres, features="left", model="knn")
    counts, wrong = pd.crosstab(rows.truth, rows.predicted), rows[rows.truth != rows.predicted]
    np.testing.assert_array_equal(drawn.frame(), counts)
    np.testing.assert_allclose(
        drawn.frame(number=1), pd.crosstab(rows.truth, rows.predicted, normalize="index")
    )
    impact = pd.crosstab(wrong.truth, wrong.predicted, normalize="columns")
    np.testing.assert_allclose(drawn.frame(number=2).fillna(0).astype(float), impact)
    pairs = (wrong.truth + "/" + wrong.predicted).value_counts()
    assert drawn.frame(number=3)["Items"].to_dict() == pairs.to_dict()
    assert drawn.frame(number=3)["Items"].is_monotonic_decreasing
    assert all(counts.loc[p.truth, p.label] == p.count for p in drawn.points().itertuples())
    assert "summed over 2 repeats" in drawn.figures[0].caption


def test_a_failed_model_has_no_confusion_matrix(genres):
    drawn = genres.draw("confusion: {where: {size: all, model: bad, features: left}}")
    assert not drawn.figures
    assert "failed" in drawn.text


def test_slices_have_their_counts_and_sort_as_numbers(genres):
    values = genres.draw("slices: {where: {size: all, features: left}}").frame()
    decades = genres.report.results.table("shown").set_index("item").value
    rows = predictions(genres, features="left", model="nb")
    right = (rows.truth == rows.predicted).groupby(rows.item.map(decades).astype(str))
    assert list(values.index) == ["9", "10", "100"]
    assert values["nb on left"].to_dict() == approx(right.mean().to_dict())
    assert values["Items"].to_dict() == (right.size() // 2).to_dict()


def test_errors_lists_the_items_that_are_wrong_most_often(genres):
    drawn = genres.draw("errors: {top: 5, where: {size: all, model: [nb, knn]}}")
    rows = predictions(genres).query("model in ['nb', 'knn']")
    wrong = (rows.truth != rows.predicted).groupby(rows.item).sum()
    listed = drawn.frame()["Wrong"]
    assert list(listed) == list(wrong.nlargest(5)) == list(wrong[listed.index.astype(int)])
    assert set(drawn.frame("text")["decade"]) <= {"9", "10", "100"}


def test_no_item_is_listed_unless_publish_allows_it(tags):
    assert tags.draw("errors").parts == []


def test_the_roc_curves_enclose_the_areas_that_scikit_learn_finds(tags):
    drawn = tags.draw("roc: {where: {task: x 1:2, size: 20, model: nb}}")
    repeats = (
        tags.export("predictions").query("task == 'x 1:2' and size == 20 and model == 'nb'").groupby("repeat")
    )
    area, precision = (
        np.mean([score(rows.truth == "x", rows.score) for _, rows in repeats])
        for score in (metrics.roc_auc_score, metrics.average_precision_score)
    )
    for kind, expected in {"roc": area, "precision_recall": precision}.items():
        points = drawn.points(kind)
        assert np.trapezoid(points.y, points.x) == approx(expected, abs=0.01)
    assert f"AUC {area:.3f}" in drawn.figures[0].alt


def test_leave_one_out_has_no_roc_curve_and_says_why(study):
    alone = study("{data: blobs.csv, models: GaussianNB, split: leave_one_out}", classes="xy", each=4)
    assert "repeated k-fold" in alone.draw("roc").text


def test_a_projection_shows_each_item_with_its_class_and_the_components_needed(clouds):
    drawn = clouds.draw("projection: {where: {replicate: 1}}")
    assert set(drawn.points().groupby(["panel", "series"]).size()) == {12}
    variance = clouds.report.results.table("variance")
    shares = variance[variance.data.str.contains("dimensions 10")].share
    row = drawn.frame().loc["gaussian (dimensions = 10)"]
    assert row["Component 1"] == approx(shares.max())
    assert row["Components for 95%"] == (shares.cumsum() < 0.95).sum() + 1
    assert "item" not in drawn.points()
