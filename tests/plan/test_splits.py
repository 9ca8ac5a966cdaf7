from itertools import islice

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen import UserError
from reportgen.plan.splits import Items, cross_validation, stratified_order
from tests.tables import blobs

NB = "\nmodels: [GaussianNB]"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.integers(1, 40), min_size=2, max_size=5), st.integers(0, 99), st.booleans())
def test_every_prefix_holds_every_class_in_its_share(counts, seed, balance):
    truth = np.repeat(np.arange(len(counts)), counts)
    order = stratified_order(truth, np.random.RandomState(seed), balance)
    assert len(set(order)) == len(order) == (min(counts) * len(counts) if balance else sum(counts))
    for size in range(len(counts), len(order) + 1):
        found = np.bincount(truth[order[:size]], minlength=len(counts))
        assert found.min() >= 1
        assert (
            np.ptp(found) <= 1
            if balance
            else np.abs(found - size * np.array(counts) / sum(counts)).max() < len(counts)
        )


def test_sizes_are_nested_prefixes_with_a_fixed_test_set(sandbox):
    ranking = sandbox.run(
        "data: {builtin: wine}\nsplit: {method: holdout, repeats: 5}\nsizes: [20, 3, 10]" + NB
    )
    assert ranking["mean"].iloc[0] > 0.85
    for _, repeat in sandbox.export("splits").groupby("repeat"):
        items = repeat.groupby(["role", "size"], observed=True)["item"].agg(list)
        assert items["train", 20][:10] == items["train", 10]
        assert items["train", 10][:3] == items["train", 3]
        assert items["test", 3] == items["test", 20]
        assert len(items["test", 3]) == 54
        assert not set(items["train", 20]) & set(items["test", 20])


@pytest.mark.parametrize("size", [2, 500])
def test_an_impossible_size_names_the_possible_ones(sandbox, size):
    with pytest.raises(UserError, match=rf"x.yaml:2: sizes: The training size {size} .* from 3, .* to 135"):
        sandbox.run(f"data: {{builtin: iris}}\nsizes: [10, {size}]" + NB)


def test_a_class_of_one_is_missed_and_probabilities_stay_aligned(sandbox):
    sandbox.write(
        "t.csv", pd.DataFrame({"x": [0.1, 0.2, 0.35, 5.5, 9.1, 9.2, 9.35], "label": list("aaabccc")})
    )
    report = sandbox.report(
        "data: t.csv\nsplit: {folds: 5}\nmetrics: [accuracy, log_loss]\nmodels: [LogisticRegression]"
    )
    [block] = report.results.blocks()
    assert len(block.splits) == 3
    assert (block.predicted[0] == block.truth).tolist() == (block.truth != 1).tolist()
    assert (block.probabilities[0].argmax(axis=1) == block.predicted[0]).all()
    assert block.probabilities[0][block.truth == 1, 1] == 0


def test_the_baseline_under_leave_one_out_is_the_largest_share(sandbox):
    sandbox.write("t.csv", blobs(20, "ab"))
    assert sandbox.run("data: t.csv\nsplit: leave_one_out" + NB)["mean"].iloc[-1] == 0.5


def test_items_count_rows_of_the_file_before_where(sandbox):
    table = blobs(40).assign(flag=["YES", "NO"] * 20)
    sandbox.write("t.csv", table)
    sandbox.run("data: {path: t.csv, where: {flag: YES}}\nsplit: {folds: 2}" + NB)
    rows = sandbox.export("predictions")
    assert set(rows["item"]) == set(range(0, 40, 2))
    assert rows["truth"].tolist() == table["label"][rows["item"]].tolist()


TAGS = ["Sermons, English; Sin", "Atheism -- Sermons.", "Poetry", "Ballads [old]", "Travel", "", "", ""]


def tagged(sandbox, tasks):
    sandbox.write("t.csv", blobs(80).assign(label=TAGS * 10))
    return sandbox.report(f"data: t.csv\nsplit: {{folds: 2}}\ntasks: {tasks}" + NB).results.tasks


def test_tag_patterns_choose_positives_and_negatives(sandbox):
    tasks = tagged(
        sandbox,
        "{one_vs_rest: {S: '*sermon*', B: 'ballads [old]'}, negatives: {without: ['poet*', '*sermon*']}}",
    )
    sermons, ballads = tasks["t", "S"], tasks["t", "B"]
    assert sermons.target.classes == ("not S", "S")
    assert set(sermons.items[sermons.truth == 1] % 8) == {0, 1}
    assert set(sermons.items[sermons.truth == 0] % 8) == {3, 4, 5, 6, 7}
    assert set(ballads.items[ballads.truth == 1] % 8) == {3}


def test_negatives_are_sampled_and_positives_only_if_need_be(sandbox):
    tasks = tagged(sandbox, "{one_vs_rest: {S: '*sermon*'}, negatives_per_positive: [1, 2, 6]}")
    assert [np.bincount(task.truth).tolist() for task in tasks.values()] == [[20, 20], [40, 20], [60, 10]]
    assert set(tasks["t", "S 1:1"].items) < set(tasks["t", "S 1:2"].items)
    assert ["sampled down" in str(task.left_out) for task in tasks.values()] == [False, False, True]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 999), st.integers(2, 10), st.booleans())
def test_grouped_folds_are_whole_even_and_new_in_each_repeat(seed, folds, one_class_each):
    random = np.random.RandomState(seed)
    groups = np.repeat(3 * np.arange(120), random.permutation(120) + 1)
    truth = (
        random.randint(3, size=groups.max() + 1)[groups]
        if one_class_each
        else random.randint(3, size=len(groups))
    )
    first, second = islice(cross_validation(Items(truth, groups), folds, seed), 2)
    assert sorted(np.concatenate(first)) == list(range(len(groups)))
    assert len(first) == folds
    assert sum(len(set(groups[test])) for test in first) == 120
    shares = np.array([np.bincount(truth[test], minlength=3) for test in first]) / np.bincount(truth)
    assert np.abs(shares - 1 / folds).max() < 0.04
    assert {test.tobytes() for test in first}.isdisjoint(test.tobytes() for test in second)


FIXED = "split: {column: part, train: train, test: test%s}"
PARTS = ["train", "train", "test"] * 10


@pytest.mark.parametrize(
    ("columns", "split", "message"),
    [
        ({"who": list("abcde") * 6}, FIXED % ", groups: who", "5 of 5 groups have rows on both sides"),
        ({"who": list("abcde") * 6}, "split: {column: part, groups: who}", "5 of 5 groups"),
        ({"who": ["a", "b", "NA"] * 10}, "split: {groups: who}", "'NA' in 10 rows"),
        ({"part": ["Train", *PARTS[1:]]}, FIXED % "", "'Train' as well as 'train'"),
        ({"label": ["a", "b", "c"] * 10}, FIXED % "", "no class in common"),
    ],
)
def test_a_split_that_would_mislead_is_refused(sandbox, columns, split, message):
    table = pd.DataFrame({"x": np.arange(30) / 7, "label": ["a", "b"] * 15, "part": PARTS} | columns)
    sandbox.write("t.csv", table)
    with pytest.raises(UserError, match=message):
        sandbox.run(f"data: t.csv\n{split}{NB}")


def test_a_size_too_small_to_tune_on_fails_alone(sandbox):
    design = (
        "data: {builtin: iris}\nsizes: [3, 30]\nsplit: {folds: 2}\nmodels: {m: {SVC: {}, tune: {C: [1, 2]}}}"
    )
    with pytest.warns(RuntimeWarning, match="a class with two items"):
        assert sandbox.run(design)["mean"].iloc[0] > 0.8
