"""Fits that failed, stopped early, learnt nothing, or got input that does not suit them."""

from collections.abc import Iterator
from math import sqrt
from typing import Any

import pandas as pd

from reportgen.analysis.checks.leaks import found
from reportgen.analysis.checks.note import (
    Case,
    Fix,
    Note,
    in_model,
    in_source,
    model_of,
    note,
    quoted,
    source_of,
)
from reportgen.analysis.inference.scoreboard import Scoreboard
from reportgen.analysis.inference.significance import ALPHA, DIGITS
from reportgen.analysis.prose.words import listing, number
from reportgen.analysis.scores.metrics import METRICS
from reportgen.results.records import Setting, Task
from reportgen.spec.experiment import BASELINE, NO_FEATURES
from reportgen.spec.models import Step

UNEVEN = 15  # how many times wider than the typical column one must be to drown it
BY_DISTANCE = {
    "KNeighborsClassifier", "RadiusNeighborsClassifier", "NearestCentroid", "SVC", "NuSVC",
    "GaussianProcessClassifier", "LabelPropagation", "LabelSpreading",
}  # fmt: skip
KEEP_SCALE = {"SimpleImputer", "KNNImputer", "VarianceThreshold", "PCA", "TruncatedSVD"}


def failures(board: Scoreboard) -> Iterator[Note]:
    cases = []
    for (data, task, model), rows in _models_with(board, "failed"):
        causes = quoted(rows.failure[rows.failed > 0], 2)
        cases.append(
            Case(
                data, task, f"{board.label('model', model)} failed in {_share(rows, 'failed')}, with {causes}"
            )
        )
    meaning = "There is no score where a fit failed. `reportgen run` tries again, and prints the cause."
    return note(board, "Some fits failed", cases, meaning)


def convergence(board: Scoreboard) -> Iterator[Note]:
    cases = []
    for (data, task, model), rows in _models_with(board, "unconverged"):
        sentence = f"{board.label('model', model)} stopped early in {_share(rows, 'unconverged')}"
        cases.append(Case(data, task, sentence, _longer(board, data, model)))
    meaning = (
        "Its scores may be lower than the method deserves. Allow more iterations, or scale the features."
    )
    return note(board, "A solver did not converge", cases, meaning)


def _models_with(board: Scoreboard, count: str) -> Iterator[Any]:
    index = board.results.index
    concerned = index[index.model.isin(index.model[index[count] > 0])]
    groups = concerned.groupby([board.points(concerned), "task", "model"], sort=False)
    return ((key, rows) for key, rows in groups if rows[count].any())


def _share(rows: pd.DataFrame, count: str) -> str:
    some, every = rows[count].sum(), rows.fits.sum()
    return "every fit" if some == every else f"{some:,} of {every:,} fits"


def _longer(board: Scoreboard, data: str, name: str) -> Fix | None:
    model = model_of(board, data, name)
    for i, step in reversed(list(enumerate(model.steps))):
        limit = (board.results.manifest.arguments.get(step.name, {}) | step.args).get("max_iter")
        if isinstance(limit, int) and limit > 0:
            longer = step.model_copy(update={"args": step.args | {"max_iter": 10 * limit}})
            return in_model(name, model, "steps", [*model.steps[:i], longer, *model.steps[i + 1 :]])
    return None


def uneven_scales(board: Scoreboard) -> Iterator[Note]:
    cases, fitted = [], board.fitted[board.fitted.model != BASELINE]
    for row in (row for row in found(board, "scale") if row.value >= UNEVEN):
        for name in fitted.model[(fitted.data == row.data) & (fitted.features == row.features)].unique():
            model = model_of(board, row.data, name)
            if model.steps and _measures_raw_distances(board.experiment.steps(row.features, model)):
                sentence = (
                    f"{board.label('model', name)} gets unscaled columns, of which “{row.subject}” "
                    f"varies {row.value:,.0f} times as much as the typical one"
                )
                sparse = board.results.data[row.data].sparse
                scaler = Step.model_validate("MaxAbsScaler" if sparse else "StandardScaler")
                cases.append(
                    Case(row.data, "", sentence, in_model(name, model, "steps", [scaler, *model.steps]))
                )
    meaning = "Distances then depend almost only on the widest columns."
    return note(board, "A distance-based model gets columns of very different scale", cases, meaning)


def _measures_raw_distances(steps: list[Step]) -> bool:
    if steps[-1].short_name not in BY_DISTANCE or steps[-1].args.get("kernel") == "linear":
        return False
    return all(step.short_name in KEEP_SCALE and not step.args.get("whiten") for step in steps[:-1])


def unrankable(board: Scoreboard) -> Iterator[Note]:
    metrics = [METRICS[name].label for name in board.experiment.all_metrics if METRICS[name].needs == "score"]
    cases = []
    for task in board.results.tasks.values() if metrics else ():
        if source_of(board, task.data).split.method == "leave_one_out" and len(task.folds) == len(task.items):
            fix = in_source(board, task.data, "split", {"folds": 5, "repeats": 10})
            cases.append(Case(task.data, "", f"There is no value for {listing(metrics)}", fix))
    meaning = "Each fit scores one item, and scores of different fits share no scale. Use repeated k-fold."
    return note(board, "Leave-one-out can't rank items", cases, meaning)


def no_better_than_baseline(board: Scoreboard) -> Iterator[Note]:
    places = (
        board.means.dropna(subset="mean").groupby(["point", "task"], sort=False) if len(board.fitted) else ()
    )
    cases = (case for key, means in places for case in _weak_models(board, board.results.tasks[key], means))
    meaning = (
        f"The baseline {board.target.baseline_rule}. "
        "The features may say little about the target or not suit the model, or the items may be too few."
    )
    return note(board, "A model is no better than the baseline", cases, meaning)


def _weak_models(board: Scoreboard, task: Task, rows: pd.DataFrame) -> Iterator[Case]:
    means = dict(zip(map(Setting, rows.features, rows.model), rows["mean"], strict=True))
    if (baseline := means.pop(Setting(NO_FEATURES, BASELINE), None)) is None:
        return
    leads = {
        key: round(METRICS[board.metric].sign * (mean - baseline), DIGITS) for key, mean in means.items()
    }
    # A test takes time, so only a lead within three standard errors of a coin's share gets one.
    close = min(1.5 / sqrt(sum(len(split.test) for split in task.folds)), 0.25)
    if weak := [
        key for key, lead in leads.items() if lead <= 0 or (lead < close and _may_be_luck(board, task, key))
    ]:
        names = listing(f"{board.label.setting(*key)} ({number(means[key])})" for key in weak)
        metric = board.label.metric(board.metric, {(task.data, task.name)})
        yield Case(
            task.data,
            task.name,
            f"{names} did not clearly beat the baseline's {metric} of {number(baseline)}",
        )


def _may_be_luck(board: Scoreboard, task: Task, setting: Setting) -> bool:
    """Without Holm's correction, since the question is about one model."""
    rows = board.fitted
    ranking = board.rank(rows[(board.points(rows) == task.data) & (rows.task == task.name)])
    standing = next((one for one in ranking.ranked if one.setting == setting), None)
    pair = ranking.pair(standing, ranking.baseline) if standing and ranking.baseline else None
    return pair is not None and pair.p > ALPHA
