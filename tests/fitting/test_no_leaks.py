"""What is tested has no say in what is learned, and no fit has a say in another."""

import numpy as np
import pandas as pd
import pytest

from tests.tables import blobs


def accuracy(ranking):
    return ranking.set_index("model")["mean"]


def noise(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, columns)).round(4)).add_prefix("v")
    return table.assign(label=random.permutation(np.arange(rows) % 2))


def test_shuffled_labels_give_chance(sandbox):
    table = blobs(300, spread=0.2)
    sandbox.write("t.csv", table.assign(label=np.random.default_rng(1).permutation(list(table["label"]))))
    assert accuracy(sandbox.run("data: t.csv\nsplit: {folds: 3}")).between(0.23, 0.43).all()


def test_selecting_among_noise_gives_chance(sandbox):
    sandbox.write("t.csv", noise(50, 5000))
    ranking = sandbox.run("data: t.csv\nmodels: {m: [{SelectKBest: {k: 20}}, LogisticRegression]}")
    assert accuracy(ranking)["m"] < 0.7


def test_tuning_on_noise_gives_chance(sandbox):
    sandbox.write("t.csv", noise(100, 20))
    grid = f"{{SelectKBest.k: {list(range(1, 11))}, n_neighbors: {list(range(1, 21))}}}"
    ranking = sandbox.run(
        f"data: t.csv\nsplit: {{folds: 2}}\n"
        f"models: {{m: {{steps: [SelectKBest, KNeighborsClassifier], tune: {grid}}}}}"
    )
    assert accuracy(ranking)["m"] < 0.62


def test_groups_keep_twins_apart_in_outer_inner_and_size_splits(sandbox):
    table = noise(120, 3).assign(twin=lambda t: "t" + t.index.astype(str))
    sandbox.write("t.csv", pd.concat([table, table]))
    design = """
        data: {path: t.csv%s}
        split: {folds: 5%s}
        sizes: [100, all]
        models: {m: {steps: KNeighborsClassifier, tune: {n_neighbors: [1, 9, 15, 25, 35]}}}
    """
    leaky = sandbox.report(design % (", drop: twin", ", groups: false"))
    assert accuracy(leaky.standings)["m"] > 0.8
    grouped = sandbox.report(design % ("", ", groups: twin"))
    assert grouped.scores.query("model == 'm' and metric == 'accuracy'")["value"].max() < 0.62
    assert grouped.results.values("chosen", grouped.index).count({"n_neighbors": 1}) < 7


@pytest.mark.parametrize("change", ["workers", "model", "order"])
def test_other_predictions_stay_the_same(new_sandbox, change):
    models = [
        "a: [StandardScaler, SGDClassifier]",
        "b: [StandardScaler, {ExtraTreesClassifier: {n_estimators: 3}}]",
    ]
    in_place = "c: [StandardScaler, {Binarizer: {copy: false}}, BernoulliNB]"
    changed = {"workers": models, "model": [in_place, *models], "order": models[::-1]}[change]
    predictions = []
    for listed, jobs in [(models, 1), (changed, 3 if change == "workers" else 1)]:
        sandbox = new_sandbox()
        sandbox.write("t.csv", blobs(60, "ab"))
        sandbox.run(
            f"data: t.csv\nsplit: {{folds: 3}}\nsizes: [10, all]\nmodels: {{{', '.join(listed)}}}", jobs=jobs
        )
        table = sandbox.export("predictions").query("model != 'c'").astype({"model": str, "features": str})
        predictions.append(table.sort_values(["model", "size", "item"], ignore_index=True))
    pd.testing.assert_frame_equal(*predictions, check_categorical=False)
