"""What the Methods page says about the data."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from reportgen.analysis.prose.words import decimals_for, number, span
from reportgen.analysis.report import Report
from reportgen.results.records import Data, Task
from reportgen.spec.experiment import ALL
from reportgen.views.kit.parts import Cell, Part, Row, facts

LONGEST_RUN = 8  # More neighbouring columns that are read alike share a row.


def data_parts(report: Report) -> Iterator[Part]:
    tasks: dict[str, list[Task]] = defaultdict(list)
    for task in report.results.tasks.values():
        tasks[task.data].append(task)
    for title, caption, header, describe in TABLES:
        rows = {
            data.name: tuple(describe(report, data, tasks[data.name]))
            for data in report.results.manifest.data
        }
        yield from facts(title, caption, ["Data", *header], _named(report, rows))


def _named(report: Report, rows: dict[str, tuple[Row, ...]]) -> Iterator[Row]:
    """Each description once, however many of a generator's data sets it fits."""
    if len(distinct := set(rows.values())) == 1:
        name = {1: "", 2: "both"}.get(len(rows), f"all {len(rows):,}")
        yield from ((name, *row) for row in distinct.pop())
        return
    sources: dict[str, dict[tuple[Row, ...], list[Data]]] = defaultdict(lambda: defaultdict(list))
    for data in report.results.manifest.data:
        sources[data.source][rows[data.name]].append(data)
    for source, alike in sources.items():
        for shared, sets in alike.items():
            name = report.label("source", source) + (_shared(sets) if len(alike) > 1 else "")
            name += f" ({len(sets):,} data sets)" if len(sets) > 1 else ""
            yield from ((name, *row) for row in shared)


def _shared(sets: list[Data]) -> str:
    """The values of a generator's parameters that these data sets have in common."""
    points = [data.parameters | {"replicate": data.replicate} for data in sets]
    same = [
        key for key, value in points[0].items() if value is not None and all(p[key] == value for p in points)
    ]
    return "".join(f", {key} {points[0][key]:g}" for key in same)


def _task(report: Report, task: Task) -> str:
    return "" if task.name == ALL else report.label("task", task.name)


def _overview(report: Report, data: Data, tasks: list[Task]) -> Iterator[Row]:
    yield data.format, data.target, data.items, " ".join(data.notes)


def _left_out(report: Report, data: Data, tasks: list[Task]) -> Iterator[Row]:
    for task, counts in [("", data.left_out), *((_task(report, task), task.left_out) for task in tasks)]:
        yield from ((task, reason, count) for reason, count in counts.items())


def _splits(report: Report, data: Data, tasks: list[Task]) -> Iterator[Row]:
    source = report.experiment.sources[data.source]
    method = "test file" if source.test else source.split.method.replace("_", " ")
    found = {data.subject: data.keeps_subjects, "copies": data.keeps_copies}
    groups = source.split.groups or " and ".join(name for name, is_kept in found.items() if is_kept)
    for task in tasks:
        folds, repeats = _range(map(len, task.rounds.values())), len({repeat for _, repeat in task.rounds})
        train = _range(one.train_size for one in task.splits)
        test = _range(len(one.test) for one in task.splits)
        yield _task(report, task), method, groups, folds, repeats, train, test


def _range(numbers: Iterable[int]) -> int | str:
    distinct = set(numbers)
    return span(distinct) if len(distinct) > 1 else distinct.pop()


def _classes(report: Report, data: Data, tasks: list[Task]) -> Iterator[Row]:
    for task in tasks:
        for index, text in enumerate(task.target.classes):
            name, count = Cell(text), int(np.sum(task.truth == index))
            if index == task.target.positive:
                name = replace(name, detail="positive", further=(("role", "positive"),))
            share = count / len(task.truth)
            yield _task(report, task), name, count, Cell(f"{share:.1%}", share)


def _target(report: Report, data: Data, tasks: list[Task]) -> Iterator[Row]:
    statistics = tasks[0].target.statistics(tasks[0].truth)
    decimals = decimals_for(statistics.values())
    yield from ((name, Cell(number(value, decimals), value)) for name, value in statistics.items())


def _columns(report: Report, data: Data, tasks: list[Task]) -> Iterator[Row]:
    automatic = any(features.is_automatic for features in report.experiment.features.values())
    for kind, run in groupby(data.columns, key=lambda column: replace(column, name="")):
        names = [column.name for column in run]
        if len(names) > LONGEST_RUN:
            names = [f"{names[0]} to {names[-1]} ({len(names):,} columns)"]
        yield from (
            (name, kind.kind, kind.gaps or "", kind.note, kind.left_out if automatic else "")
            for name in names
        )
    yield from ((name, "dropped", "", "", "") for name in report.experiment.sources[data.source].drop)


TABLES = [
    (
        "Data sets",
        "Items are the rows with a label that were asked for. A task or a fixed split may use fewer.",
        ["Format", "Target", "Items", "How it was read"],
        _overview,
    ),
    ("Left out", "Rows that took no part, and why.", ["Task", "Reason", "Rows"], _left_out),
    (
        "Splits",
        "The splits that ran, with the items in each fold.",
        ["Task", "Method", "Groups", "Folds", "Repeats", "Training", "Test"],
        _splits,
    ),
    ("Class counts", "Training and test items together.", ["Task", "Class", "Items", "Share"], _classes),
    ("Target", "Training and test items together.", ["Statistic", "Value"], _target),
    (
        "Columns",
        "How each column was understood.",
        ["Column", "Read as", "Gaps", "Note", "Left out of automatic features"],
        _columns,
    ),
]


def checksums(report: Report) -> Iterator[Row]:
    """Generated data has none: its parameters and the seed identify it."""
    sources = {data.source: data.checksum for data in report.results.data.values()}
    for name, checksum in sources.items():
        if report.experiment.sources[name].path:
            yield report.label("source", name), checksum
