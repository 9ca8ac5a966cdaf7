"""A quick form of `python -m tests.simulation`. With so few runs, the bounds are wider than the targets."""

import pytest

from tests.simulation import designs


@pytest.mark.parametrize(
    ("design", "problem", "size"),
    [
        ("k-fold", "classification", None),
        ("groups", "regression", None),
        ("time", "regression", designs.SIZE),
        ("holdout", "regression", None),
        ("fixed test set, seeds", "classification", designs.SIZE),
    ],
)
def test_equal_trees_are_seldom_told_apart(tmp_path, design, problem, size):
    rates = designs.rates(*designs.simulate(tmp_path, design, problem, "tree", size, runs=40))
    assert max(rates["ruled out"], rates["pair differs"]) <= 0.1
    assert min(rates["score covered"], rates["difference covered"]) >= 0.88


def test_a_gap_of_five_points_is_often_found(tmp_path):
    assert designs.power(tmp_path, runs=25) >= 0.3
