import numpy as np
import pytest
from scipy.spatial.distance import pdist

from reportgen.data.formats.generated import variants
from reportgen.data.load import load


@pytest.fixture
def drawn(define, tmp_path):
    def datasets(**keys):
        experiment = define(generate="gaussian", **keys)
        return {v.name: load(experiment, "x", v, tmp_path) for v in variants("x", experiment.sources["x"])}

    return datasets


def test_data_sets_are_named_after_what_varies(drawn):
    assert list(drawn()) == ["x"]
    assert list(drawn(separation=[0, 1.5], replicates=2)) == [
        f"x (separation {separation}, replicate {replicate})"
        for separation in (0, 1.5)
        for replicate in (1, 2)
    ]


def test_adding_a_value_or_a_replicate_changes_no_other_data_set(drawn):
    one, many = drawn(dimensions=3)["x"], drawn(dimensions=[2, 3], replicates=2)
    assert one.frame.equals(many["x (dimensions 3, replicate 1)"].frame)
    firsts = [dataset.frame.iloc[0, 0] for dataset in [*many.values(), drawn(top={"seed": 1})["x"]]]
    assert len(set(firsts)) == 5


@pytest.mark.parametrize("dimensions", [2, 10])
def test_means_lie_as_far_apart_in_any_dimension(drawn, dimensions):
    dataset = drawn(classes=400, per_class=50, dimensions=dimensions, separation=6)["x"]
    classes = dataset.frame.groupby(dataset.truth)
    assert np.sqrt(np.mean(pdist(classes.mean()) ** 2)) == pytest.approx(6, rel=0.08)
    assert classes.var().to_numpy().mean() == pytest.approx(1, rel=0.1)


def test_factors_are_the_rank_of_each_class(drawn):
    dataset = drawn(classes=2, dimensions=5, factors=3)["x"]
    assert [np.linalg.matrix_rank(rows.cov()) for _, rows in dataset.frame.groupby(dataset.truth)] == [3, 3]
