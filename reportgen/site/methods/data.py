"""What the Methods page says about the data."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from reportgen.analysis.report import Report
from reportgen.results.records import Data, Task
from reportgen.site.methods.account import design, span
from reportgen.site.methods.facts import Row, facts
from reportgen.spec.experiment import ALL
from reportgen.views.parts import Cell, Part

LONGEST_RUN = 8  # More neighbouring columns that are read alike share a row.


def data_parts(report: Report) -> Iterator[Part]:
    tasks: dict[str, list[Task]] = defaultdict(list)
    for task in report.results.tasks.values():
        tasks[task.data].append(task)

    def of_tasks(rows: Callable[[Report, Task], Iterable[Row]]) -> Iterator[Row]:
        return _rows(
            report,
            lambda data: (
                ("" if task.name == ALL else report.label("task", task.name), *row)
                for task in tasks[data.name]
                for row in rows(report, task)
            ),
        )

    header = ["Data", "Format", "Target", "Items", "Rows left out", "How it was read"]
    yield from facts(
        "Data sets", "Items are counted after rows were left out.", header, _rows(report, _overview)
    )
    header = ["Data", "Task", "Split", "Training items", "Test items", "Items left out"]
    yield from facts("Splits", "The splits that ran, with the items in each fold.", header, of_tasks(_splits))
    header = ["Data", "Task", "Class", "Items", "Share"]
    yield from facts("Class counts", "Training and test items together.", header, of_tasks(_classes))
    header = ["Data", "Column", "Read as", "Gaps", "Note", "Left out of automatic features"]
    yield from facts("Columns", "How each column was understood.", header, _rows(report, _columns))


def _rows(report: Report, describe: Callable[[Data], Iterable[Row]]) -> Iterator[Row]:
    """Each description once, however many of a generator's data sets it fits. A lone one needs no name."""
    sources: dict[str, dict[tuple[Row, ...], list[Data]]] = defaultdict(lambda: defaultdict(list))
    for data in report.results.data.values():
        sources[data.source][tuple(describe(data))].append(data)
    for source, alike in sources.items():
        for rows, sets in alike.items():
            name = report.label("source", source) + (_shared(sets) if len(alike) > 1 else "")
            name += f" ({len(sets):,} data sets)" * (len(sets) > 1)
            yield from ((name * (len(report.results.data) > 1), *row) for row in rows)


def _shared(sets: list[Data]) -> str:
    """The values of a generator's parameters that these data sets have in common."""
    points = [data.parameters | {"replicate": data.replicate} for data in sets]
    same = [
        key for key, value in points[0].items() if value is not None and all(p[key] == value for p in points)
    ]
    return "".join(f", {key} {points[0][key]:g}" for key in same)


def _counts(left_out: dict[str, int]) -> str:
    return "; ".join(f"{reason}: {count:,}" for reason, count in left_out.items())


def _overview(data: Data) -> Iterator[Row]:
    yield data.format, data.target, data.items, _counts(data.left_out), " ".join(data.notes)


def _splits(report: Report, task: Task) -> Iterator[Row]:
    train, test = map(task.train_size, task.splits), (len(split.test) for split in task.splits)
    yield design(report, task), span(train), span(test), _counts(task.left_out)


def _classes(report: Report, task: Task) -> Iterator[Row]:
    counts = np.bincount(task.truth, minlength=len(task.classes)).tolist()
    for index, (name, count) in enumerate(zip(task.classes, counts, strict=True)):
        share = count / len(task.truth)
        yield Cell(name, detail="positive" * (index == task.positive)), count, Cell(f"{share:.1%}", share)


def _columns(data: Data) -> Iterator[Row]:
    for kind, run in groupby(data.columns, key=lambda column: replace(column, name="")):
        names = [column.name for column in run]
        if len(names) > LONGEST_RUN:
            names = [f"{names[0]} to {names[-1]} ({len(names):,} columns)"]
        yield from ((name, kind.kind, kind.gaps or "", kind.note, kind.left_out) for name in names)


def checksums(report: Report) -> Iterator[Row]:
    """Generated data has none: its parameters and the seed identify it."""
    sources = {data.source: data.checksum for data in report.results.data.values()}
    for name, checksum in sources.items():
        if report.experiment.sources[name].path:
            yield report.label("source", name), checksum
