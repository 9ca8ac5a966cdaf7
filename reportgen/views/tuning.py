"""The `tuning` view."""

import json
from collections import Counter
from functools import partial

from reportgen.analysis.report import Report
from reportgen.results.records import DEFAULTS
from reportgen.spec.views import TuningView
from reportgen.views import labels
from reportgen.views.cells import count_cell, shaded, share_cell
from reportgen.views.draws import draws
from reportgen.views.labels import SETTING
from reportgen.views.panels import sentences
from reportgen.views.parameters import value_text
from reportgen.views.parts import Cell, Part, Table
from reportgen.views.select import computed
from reportgen.views.selection import Selection
from reportgen.views.sweeps import sweeps


def tuning(report: Report, view: TuningView) -> list[Part]:
    index = report.results.index
    varied = [
        name
        for name, model in report.experiment.models_for().items()
        if any(getattr(model, key) for key in view.show)
    ]
    if not varied or index.empty:
        return []
    selection = computed(report, view, SETTING, rows=index[index["model"].isin(varied)])
    return selection.panels(partial(_parts, view))


def _parts(view: TuningView, selection: Selection) -> list[Part]:
    parts: list[Part] = []
    for metric in selection.metrics([selection.report.metric]):
        parts += sweeps(selection, metric) if "sweep" in view.show else []
        parts += draws(selection, metric) if "sample" in view.show else []
    return parts + (_chosen(selection) if "tune" in view.show else [])


def _chosen(selection: Selection) -> list[Part]:
    rows = []
    tuned = selection.rows[(selection.rows["params"] == DEFAULTS) & (selection.rows["chosen"] != "")]
    for setting, part in tuned.groupby(labels.joined(tuned, SETTING)):
        folds = [
            json.loads(fold) if isinstance(fold, str) else fold
            for text in part["chosen"]
            for fold in json.loads(text)
            if fold
        ]
        for name, grid in selection.report.experiment.models_for()[part["model"].iloc[0]].tune.items():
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
