import numpy as np
import pandas as pd
import pytest
from pytest import approx


def score_table(models):
    values = np.random.default_rng(0).normal(np.linspace(0.5, 0.8, models), 0.04, (25, models))
    return pd.DataFrame(values.round(3), [f"d{i}" for i in range(25)], [f"m{i}" for i in range(models)])


def test_wins_are_counted_over_the_data_sets(clouds):
    wins = clouds.draw("compare: {show: wins}").frame()
    scores = clouds.scores("accuracy").pivot(index="data", columns="model", values="value")
    for a, b in [("nb", "knn"), ("knn", "nb"), ("tree", "tuned")]:
        assert wins.loc[a, f"Wins against: {b}"] == (scores[a] > scores[b]).sum()
    assert set(wins.filter(like="In all").sum(axis=1)) == {4 * 12}


def test_the_pairwise_tests_are_those_of_the_export(genres):
    listed = genres.draw("compare: {show: tests, where: {size: all}}").frame()
    tests = genres.export("comparisons").query("metric == 'accuracy' and size.isna()")
    assert sorted(listed["Adjusted p"]) == approx(sorted(tests.p_adjusted))
    assert (listed["Difference"] >= 0).all()


@pytest.mark.parametrize("models", [5, 20])
def test_the_diagram_has_the_mean_ranks_and_parts_only_pairs_that_differ(study, models):
    scores = score_table(models)
    reported = study("scores: figures.csv", figures=scores.reset_index(names="data"))
    drawn = reported.draw("compare: {show: diagram}")
    rows, bars = drawn.points().set_index("label"), drawn.points(data="bars")
    assert rows["rank"].to_dict() == approx(scores.rank(axis=1, ascending=False).mean().to_dict(), abs=1e-4)
    places = rows["rank" if models == 5 else "y"]
    pairs, named = reported.export("comparisons"), "Within a bar" in drawn.figures[0].caption
    joined = [set(places.index[places.between(bar.low, bar.high)]) for bar in bars.itertuples()]
    is_joined = np.array(
        [any({a, b} <= bar for bar in joined) for a, b in zip(pairs.a, pairs.b, strict=True)]
    )
    differs = pairs.p_adjusted <= 0.05
    assert differs.any() and differs[~is_joined].all()
    assert differs[is_joined].any() == named
