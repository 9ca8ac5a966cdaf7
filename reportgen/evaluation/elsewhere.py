"""Predictions that were made elsewhere, checked against this experiment's splits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reportgen.data.cells import numbers
from reportgen.data.exported import exported_cells, integers
from reportgen.errors import DataError, suggest
from reportgen.results.records import AXES, Fit, Floats, Ints, Split, Task
from reportgen.spec.experiment import ALL
from reportgen.spec.source import WHOLE, File

PLACE = ["data", "task", "size", "repeat"]


@dataclass(frozen=True)
class PredictionsFile:
    """A table in the columns of `export predictions`. Those that can have only one value may be left out."""

    table: pd.DataFrame

    @classmethod
    def read(cls, file: File, folder: Path, model: str) -> "PredictionsFile":
        table = exported_cells(file, folder, [*AXES, "fold", "item", "truth", "predicted", "score"])
        if missing := [name for name in ("item", "predicted") if name not in table]:
            raise DataError(
                f"It has no column `{missing[0]}`. Use the columns of `reportgen export NAME predictions`."
            )
        if "model" in table and table["model"].nunique() > 1:
            if model not in set(table["model"]):
                raise DataError(
                    f"It holds several models, but not {model!r}. {suggest(model, set(table['model']))}"
                )
            table = table[table["model"] == model]
        empty = {"item": None, "size": WHOLE, "repeat": None, "fold": None}
        return cls(
            table.assign(**{name: integers(table[name], empty[name]) for name in empty if name in table})
        )

    @cached_property
    def _rounds(self) -> dict[tuple[Any, ...], pd.DataFrame]:
        by = [name for name in PLACE if name in self.table]
        return dict(iter(self.table.groupby(by))) if by else {(): self.table}

    def fits(self, task: Task, needed: Sequence[str]) -> Iterator[tuple[Split, Fit]]:
        """`needed` are the columns that tell this task from others."""
        levels = zip(("size", "repeat"), zip(*task.rounds, strict=True), strict=True)
        for name in [*needed, *(name for name, values in levels if len(set(values)) > 1)]:
            if name not in self.table:
                raise DataError(f"It needs a column `{name}`, since the experiment has several.")
        has_folds = any(split.fold for split in task.splits) and any(len(s.test) > 1 for s in task.splits)
        if has_folds and "fold" not in self.table:
            raise DataError("It needs a column `fold`, to show that it was made on this experiment's folds.")
        for (size, repeat), splits in task.rounds.items():
            place = dict(zip(PLACE, (task.data, task.name, size, repeat), strict=True))
            key = tuple(value for name, value in place.items() if name in self.table)
            rows = self._rounds.get(key, self.table[:0])
            where = ", ".join(f"{name} {value}" for name, value in place.items() if value not in (ALL, WHOLE))
            rows = _in_order(rows, task, splits, where)
            predicted, score = pd.Index(task.classes).get_indexer(rows["predicted"]), _score(rows)
            if (predicted < 0).any():
                label = rows["predicted"].iloc[predicted.argmin()]
                raise DataError(f"It predicts {label!r}, which is no class. {suggest(label, task.classes)}")
            _check_direction(task, predicted, score)
            ends = np.cumsum([len(split.test) for split in splits])[:-1]
            for split, part, scores in zip(
                splits, np.split(predicted, ends), np.split(score, ends), strict=True
            ):
                no_probabilities = np.full((len(part), len(task.classes)), np.nan)
                yield split, Fit(part, scores if len(task.classes) == 2 else None, no_probabilities)


def _score(rows: pd.DataFrame) -> Floats:
    score: Floats = numbers(rows["score"], None).to_numpy() if "score" in rows else np.full(len(rows), np.nan)
    if 0 < np.isnan(score).sum() < len(score):
        raise DataError("Some predictions have a `score` and some have none. Give all or none.")
    return score


def _check_direction(task: Task, predicted: Ints, score: Floats) -> None:
    is_scored = predicted == task.scored_class
    is_mixed = len(task.classes) == 2 and is_scored.any() and not is_scored.all()
    if is_mixed and score[is_scored].mean() < score[~is_scored].mean():
        name = task.classes[task.scored_class]
        raise DataError(f"`score` must be higher for {name!r}, but is lower where that is predicted.")


def _in_order(rows: pd.DataFrame, task: Task, splits: Sequence[Split], where: str) -> pd.DataFrame:
    """The rows in the order of the test items, if they are exactly those."""
    tested = np.concatenate([split.test for split in splits])
    expected = pd.DataFrame(
        {
            "fold": np.repeat([split.fold for split in splits], [len(split.test) for split in splits]),
            "truth": np.array(task.classes)[task.truth[tested]],
        },
        index=task.items[tested],
    )
    rows = rows.set_index("item")
    faults = {
        "is predicted twice": rows.index[rows.index.duplicated()],
        "is not a test item": rows.index.difference(expected.index),
        "has no prediction": expected.index.difference(rows.index),
    }
    if not any(map(len, faults.values())):
        rows = rows.loc[expected.index]
        faults = {f"has another `{c}`": rows.index[rows[c] != expected[c]] for c in expected if c in rows}
    for fault, items in faults.items():
        if len(items):
            raise DataError(
                f"In {where}, item {items[0]} {fault} ({len(items)} such in all). "
                "Make the predictions on the folds of `reportgen export NAME splits`."
            )
    return rows
