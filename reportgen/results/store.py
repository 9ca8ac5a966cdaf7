"""Reading stored results."""

import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from reportgen.errors import ResultsError
from reportgen.files import file_digest
from reportgen.results.records import AXES, FORMAT, Block, Data, Manifest, Setting, Split, Task

MANIFEST = "manifest.json"


def file_name(table: str, path: Path) -> str:
    return f"{table}-{file_digest(path)[:16]}.parquet"


class Results:
    """One experiment's folder of results. Predictions are read piece by piece."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (folder / MANIFEST).exists():
            raise ResultsError(f"{folder.name} has no results yet. Run `reportgen run {folder.name}`.")
        try:
            self.manifest = self._read_manifest()
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ResultsError(
                f"The results in {folder} are damaged. Restore them from version control, "
                f"or fit them again with `reportgen run {folder.name} --force`."
            ) from error
        self._row_group: tuple[int, pa.Table] | None = None

    def _read_manifest(self) -> Manifest:
        raw = json.loads((self.folder / MANIFEST).read_bytes())
        if raw["format"] > FORMAT:
            raise ResultsError(
                f"The results in {self.folder} have format {raw['format']}, "
                f"and this reportgen reads up to {FORMAT}. Upgrade reportgen."
            )
        manifest = Manifest.model_validate(raw)
        for table in {"tasks", "splits", "predictions", *manifest.files}:
            if file_name(table, self.folder / manifest.files[table]) != manifest.files[table]:
                raise ValueError(f"{table} has another checksum")
        return manifest

    def _file(self, table: str) -> pq.ParquetFile:
        return pq.ParquetFile(self.folder / self.manifest.files[table])

    def table(self, name: str) -> pd.DataFrame:
        """A small table, such as `reported` or an extract. It is empty if it was not stored."""
        return self._file(name).read().to_pandas() if name in self.manifest.files else pd.DataFrame()

    @cached_property
    def data(self) -> dict[str, Data]:
        return {data.name: data for data in self.manifest.data}

    @cached_property
    def tasks(self) -> dict[tuple[str, str], Task]:
        """By data set and name."""
        splits: dict[tuple[str, str], list[Split]] = {}
        for row in _records(self._file("splits").read()):
            splits.setdefault((row.pop("data"), row.pop("task")), []).append(Split(**row))
        tasks = {}
        for row in _records(self._file("tasks").read()):
            key = row["data"], row["name"]
            row |= {"classes": tuple(row["classes"]), "left_out": dict(row["left_out"])}
            tasks[key] = Task(**row, splits=tuple(splits[key]))
        return tasks

    @cached_property
    def index(self) -> pd.DataFrame:
        """A row for each setting, size and repeat: the axes, `key`, and these over its folds:

        `fits`, `seconds` (in all), `unconverged` and `failed` (counts), `failure` (the first one, or ""),
        `chosen` (a JSON list with what `tune` chose in each fold, or "").
        """
        names = [*AXES, "key", "fits", "seconds", "unconverged", "failed", "failure", "chosen"]
        return self._file("predictions").read(names).to_pandas(strings_to_categorical=True)

    def blocks(self, rows: pd.DataFrame | None = None) -> Iterator[Block]:
        """The predictions for some rows of `index`, or for all of them, in stored order."""
        rows = self.index if rows is None else rows.sort_index()
        groups = np.searchsorted(self._starts, rows.index, side="right") - 1
        by = [groups, "data", "task", "size", "repeat"]
        for (group, data, task, size, repeat), part in rows.groupby(by, sort=False, observed=True):
            table = self._read_group(group).take(part.index.to_numpy() - self._starts[group])
            yield _block(self.tasks[data, task], int(size), int(repeat), table)

    @cached_property
    def _starts(self) -> np.ndarray[Any, Any]:
        metadata = self._file("predictions").metadata
        return np.cumsum([0, *(metadata.row_group(i).num_rows for i in range(metadata.num_row_groups))])

    def _read_group(self, group: int) -> pa.Table:
        if self._row_group is None or self._row_group[0] != group:
            names = [*Setting._fields, "predicted", "score", "probabilities"]
            self._row_group = group, self._file("predictions").read_row_group(group, names)
        return self._row_group[1]


def _records(table: pa.Table) -> Iterator[dict[str, Any]]:
    """The rows, with lists of numbers as arrays."""
    columns = [
        column.to_numpy() if column.type == pa.list_(pa.int32()) else column.to_pylist() for column in table
    ]
    return (dict(zip(table.column_names, row, strict=True)) for row in zip(*columns, strict=True))


def _block(task: Task, size: int, repeat: int, table: pa.Table) -> Block:
    def stacked(name: str, *shape: int) -> Any:
        column = table[name].combine_chunks()
        return None if column.null_count else column.flatten().to_numpy().reshape(len(table), -1, *shape)

    settings = list(map(Setting, *(table[name].to_pylist() for name in Setting._fields)))
    probabilities = stacked("probabilities", len(task.classes))
    return Block(task, size, repeat, settings, stacked("predicted"), stacked("score"), probabilities)
