"""Predictions and scores that were made elsewhere, in the columns of reportgen's own exports."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reportgen.analysis.scores.metrics import METRICS
from reportgen.data.formats.readers import read_cells
from reportgen.data.typing.numbers import is_total, numbers
from reportgen.errors import DataError, suggest
from reportgen.results.records import AXES, DEFAULTS, REPORTED, Floats, Split, Task
from reportgen.spec.experiment import ALL, AUTOMATIC
from reportgen.spec.source import WHOLE, File
from reportgen.targets.base import Target, Values

PLACE = ["data", "task", "size", "repeat"]
LEVELS = dict(zip(AXES, [REPORTED, ALL, AUTOMATIC, REPORTED, DEFAULTS, "", "0"], strict=True)) | {"class": ""}


@dataclass(frozen=True)
class PredictionsFile:
    """A table in the columns of `export predictions`. Those that can have only one value may be left out."""

    table: pd.DataFrame

    @classmethod
    def read(cls, file: File, folder: Path, model: str) -> "PredictionsFile":
        table = _exported_cells(file, folder, [*AXES, "fold", "item", "truth", "predicted", "score"])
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
            table.assign(**{name: _integers(table[name], empty[name]) for name in empty if name in table})
        )

    @cached_property
    def _rounds(self) -> dict[tuple[Any, ...], pd.DataFrame]:
        by = [name for name in PLACE if name in self.table]
        return dict(iter(self.table.groupby(by))) if by else {(): self.table}

    def outputs(self, task: Task, needed: Sequence[str]) -> Iterator[tuple[Split, dict[str, Any]]]:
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
            where = ", ".join(f"{name} {value}" for name, value in place.items() if value not in (ALL, WHOLE))
            rows = _in_order(self._rounds.get(key, self.table[:0]), task, splits, where)
            outputs = {"predicted": task.target.parse(rows["predicted"], numbers)}
            if "score" in task.outputs and "score" in rows:
                outputs["score"] = _score(rows, task.target, outputs["predicted"])
            ends = np.cumsum([0, *(len(split.test) for split in splits)])
            for split, (start, end) in zip(splits, pairwise(ends), strict=True):
                yield split, {name: values[start:end] for name, values in outputs.items()}


def _score(rows: pd.DataFrame, target: Target, predicted: Values) -> Floats:
    score: Floats = numbers(rows["score"]).to_numpy()
    if 0 < np.isnan(score).sum() < len(score):
        raise DataError("Some predictions have a `score` and some have none. Give all or none.")
    is_scored = predicted == target.scored_class
    if is_scored.any() and not is_scored.all() and score[is_scored].mean() < score[~is_scored].mean():
        name = target.classes[target.scored_class]
        raise DataError(f"`score` must be higher for {name!r}, but is lower where that is predicted.")
    return score


def _in_order(rows: pd.DataFrame, task: Task, splits: Sequence[Split], where: str) -> pd.DataFrame:
    """The rows in the order of the test items, if they are exactly those."""
    tested = np.concatenate([split.test for split in splits])
    expected = pd.DataFrame(
        {
            "fold": np.repeat([split.fold for split in splits], [len(split.test) for split in splits]),
            "truth": task.truth[tested],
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
        given = rows.assign(truth=task.target.parse(rows["truth"], numbers)) if "truth" in rows else rows
        equal = {name: np.isclose(given[name], expected[name], atol=0) for name in expected if name in rows}
        faults = {f"has another `{name}`": rows.index[~is_equal] for name, is_equal in equal.items()}
    for fault, items in faults.items():
        if len(items):
            raise DataError(
                f"In {where}, item {items[0]} {fault} ({len(items)} such in all). "
                "Make the predictions on the folds of `reportgen export NAME splits`."
            )
    return rows


def read_reported(file: File, folder: Path, metric: str) -> pd.DataFrame:
    """A `scores` table in long form. `metric` is what a table holds that does not say."""
    cells = _exported_cells(file, folder, [*LEVELS, "metric", "value", *METRICS])
    if metrics := [name for name in cells if name in METRICS]:
        cells = _stacked(cells, metrics, "metric", file)
    elif "value" in cells:
        cells = cells.assign(value=numbers(cells["value"], file.decimal))
    else:
        cells = cells.set_axis(["data", *cells.columns[1:]], axis=1)
        cells = _stacked(cells, list(cells.columns[1:]), "model", file)
    levels = LEVELS | {"metric": metric}
    table = cells.assign(**{name: level for name, level in levels.items() if name not in cells})[
        [*levels, "value"]
    ]
    table = table.replace({name: {"": level} for name, level in levels.items() if level})
    table = table.assign(size=_integers(table["size"], WHOLE), repeat=_integers(table["repeat"]))
    _check_reported(table)
    return table


def _stacked(cells: pd.DataFrame, columns: list[str], axis: str, file: File) -> pd.DataFrame:
    others = cells.drop(columns=columns)
    parts = [others.assign(**{axis: name, "value": numbers(cells[name], file.decimal)}) for name in columns]
    return pd.concat(parts or [others.assign(value=np.nan)], ignore_index=True)


def _check_reported(table: pd.DataFrame) -> None:
    if table["value"].isna().all():
        raise DataError("It holds no scores. Give a `value` column, or a column per model or per metric.")
    if totals := [name for name in table["data"].unique() if is_total(name)]:
        raise DataError(f"{totals[0]!r} would count as one more data set. Remove that row, or rename it.")
    if unknown := sorted(set(table["metric"]) - set(METRICS)):
        raise DataError(f"There is no metric {unknown[0]!r}. {suggest(unknown[0], METRICS)}")
    for params in table["params"].unique():
        try:
            json.loads(params).keys()
        except (ValueError, AttributeError):
            raise DataError(f'`params` takes JSON such as {{"C": 10}}, but has {params!r}.') from None
    if len(twice := table[table.drop(columns="value").duplicated()]):
        row = twice.iloc[0]
        raise DataError(
            f"The {row.metric} of {row.model!r} on {row.data!r} stands twice. "
            f"Tell the rows apart with one of the columns {', '.join(AXES)}."
        )


def _exported_cells(file: File, folder: Path, known: Sequence[str]) -> pd.DataFrame:
    """Exports guard text against spreadsheets with a leading apostrophe, which is taken off again."""
    cells = read_cells(file, folder, known).rename(columns=lambda c: c.lower() if c.lower() in known else c)
    return cells.apply(lambda column: column.str.replace(r"^'(?=[=+\-@])", "", regex=True))


def _integers(cells: pd.Series, empty: int | None = None) -> pd.Series:
    values = numbers(cells, None)
    values = values if empty is None else values.fillna(empty)
    if (is_bad := ~((values % 1 == 0) & values.between(0, WHOLE))).any():
        raise DataError(f"`{cells.name}` takes whole numbers, but has {cells[is_bad].iloc[0]!r}.")
    return values.astype(int)
