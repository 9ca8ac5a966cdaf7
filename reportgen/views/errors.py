"""The `errors` view."""

from functools import partial

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from reportgen.analysis.prose.words import counted, sentences
from reportgen.analysis.report import Report
from reportgen.spec.experiment import Experiment
from reportgen.spec.views import Mistakes, View
from reportgen.views.kit.labels import DATA, REPLICATE, SETTING, SIZE, TASK
from reportgen.views.kit.parts import (
    Cell,
    Columns,
    Paragraph,
    Part,
    by_columns,
    count_cell,
    panels,
    share_cell,
)
from reportgen.views.kit.selection import Selection, select


class ErrorsView(View):
    """The items most often misclassified. It needs `publish: {items: true}`."""

    heading = "Items most often misclassified"
    usual_page = "Per class"
    accepts = "classification"
    useless_keys = ("average", "headline")

    top: PositiveInt = 20
    """How many items to list."""

    def mistakes(self, experiment: Experiment) -> Mistakes:
        if not experiment.publish.items:
            yield (), "This view shows single items. Allow that with `publish: {items: true}`."

    def draw(self, report: Report) -> list[Part]:
        if not report.experiment.publish.items:
            return []
        selection = select(report, self, SETTING).without_baseline()
        return panels(list(selection.split([DATA, REPLICATE, TASK, SIZE])), partial(_table, self.top))


def _table(top: int, selection: Selection) -> list[Part]:
    report, first = selection.report, selection.rows.iloc[0]
    task = report.results.tasks[first["data"], first["task"]]
    votes = np.zeros((len(task.items), len(task.target.classes)), np.int32)
    for block in report.blocks(selection.rows):
        for predicted in block.predicted:
            np.add.at(votes, (block.rows[predicted >= 0], predicted[predicted >= 0]), 1)
    tested = votes.sum(axis=1)
    votes[np.arange(len(votes)), task.truth] = 0
    wrong = votes.sum(axis=1)
    worst = np.lexsort([-wrong, -wrong / np.maximum(tested, 1)])[: min(top, np.count_nonzero(wrong))]
    if not len(worst):
        return [Paragraph("No item was misclassified." if tested.any() else "All fits failed.")]
    shown = _shown(report, task.data, task.items[worst])
    columns: Columns = {
        "Item": [Cell(str(item), int(item)) for item in task.items[worst]],
        **{("", name): list(map(Cell, shown[name])) for name in shown},
        "True class": [Cell(task.target.classes[index]) for index in task.truth[worst]],
        "Mostly taken for": [Cell(task.target.classes[index]) for index in votes[worst].argmax(axis=1)],
        "Wrong": list(map(count_cell, wrong[worst])),
        "Tested": list(map(count_cell, tested[worst])),
        "Share wrong": list(map(share_cell, wrong[worst] / tested[worst])),
    }
    caption = sentences(
        f"Counted over all repeats of {counted(selection.rows.groupby(SETTING).ngroups, 'model')}.",
        f"{np.count_nonzero(wrong):,} of {np.count_nonzero(tested):,} items were wrong at least once.",
        "An item is the position of its row or document, from 0.",
        selection.context(),
    )
    return [by_columns("Items most often misclassified", caption, columns)]


def _shown(report: Report, data: str, items: np.ndarray) -> pd.DataFrame:
    """The columns that `publish` names."""
    stored = report.results.table("shown")
    if stored.empty:
        return pd.DataFrame(index=items)
    stored = stored[(stored["data"] == data) & stored["item"].isin(items)].astype({"value": object})
    values = stored.pivot(index="item", columns="column", values="value")
    published = dict.fromkeys(report.experiment.publish.columns)
    return values.reindex(index=items, columns=[name for name in published if name in values]).fillna("")
