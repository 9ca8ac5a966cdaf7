"""The `tuning` view."""

from collections import Counter
from functools import partial
from typing import Literal

from reportgen.analysis.prose.labels import value_text
from reportgen.analysis.prose.words import sentences
from reportgen.analysis.report import Report
from reportgen.results.records import CHOSEN, DEFAULTS
from reportgen.spec.base import Many
from reportgen.spec.experiment import Experiment
from reportgen.spec.views import MetricView, Mistakes
from reportgen.views.kit import labels
from reportgen.views.kit.labels import SETTING
from reportgen.views.kit.parts import Cell, Part, Table, count_cell, shaded, share_cell
from reportgen.views.kit.selection import Selection, select
from reportgen.views.tuning.gains import draws
from reportgen.views.tuning.sweeps import sweeps


class TuningView(MetricView):
    """What `sweep`, `sample` and `tune` found."""

    heading = "Tuning"
    usual_page = "Parameters"
    sets_settings_apart = True

    show: Many[Literal["sweep", "sample", "tune"]] = ["sweep", "sample", "tune"]
    """The parts to show, where a model has them."""

    def mistakes(self, experiment: Experiment) -> Mistakes:
        if not any(model.sweep or model.sample or model.tune for model in experiment.models.values()):
            yield (), "This view needs a model with `sweep`, `sample` or `tune`."

    def draw(self, report: Report) -> list[Part]:
        index = report.index[~report.index["reported"]]
        varied = [
            name
            for name, model in report.experiment.models.items()
            if any(getattr(model, key) for key in self.show)
        ]
        if not varied or index.empty:
            return []
        selection = select(report, self, SETTING, rows=index[index["model"].isin(varied)])
        return selection.panels(partial(_parts, self))


def _parts(view: TuningView, selection: Selection) -> list[Part]:
    parts: list[Part] = []
    for metric in selection.metrics([selection.report.metric]):
        parts += sweeps(selection, metric) if "sweep" in view.show else []
        parts += draws(selection, metric) if "sample" in view.show else []
    return parts + (_chosen(selection) if "tune" in view.show else [])


def _chosen(selection: Selection) -> list[Part]:
    rows = []
    tuned = selection.rows[selection.rows["params"] == DEFAULTS]
    for setting, part in tuned.groupby(labels.joined(tuned, SETTING)):
        folds = selection.report.results.values(CHOSEN, part)
        for name, grid in selection.report.experiment.models[part["model"].iloc[0]].tune.items():
            counts = Counter(value_text(params[name]) for params in folds)
            for text in dict.fromkeys(map(value_text, grid)) if folds else ():
                share = counts[text] / len(folds)
                cells = [count_cell(counts[text]), shaded(share_cell(share), share)]
                rows.append([Cell(setting), Cell(name), Cell(text), *cells])
    caption = sentences(
        "How often each value won the cross-validation inside a training set, over all folds and repeats.",
        "The test items had no part in the choice.",
        selection.context(),
    )
    header = ["Model", "Parameter", "Value", "Times chosen", "Share"]
    return [Table("Values that tuning chose", caption, header, rows, row_headers=3)] if rows else []
