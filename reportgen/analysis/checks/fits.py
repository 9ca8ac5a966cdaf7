"""Fits that failed, stopped early, learnt nothing, or got input that does not suit them."""

from collections.abc import Iterator
from functools import partial
from math import sqrt
from typing import Any

import pandas as pd

from reportgen.analysis.checks.leaks import found
from reportgen.analysis.checks.note import Case, Fix, check, in_model, in_source, model_of, quoted, source_of
from reportgen.analysis.inference.scoreboard import Scoreboard
from reportgen.analysis.inference.significance import ALPHA, rounded
from reportgen.analysis.prose.words import listing, number
from reportgen.analysis.scores.metrics import METRICS
from reportgen.analysis.scores.scores import is_baseline
from reportgen.results.records import Setting, Task
from reportgen.spec.experiment import BASELINE, NO_FEATURES
from reportgen.spec.models import Step

UNEVEN = 15  # how many times wider than the typical column one must be to drown it
BY_DISTANCE = {
    "KNeighborsClassifier", "RadiusNeighborsClassifier", "NearestCentroid", "SVC", "NuSVC",
    "GaussianProcessClassifier", "LabelPropagation", "LabelSpreading",
    "KNeighborsRegressor", "RadiusNeighborsRegressor", "SVR", "NuSVR", "GaussianProcessRegressor",
}  # fmt: skip
KEEP_SCALE = {"SimpleImputer", "KNNImputer", "VarianceThreshold", "PCA", "TruncatedSVD"}


@check("Some fits failed", "A failed fit has no score. `reportgen run` tries again, and prints the cause.")
def failures(board: Scoreboard) -> Iterator[Case]:
    for (data, task, model), rows in _models_with(board, "failed"):
        name, causes = board.label("model", model), quoted(rows.failure[rows.failed > 0], 2)
        yield Case(data, task, f"{name} failed in {_share(rows, 'failed')}, with {causes}")


@check(
    "A solver did not converge",
    "Its scores may be lower than the method deserves. Allow more iterations, or scale the features.",
)
def convergence(board: Scoreboard) -> Iterator[Case]:
    for (data, task, model), rows in _models_with(board, "unconverged"):
        sentence = f"{board.label('model', model)} stopped early in {_share(rows, 'unconverged')}"
        yield Case(data, task, sentence, _longer(board, data, model))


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


@check(
    "A distance-based model gets columns of very different scale",
    "Distances then depend almost only on the widest columns.",
)
def uneven_scales(board: Scoreboard) -> Iterator[Case]:
    fitted = board.fitted[~is_baseline(board.fitted)]
    for row in (row for row in found(board, "scale") if row.value >= UNEVEN):
        scaler = Step.model_validate(
            "MaxAbsScaler" if board.results.data[row.data].sparse else "StandardScaler"
        )
        for name in fitted.model[(fitted.data == row.data) & (fitted.features == row.features)].unique():
            model = model_of(board, row.data, name)
            if model.steps and _measures_raw_distances(board.experiment.steps(row.features, model)):
                sentence = (
                    f"{board.label('model', name)} gets unscaled columns, of which “{row.subject}” "
                    f"varies {row.value:,.0f} times as much as the typical one"
                )
                yield Case(row.data, "", sentence, in_model(name, model, "steps", [scaler, *model.steps]))


def _measures_raw_distances(steps: list[Step]) -> bool:
    if steps[-1].short_name not in BY_DISTANCE or steps[-1].args.get("kernel") == "linear":
        return False
    return all(step.short_name in KEEP_SCALE and not step.args.get("whiten") for step in steps[:-1])


@check(
    "Leave-one-out can't rank items",
    "Each fit scores one item, and scores of different fits share no scale. Use repeated k-fold.",
)
def unrankable(board: Scoreboard) -> Iterator[Case]:
    metrics = [METRICS[name].label for name in board.experiment.all_metrics if METRICS[name].needs == "score"]
    for task in board.results.tasks.values() if metrics else ():
        if source_of(board, task.data).split.method == "leave_one_out" and len(task.folds) == len(task.items):
            fix = in_source(board, task.data, "split", {"folds": 5, "repeats": 10})
            yield Case(task.data, "", f"There is no value for {listing(metrics)}", fix)


@check(
    "A model is no better than the baseline",
    "The features may say little about the target or not suit the model, or the items may be too few.",
)
def no_better_than_baseline(board: Scoreboard) -> Iterator[Case]:
    for (data, name), rows in board.means.dropna(subset="mean").groupby(["point", "task"], sort=False):
        means = dict(zip(map(Setting, rows.features, rows.model), rows["mean"], strict=True))
        task = board.results.tasks.get((data, name))
        baseline = means.pop(Setting(NO_FEATURES, BASELINE), None)
        if (
            task
            and baseline is not None
            and (weak := [s for s in means if _is_weak(board, task, s, means[s], baseline)])
        ):
            shown = partial(number, decimals=METRICS[board.metric].decimals(rows["mean"]))
            names = listing(f"{board.label.setting(*setting)} ({shown(means[setting])})" for setting in weak)
            score = f"{board.label.metric(board.metric, {(data, name)})} of {shown(baseline)}"
            yield Case(data, name, f"{names} did not clearly beat the baseline's {score}")


def _is_weak(board: Scoreboard, task: Task, setting: Setting, mean: float, baseline: float) -> bool:
    metric, tested = METRICS[board.metric], sum(len(split.test) for split in task.folds)
    lead = metric.sign * float(rounded(mean - baseline, baseline))
    # A test takes time, so a share that leads by three standard errors of a coin's gets none.
    if lead <= 0 or (metric.bounds == (0, 1) and lead >= min(1.5 / sqrt(tested), 0.25)):
        return lead <= 0
    ranking = board.rank(
        board.fitted[(board.points(board.fitted) == task.data) & (board.fitted.task == task.name)]
    )
    standing = next((one for one in ranking.ranked if one.setting == setting), None)
    return bool(standing and ranking.baseline and ranking.pair(standing, ranking.baseline).p > ALPHA)
