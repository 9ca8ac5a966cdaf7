"""What the method checks need to know about the data: counts and shares, never a cell or a row's hash."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState

from reportgen.columns import Column
from reportgen.data.copies import RowHashes
from reportgen.data.dataset import Dataset
from reportgen.data.subjects import subject_codes
from reportgen.results.records import Evidence, Ints, Task
from reportgen.spec.experiment import Experiment
from reportgen.spec.models import Features
from reportgen.spec.source import Source

SAMPLE = 3_000  # rows that are enough to tell what a column says about the class
GIVEAWAY = 0.97  # of the errors that chance makes, those that the column avoids
GAP_GIVEAWAY = 0.9  # the same, for whether it is empty
CONFOUNDED = 0.8
SKETCH_PARTS = 16


def evidence(dataset: Dataset, tasks: Sequence[Task], source: Source, experiment: Experiment) -> pd.DataFrame:
    if source.generate:  # Its items are independent draws, on one scale.
        return pd.DataFrame(columns=Evidence._fields)
    name = tasks[0].data
    sets = {key: _columns(dataset, one) for key, one in experiment.features.items() if one.serves(name)}
    table = _Features(dataset, list(dict.fromkeys(column for columns in sets.values() for column in columns)))
    found = [*table.sketch(), *(scale for key in sets for scale in table.scale(key, sets[key]))]
    narrower = dict.fromkeys(
        tuple(columns) for columns in sets.values() if 0 < len(columns) < len(table.columns)
    )
    tables = [table, *(_Features(dataset, list(columns)) for columns in narrower)]
    for task in tasks:
        rows = dataset.rows(task.items)
        # Rows may be copies to one feature set, and differ in the columns of another.
        twins = next(filter(None, (list(each.twins(task, rows)) for each in tables)), [])
        giveaways = {one.subject: one for one in [*table.giveaways(task, rows), *table.gaps(task, rows)]}
        found += [*twins, *giveaways.values()]
        if dataset.subject:
            subjects = pd.factorize(subject_codes(dataset.frame[dataset.subject])[rows])[0]
            found.append(Evidence("subjects", task.name, "", dataset.subject, *_crossing(task, subjects)))
    return _frame(found)


def slice_evidence(values: pd.Series, tasks: Sequence[Task]) -> pd.DataFrame:
    codes = [pd.factorize(values.loc[task.items])[0] for task in tasks]
    pairs = zip(tasks, codes, strict=True)
    return _frame([one for task, own in pairs for one in _confounding(task, str(values.name), own)])


def _frame(found: list[Evidence]) -> pd.DataFrame:
    return pd.DataFrame(found, columns=Evidence._fields).astype({"value": float, "reference": float})


def _columns(dataset: Dataset, features: Features) -> list[Column]:
    named = set(features.named)
    return [
        one for one in dataset.columns if one.name in named or (features.is_automatic and not one.left_out)
    ]


class _Features(RowHashes):
    """The columns that some feature set reads."""

    def sketch(self) -> Iterator[Evidence]:
        """Majority votes of the rows' hash bits (Charikar 2002). Data sets that share rows vote alike."""
        hashes = pd.util.hash_array(pd.unique(self.rows))
        if len(hashes) > 1:
            parts = pd.util.hash_array(hashes) % SKETCH_PARTS
            bits = (
                np.unpackbits(hashes[parts == part].view(np.uint8)).reshape(-1, 64)
                for part in range(SKETCH_PARTS)
            )
            votes = np.concatenate([np.sign(2 * some.sum(axis=0, dtype=int) - len(some)) for some in bits])
            yield Evidence("sketch", subject="".join(map(str, votes + 1)))

    def scale(self, features: str, columns: list[Column]) -> Iterator[Evidence]:
        """The widest numeric column, and how many times wider it is than the typical one."""
        names, read = self.names("number"), {column.name for column in columns}
        sample = self.numbers[:: len(self.numbers) // SAMPLE + 1, : len(names)]
        spreads = pd.DataFrame(sample, columns=names).std()
        spreads = spreads[spreads.index.isin(read) & spreads.between(0, np.inf, inclusive="neither")]
        if len(spreads) > 1:
            ratio = float(f"{spreads.max() / spreads.quantile(interpolation='lower'):.2g}")
            yield Evidence("scale", features=features, subject=spreads.idxmax(), value=ratio)

    @cached_property
    def _copies(self) -> Ints | None:
        return self.copies(pd.factorize(self.dataset.truth)[0])

    def twins(self, task: Task, rows: Ints) -> Iterator[Evidence]:
        if self._copies is not None:
            yield Evidence("twins", task.name, "", "", *_crossing(task, self._copies[rows]))
        codes, distinct = pd.factorize(self.rows[rows])
        if 1 < len(distinct) < len(rows) and len(rows) - len(distinct) > 4 * self.by_chance(
            np.arange(len(self.cells))
        ):
            labels = np.bincount(np.unique([codes, task.target.strata(task.truth)], axis=1)[0])
            yield Evidence("conflicts", task.name, value=int(np.sum(labels[codes] > 1)), reference=len(rows))

    def gaps(self, task: Task, rows: Ints) -> Iterator[Evidence]:
        """Columns that are filled for some classes only."""
        strata = task.target.strata(task.truth)
        by_chance = len(rows) - np.bincount(strata).max()
        for column in (one for one in self.columns if one.gaps and by_chance >= 12):
            cells = self.dataset.frame[column.name].iloc[rows]
            is_empty = (cells == "" if column.kind == "text" else cells.isna()).to_numpy()
            errors = len(rows) - sum(
                np.bincount(strata[side], minlength=1).max() for side in (is_empty, ~is_empty)
            )
            if errors <= (1 - GAP_GIVEAWAY) * by_chance:
                yield Evidence("gap", task.name, subject=column.name, value=1 - errors / len(rows))

    def giveaways(self, task: Task, rows: Ints) -> list[Evidence]:
        sample = RandomState(0).permutation(len(rows))[:SAMPLE]
        rows, truth = rows[sample], task.truth[sample]
        numbers = self.names("number") + self.names("date")
        names = numbers + self.names("category") + self.names("text")
        by_numbers, chance = task.target.errors_by(self.numbers[rows].T, truth, ordered=True)
        by_others, _ = task.target.errors_by(
            self.cells[len(numbers) : len(names), rows], truth, ordered=False
        )
        found = [
            Evidence("giveaway", task.name, subject=name, value=1 - errors / len(rows))
            for name, errors in zip(names, [*by_numbers, *by_others], strict=True)
            if errors <= (1 - GIVEAWAY) * chance
        ]
        # With few rows, one of many columns is right by luck. If most columns are, the task is just easy.
        is_telling = chance > 8 + np.log2(len(names) + 1) / 2 and len(found) <= max(1, len(names) / 2)
        return found if is_telling else []


def _crossing(task: Task, codes: Ints) -> tuple[int, int]:
    """Of the first repeat's test items: those whose code is also on the training side, and all."""
    counts = np.bincount(codes)
    crossing: Any = 0
    for split in task.folds:
        tested, apart = codes[split.test], np.sort(codes[split.apart])
        crossing += np.count_nonzero(
            counts[tested] > apart.searchsorted(tested, "right") - apart.searchsorted(tested)
        )
    return int(crossing), sum(len(split.test) for split in task.folds)


def _confounding(task: Task, column: str, codes: Ints) -> Iterator[Evidence]:
    """How many items have the commonest class of their value. A value's only item shows nothing."""
    (crossing, tested), strata = _crossing(task, codes), task.target.strata(task.truth)
    counts = pd.DataFrame({"code": codes, "stratum": strata}).value_counts()
    largest = counts.groupby("code").max()
    errors, by_chance = len(codes) - largest[largest > 1].sum(), len(codes) - np.bincount(strata).max()
    if by_chance and crossing > tested / 2 and errors <= (1 - CONFOUNDED) * by_chance:
        yield Evidence("confounded", task.name, "", column, largest.sum() / len(codes), len(largest))
