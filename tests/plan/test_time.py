"""Splits that run forward in time."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.neighbors import KNeighborsRegressor

from reportgen import UserError
from tests.tables import blobs, prices
from tests.targets.test_regression import assert_refits

DAYS = pd.date_range("2024-01-01", periods=60)


def sides(sandbox):
    return [
        [list(rows.loc[rows["role"] == role, "item"]) for role in ("train", "test")]
        for _, rows in sandbox.export("splits").groupby(["size", "repeat", "fold"], dropna=False)
    ]


@pytest.mark.parametrize(
    ("times", "gap", "steps"),
    [
        (DAYS, "", 0),
        (DAYS.strftime("%d.%m.%Y"), ", gap: 3d", 3),
        (DAYS, ", gap: 1w", 7),
        (pd.date_range("2024-01-01", periods=60, freq="h"), ", gap: 120min", 2),
        (np.arange(60) - 20, ", gap: 2", 2),
        (pd.period_range("2001-01", periods=60, freq="M").astype(str), "", 0),
        (pd.period_range("2001Q1", periods=60, freq="Q").astype(str), "", 0),
    ],
)
def test_folds_are_those_of_time_series_split_in_any_order_of_rows(sandbox, times, gap, steps):
    table = prices().assign(when=times).sample(frac=1, random_state=0)
    sandbox.write("t.csv", table)
    sandbox.run(f"data: t.csv\nmodels: [Ridge]\nsplit: {{method: time, column: when, folds: 6{gap}}}")
    ours = [[sorted(table.index[items]) for items in both] for both in sides(sandbox)]
    assert ours == [[list(side) for side in both] for both in TimeSeriesSplit(6, gap=steps).split(table)]


def test_equal_times_stay_together_and_a_tested_group_is_not_learnt(sandbox):
    table = blobs().assign(year=2000 + np.arange(90) ** 2 // 1000, patient=np.arange(90) // 4)
    sandbox.write("t.csv", table)
    sandbox.run("data: t.csv\nmodels: [GaussianNB]\nsplit: {method: time, column: year, groups: patient}")
    for train, test in ([table.iloc[items] for items in both] for both in sides(sandbox)):
        earlier = table[(table["year"] < test["year"].min()) & ~table["patient"].isin(test["patient"])]
        assert list(train.index) == list(earlier.index)
        assert len(test) == table["year"].isin(test["year"]).sum()


@pytest.mark.parametrize(("table", "model"), [(prices(90), "Regressor"), (blobs(90, "aab"), "Classifier")])
def test_nothing_learns_from_a_later_row(new_sandbox, table, model):
    """Whatever the last third holds, the predictions for the earlier folds stay as they are."""
    later, found = table.index >= 60, []
    changed = table.assign(
        x=table["x"].mask(later, 99), label=table["label"].mask(later, table["label"].max())
    )
    for rows in (table, changed):
        sandbox = new_sandbox()
        sandbox.write("t.csv", rows.assign(day=np.arange(90)))
        sandbox.run(f"""
            data: t.csv
            split: {{method: time, column: day, folds: 2, repeats: 2}}
            sizes: [20, all]
            models: {{m: {{steps: [StandardScaler, KNeighbors{model}], tune: {{n_neighbors: [1, 2, 3]}}}}}}
        """)
        found.append(sandbox.export("predictions"))
        assert all(max(train) < min(test) for train, test in sides(sandbox))
    pd.testing.assert_frame_equal(*(rows.query("fold == 0") for rows in found))
    assert set(found[0]["model"]) == {"m", "baseline"} and not found[0].equals(found[1])


def test_tune_runs_forward_in_time_with_the_same_gap(sandbox):
    sandbox.write("t.csv", table := prices(150).assign(day=np.arange(150)))
    sandbox.run("""
        data: t.csv
        split: {method: time, column: day, folds: 2, gap: 3}
        models: {m: {steps: KNeighborsRegressor, tune: {n_neighbors: [1, 2, 3, 4, 5], p: [1, 2]}}}
    """)
    grid, inner = {"n_neighbors": [1, 2, 3, 4, 5], "p": [1, 2]}, TimeSeriesSplit(5, gap=3)
    search = GridSearchCV(KNeighborsRegressor(), grid, scoring="neg_root_mean_squared_error", cv=inner)
    assert_refits(sandbox, table[list("xyz")], table["label"], {"m": lambda _: search})


def test_a_monthly_series_equals_a_plain_refit(sandbox, real_data):
    path = real_data / "applied/economics.csv"
    keys = "target: unemploy\nmodels: {m: Ridge}\nsplit: {method: time, column: date, folds: 5}"
    sandbox.run(f"data: {path}\n{keys}")
    table = pd.read_csv(path)
    assert sides(sandbox) == [[list(side) for side in both] for both in TimeSeriesSplit(5).split(table)]
    assert_refits(
        sandbox, table.drop(columns=["date", "unemploy"]), table["unemploy"], {"m": lambda _: Ridge()}
    )


@pytest.mark.parametrize(
    ("split", "message"),
    [
        ("{method: time}", "Name the column that holds the time"),
        ("{column: day, gap: 30}", "holds dates, so give a unit, as in 30d"),
        ("{column: x, gap: 30d}", "holds numbers, so give the gap without a unit"),
        ("{column: day, gap: 3m}", "'3m' is no gap.*s, min, h, d, w"),
        ("{column: day, gap: 99d}", "Use a smaller `gap`"),
        ("{method: kfold, gap: 1}", "`gap` belongs to `method: time`"),
        ("{method: time, column: season}", "must hold dates"),
        ("{method: time, column: label}", "is the target"),
        ("{method: time, column: seen}", "is empty in 1 rows"),
    ],
)
def test_mistakes_are_named(sandbox, split, message):
    sandbox.write(
        "t.csv", prices().assign(day=DAYS, season=["spring", "autumn"] * 30, seen=[None, *DAYS[1:]])
    )
    with pytest.raises(UserError, match=message):
        sandbox.run(f"data: t.csv\nmodels: [Ridge]\nsplit: {split}")
