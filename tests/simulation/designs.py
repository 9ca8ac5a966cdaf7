"""Experiments in which the truth is known, from their files to `export ranking` and `export comparisons`.

Each data set is one run. A learner gets three equally good feature sets, so each verdict is a false one.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import reportgen
from reportgen.analysis.export import export
from reportgen.commands.render import open_report
from reportgen.project import Project

ITEMS, SIZE = 200, 30
SPLITS = {
    "k-fold": {"method": "kfold"},
    "repeated k-fold": {"method": "kfold", "repeats": 3},
    "groups": {"method": "kfold", "groups": "group"},
    "time": {"method": "time", "column": "step", "folds": 5},
    "holdout": {"method": "holdout"},
    "repeated holdout": {"method": "holdout", "repeats": 5},
    "fixed test set, seeds": {"column": "part", "train": "train", "test": "test", "repeats": 5},
}
LEARNERS = {
    ("classification", "linear"): "learners.Sign",
    ("classification", "tree"): {"DecisionTreeClassifier": {"max_features": 1}},
    ("regression", "linear"): "learners.Line",
    ("regression", "tree"): {"DecisionTreeRegressor": {"max_features": 1}},
}
METRICS = {"classification": "accuracy", "regression": "rmse"}


def table(random, design, problem, signals, items=ITEMS):
    """Each feature set is two noisy readings of what decides the target."""
    noise = random.normal(size=(items, 1 + 2 * len(signals)))
    if design == "groups":
        noise = 0.8 * noise[np.arange(items) // 4] + 0.6 * random.normal(size=noise.shape)
    if design == "time":
        noise = lfilter([0.75**0.5], [1, -0.5], noise, axis=0)
    target = noise[:, 0] if problem == "regression" else np.sign(noise[:, 0])
    columns = pd.DataFrame(np.outer(target, np.repeat(signals, 2)) + noise[:, 1:]).add_prefix("x")
    step = np.arange(items)
    extra = {"group": step // 4, "step": step, "part": np.where(step % 10 < 3, "test", "train")}
    named = [SPLITS[design].get(key) for key in ("groups", "column")]
    return columns.assign(label=target, **{name: extra[name] for name in named if name})


def exports(folder, keys):
    (folder / "experiments/x.yaml").write_text(json.dumps(keys))
    reportgen.run(root=folder, jobs=1)
    report = open_report(Project(folder), folder / "experiments/x.yaml")
    return [pd.concat(export(report, name)) for name in ("ranking", "comparisons")]


def simulate(folder, design, problem, learner, size, runs, seed=0, signals=(0.5, 0.5, 0.5), items=ITEMS):
    """The two exports, without the baseline. `data` names the run."""
    (folder / "experiments").mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("learners.py"), folder / "experiments")
    random, names = np.random.default_rng(seed), [f"run-{seed}-{run}" for run in range(runs)]
    for name in names:
        table(random, design, problem, signals, items).to_parquet(folder / f"experiments/{name}.parquet")
    keys = {
        "data": [f"{name}.parquet" for name in names],
        "problem": problem,
        "features": {f"f{i}": {"columns": [f"x{2 * i}", f"x{2 * i + 1}"]} for i in range(len(signals))},
        "models": {"m": LEARNERS[problem, learner]},
        "split": SPLITS[design],
        "sizes": size,
        "metrics": METRICS[problem],
        "focus": names[0],
        "seed": seed,
    }
    ranking, pairs = exports(folder, keys)
    return ranking.query("model != 'baseline'"), pairs.query("a != 'baseline' and b != 'baseline'")


def over_data_sets(folder, ranking, problem, runs, data_sets=10):
    """Each run is a task of reported scores, which are drawn from the runs of another design."""
    (folder / "experiments").mkdir(parents=True)
    random, scores = np.random.default_rng(0), ranking.pivot(index="data", columns="features", values="mean")
    drawn = random.permuted(random.choice(scores, runs * data_sets), axis=1)
    places = pd.MultiIndex.from_product(
        [range(runs), range(data_sets), scores.columns], names=["task", "data", "model"]
    )
    pd.Series(drawn.ravel(), places, name="value").to_csv(folder / "experiments/scores.csv")
    tables = exports(folder, {"scores": "scores.csv", "metrics": METRICS[problem]})
    ranking, pairs = (rows[rows["task"] != ""] for rows in tables)
    return ranking, pairs


def rates(ranking, pairs):
    """Over all models and pairs. The true score is the mean over the runs, and each true difference is 0."""
    if ranking["among_best"].isna().all():
        return {}
    found = {
        "ruled out": 1 - ranking["among_best"].mean(),
        "pair differs": (pairs["p_adjusted"] <= 0.05).mean(),
        "pair differs, uncorrected": (pairs["p"] <= 0.05).mean(),
        "score covered": covered(ranking, ranking["mean"].mean()),
        "difference covered": covered(pairs, 0),
    }
    return {name: round(float(rate), 4) for name, rate in found.items()}


def covered(rows, truth):
    return ((rows["low"] <= truth) & (truth <= rows["high"])).mean()


def power(folder, runs, seed=0):
    """How often a model is ruled out that is 5 points behind five others, on 1,000 items."""
    signals = [0.5951] * 5 + [0.4769]  # The best accuracy is Φ(√2 signal): 0.80 and 0.75.
    ranking, _ = simulate(
        folder, "k-fold", "classification", "linear", None, runs, seed, signals, items=1_000
    )
    return (~ranking.query("features == 'f5'")["among_best"]).mean()
