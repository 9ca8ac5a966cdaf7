"""Models that learnt nothing."""

from collections.abc import Iterator
from math import sqrt
from typing import TYPE_CHECKING

from reportgen.analysis.checks.note import Case, Note, by_point, note
from reportgen.analysis.grid import summarised
from reportgen.analysis.metrics import METRICS
from reportgen.analysis.significance import ALPHA, DIGITS
from reportgen.analysis.words import listing, number
from reportgen.results.records import Task
from reportgen.spec.experiment import BASELINE, NO_FEATURES

if TYPE_CHECKING:
    from reportgen.analysis.report import Report

Means = dict[tuple[str, str], float]  # by features and model


def no_better_than_baseline(report: "Report") -> Iterator[Note]:
    places: dict[tuple[str, str], Means] = {}
    if len(report.ranked):
        scores = by_point(report, report.ranked_scores)
        means = summarised(scores, ["data", "task", "features", "model"])["mean"].dropna()
        for (data, task, features, model), mean in means.items():
            places.setdefault((data, task), {})[features, model] = mean
    cases = (case for key in places for case in _cases(report, report.results.tasks[key], places[key]))
    meaning = (
        "The baseline always predicts the largest class. "
        "The features may say little about the target or not suit the model, or the items may be too few."
    )
    return note(report, "A model is no better than the baseline", cases, meaning)


def _cases(report: "Report", task: Task, means: Means) -> Iterator[Case]:
    if (baseline := means.pop((NO_FEATURES, BASELINE), None)) is None:
        return
    sign = METRICS[report.metric].sign
    leads = {key: round(sign * (mean - baseline), DIGITS) for key, mean in means.items()}
    # A test takes time, so only a lead within three standard errors of a coin's share gets one.
    tested = sum(len(split.test) for split in next(iter(task.rounds.values())))
    close = [key for key, lead in leads.items() if lead < min(1.5 / sqrt(tested), 0.25)]
    if weak := [key for key in close if leads[key] <= 0 or _may_be_luck(report, task, key)]:
        names = listing(f"{report.setting_label(*key)} ({number(means[key])})" for key in weak)
        metric = report.label.metric(report.metric, {(task.data, task.name)})
        yield Case(
            task.data,
            task.name,
            f"{names} did not clearly beat the baseline's {metric} of {number(baseline)}",
        )


def _may_be_luck(report: "Report", task: Task, key: tuple[str, str]) -> bool:
    """Without Holm's correction, since the question is about one model."""
    rows = by_point(report, report.ranked)
    ranking = report.rank(report.ranked[(rows.data == task.data) & (rows.task == task.name)], report.metric)
    standing = next((one for one in ranking.ranked if (one.features, one.model) == key), None)
    pair = ranking.pair(standing, ranking.baseline) if standing and ranking.baseline else None
    return pair is not None and pair.p > ALPHA
