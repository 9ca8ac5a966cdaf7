"""Fits that failed, stopped early, or got input that does not suit them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from reportgen.analysis.checks.fixes import Fix, in_model, in_source, model_of, source_of
from reportgen.analysis.checks.leaks import found
from reportgen.analysis.checks.note import Case, Note, by_point, note
from reportgen.analysis.metrics import METRICS
from reportgen.analysis.words import listing
from reportgen.spec.experiment import BASELINE
from reportgen.spec.models import Step
from reportgen.spec.views import RANKING_METRICS

if TYPE_CHECKING:
    from reportgen.analysis.report import Report

UNEVEN = 15  # how many times wider than the typical column one must be to drown it
BY_DISTANCE = {
    "KNeighborsClassifier", "RadiusNeighborsClassifier", "NearestCentroid", "SVC", "NuSVC",
    "GaussianProcessClassifier", "LabelPropagation", "LabelSpreading",
}  # fmt: skip
KEEP_SCALE = {"SimpleImputer", "KNNImputer", "VarianceThreshold", "PCA", "TruncatedSVD"}


def failures(report: "Report") -> Iterator[Note]:
    cases = (
        Case(
            data,
            task,
            f"{report.label('model', model)} failed in {_share(rows, 'failed')}, with {_failure(rows)}",
        )
        for (data, task, model), rows in _models_with(report, "failed")
    )
    meaning = "There is no score where a fit failed. `reportgen run` tries again, and prints the cause."
    return note(report, "Some fits failed", cases, meaning)


def _failure(rows: pd.DataFrame) -> str:
    return listing((f"“{failure}”" for failure in rows.failure[rows.failed > 0].unique()), 2)


def convergence(report: "Report") -> Iterator[Note]:
    cases = (
        Case(
            data,
            task,
            f"{report.label('model', model)} stopped early in {_share(rows, 'unconverged')}",
            _longer(report, data, model),
        )
        for (data, task, model), rows in _models_with(report, "unconverged")
    )
    meaning = (
        "Its scores may be lower than the method deserves. Allow more iterations, or scale the features."
    )
    return note(report, "A solver did not converge", cases, meaning)


def _models_with(report: "Report", count: str) -> Iterator[Any]:
    index = report.results.index
    concerned = by_point(report, index[index.model.isin(index.model[index[count] > 0])])
    groups = concerned.groupby(["data", "task", "model"], observed=True, sort=False)
    return ((key, rows) for key, rows in groups if rows[count].any())


def _share(rows: pd.DataFrame, count: str) -> str:
    some, every = rows[count].sum(), rows.fits.sum()
    return "every fit" if some == every else f"{some:,} of {every:,} fits"


def _longer(report: "Report", data: str, name: str) -> Fix | None:
    model = model_of(report, data, name)
    for i, step in reversed(list(enumerate(model.steps))):
        limit = (report.results.manifest.defaults.get(step.name, {}) | step.args).get("max_iter")
        if isinstance(limit, int) and limit > 0:
            longer = step.model_copy(update={"args": step.args | {"max_iter": 10 * limit}})
            return in_model(name, model, "steps", [*model.steps[:i], longer, *model.steps[i + 1 :]])
    return None


def uneven_scales(report: "Report") -> Iterator[Note]:
    cases, fitted = [], report.ranked[report.ranked.model != BASELINE]
    for row in (row for row in found(report, "scale") if row.value >= UNEVEN):
        for name in fitted.model[(fitted.data == row.data) & (fitted.features == row.features)].unique():
            model = model_of(report, row.data, name)
            if model.steps and _measures_raw_distances(
                [*report.experiment.features[row.features].steps, *model.steps]
            ):
                sentence = (
                    f"{report.label('model', name)} gets unscaled columns, of which “{row.subject}” "
                    f"varies {row.value:,.0f} times as much as the typical one"
                )
                sparse = report.results.data[row.data].sparse
                scaler = Step.model_validate("MaxAbsScaler" if sparse else "StandardScaler")
                cases.append(
                    Case(row.data, "", sentence, in_model(name, model, "steps", [scaler, *model.steps]))
                )
    meaning = "Distances then depend almost only on the widest columns."
    return note(report, "A distance-based model gets columns of very different scale", cases, meaning)


def _measures_raw_distances(steps: list[Step]) -> bool:
    if steps[-1].short_name not in BY_DISTANCE or steps[-1].args.get("kernel") == "linear":
        return False
    return all(step.short_name in KEEP_SCALE and not step.args.get("whiten") for step in steps[:-1])


def unrankable(report: "Report") -> Iterator[Note]:
    metrics = [METRICS[name].label for name in report.experiment.all_metrics if name in RANKING_METRICS]
    cases = (
        Case(
            task.data,
            "",
            f"There is no value for {listing(metrics)}",
            in_source(report, task.data, "split", {"folds": 5, "repeats": 10}),
        )
        for task in report.results.tasks.values()
        if metrics and source_of(report, task.data).split.method == "leave_one_out"
        if all(len(split.test) == 1 for split in task.splits)
    )
    meaning = "Each fit scores one item, and scores of different fits share no scale. Use repeated k-fold."
    return note(report, "Leave-one-out can't rank items", cases, meaning)
