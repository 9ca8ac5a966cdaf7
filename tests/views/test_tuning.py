import json

import pandas as pd
from pytest import approx


def by_params(clouds, model):
    """Data sets by settings."""
    rows = clouds.scores("accuracy", model=model, params=None).query("data.str.contains('dimensions 2')")
    return rows.pivot(index="data", columns="params", values="value")


def neighbours(*counts):
    return [json.dumps({"n_neighbors": count}) for count in counts]


def test_s_is_the_best_minus_the_default_on_each_data_set(clouds):
    drawn, scores = clouds.draw("tuning: {show: sweep, where: {dimensions: 2}}"), by_params(clouds, "knn")
    gain = scores[[*neighbours(1, 7, 11), "{}"]].max(axis=1) - scores["{}"]
    row = drawn.frame().loc["knn/n_neighbors"]
    assert [row["Gain S"], row["Largest S"]] == approx([gain.mean(), gain.max()])
    bins = drawn.points("bin", data="rows0")
    assert list(bins.share) == approx(
        [gain.round(9).between(b.low, b.high, "right").mean() for b in bins.itertuples()], abs=1e-5
    )
    assert bins.share.sum() == approx(1, abs=1e-4)


def test_the_default_is_marked_where_the_file_or_the_estimator_puts_it(clouds):
    drawn = clouds.draw("tuning: {show: sweep, where: {dimensions: 2}}")
    assert list(drawn.frame("text")["Value: Default"]) == ["3", "None"]
    assert list(drawn.points("default", data="rows0").x) == [3]
    means = drawn.points("mean", data="rows0").set_index("x").value
    assert means[3] == approx(by_params(clouds, "knn")["{}"].mean(), abs=1e-5)
    assert drawn.points("run", data="rows0").unit.nunique() == 6
    assert list(drawn.points("mean", 1, "rows0")["at"]) == ["1", "2", "None"]


def test_repeated_draws_count_again_and_failed_ones_apart(clouds):
    drawn, scores = clouds.draw("tuning: {show: sample, where: {dimensions: 2}}"), by_params(clouds, "knn")
    counts = [params["n_neighbors"] for params in clouds.report.experiment.models["knn"].drawn(0)]
    gains = pd.Series(scores[neighbours(*counts)].sub(scores["{}"], axis=0).to_numpy().ravel()).dropna()
    row = drawn.frame().loc["knn"]
    assert (row["Draws"], row["Failed"]) == (72, 6 * counts.count(99)) != (72, 0)
    assert [row["Above the default"], row["Mean gain"]] == approx([(gains > 1e-9).mean(), gains.mean()])
    assert drawn.points().query("high > 0").share.sum() == approx((gains > 1e-9).mean(), abs=1e-4)


def test_a_lower_loss_is_a_gain(study):
    losses = study("""
        data: blobs.csv
        models: {lr: {steps: {LogisticRegression: {C: 0.0001}}, sweep: {C: [1]}}}
        split: {folds: 2}
        metrics: log_loss
    """)
    scores = losses.scores("log_loss", model="lr", params=None).set_index("params").value
    assert losses.draw("tuning").frame()["Gain S"].item() == approx(scores["{}"] - scores['{"C": 1}'])
    assert scores["{}"] > scores['{"C": 1}']


def test_every_choice_of_tune_is_counted(clouds):
    counts = clouds.draw("tuning: {show: tune, average: data}").frame()["Times chosen"]
    stored = str(clouds.report.results.values("chosen", clouds.report.index.query("model == 'tuned'")))
    assert counts.sum() == 24
    assert counts["tuned/shrink_threshold/0.1"] == stored.count("0.1")
