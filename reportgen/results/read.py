"""Reading stored results."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from reportgen.errors import ResultsError
from reportgen.files import file_digest
from reportgen.results.migration import upgraded_manifest, upgraded_table
from reportgen.results.records import AXES, FORMAT, Block, Data, Manifest, Setting, Split, Task, gap
from reportgen.targets.base import Values
from reportgen.targets.registry import TARGETS

MANIFEST = "manifest.json"
INDEX = [*AXES, "key", "fits", "seconds", "unconverged", "failed", "failure"]  # Other columns are outputs.


def file_name(table: str, path: Path) -> str:
    return f"{table}-{file_digest(path)[:16]}.parquet"


class Results:
    """One experiment's folder of results. Predictions are read piece by piece."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._upgraded: Callable[[pa.Table], pa.Table] = lambda table: table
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
        for table in {"tasks", "splits", "predictions", *raw["files"]}:
            if file_name(table, self.folder / raw["files"][table]) != raw["files"][table]:
                raise ValueError(f"{table} has another checksum")
        if raw["format"] == 1:
            self._upgraded, raw = partial(upgraded_table, raw), upgraded_manifest(raw, self.folder)
        return Manifest.model_validate(raw)

    def _file(self, table: str) -> pq.ParquetFile:
        return pq.ParquetFile(self.folder / self.manifest.files[table])

    def _read(self, table: str, columns: list[str] | None = None) -> pa.Table:
        return self._upgraded(self._file(table).read(columns))

    def table(self, name: str) -> pd.DataFrame:
        """A small table, such as `reported` or an extract. It is empty if it was not stored."""
        return self._read(name).to_pandas() if name in self.manifest.files else pd.DataFrame()

    @cached_property
    def data(self) -> dict[str, Data]:
        return {data.name: data for data in self.manifest.data}

    @cached_property
    def tasks(self) -> dict[tuple[str, str], Task]:
        """By data set and name."""
        splits: dict[tuple[str, str], list[dict[str, Any]]] = {}
        for row in _records(self._read("splits")):
            splits.setdefault((row.pop("data"), row.pop("task")), []).append(row)
        tasks, kind = {}, TARGETS[self.manifest.defaults.problem]
        for row in _records(self._read("tasks")):
            key, target = (row["data"], row["name"]), kind(tuple(row.pop("classes")), row.pop("positive"))
            row.update(
                truth=row["truth"].astype(kind.dtype),
                left_out=dict(row["left_out"]),
                outputs=tuple(row["outputs"]),
            )
            own = tuple(Split(len(row["items"]), **split) for split in splits[key])
            tasks[key] = Task(**row, target=target, splits=own)
        return tasks

    @cached_property
    def index(self) -> pd.DataFrame:
        """A row for each setting, size and repeat: the axes, `key`, and these over its folds:
        `fits`, `seconds` (in all), `unconverged` and `failed` (counts), and `failure` (the first one, or "").
        """
        return self._read("predictions", INDEX).to_pandas(strings_to_categorical=True)

    @cached_property
    def per_fit(self) -> dict[str, pd.Series]:
        """The outputs that are one value for a fit: for rows of `index`, a list with that of each fold."""
        schema = self._file("predictions").schema_arrow
        names = [field.name for field in schema if field.name not in INDEX and field.type == pa.string()]
        table = self._read("predictions", names)
        return {name: table[name].to_pandas().dropna().map(json.loads) for name in names}

    def values(self, output: str, rows: pd.DataFrame) -> list[Any]:
        """Such an output of all the fits of some rows that gave it."""
        lists = self.per_fit.get(output, pd.Series()).reindex(rows.index).dropna()
        return [value for folds in lists for value in folds if value is not None]

    def blocks(self, rows: pd.DataFrame | None = None) -> Iterator[Block]:
        """The predictions for some rows of `index`, or for all of them, in stored order and bounded size."""
        rows = self.index if rows is None else rows.sort_index()
        by = [self._starts.searchsorted(rows.index, side="right"), "data", "task", "size", "repeat"]
        return (self.block(part.index) for _, part in rows.groupby(by, sort=False, observed=True))

    def block(self, positions: Sequence[int]) -> Block:
        """The predictions for some rows of `index` that share their task, size and repeat."""
        rows = np.asarray(positions)
        groups = self._starts.searchsorted(rows, side="right") - 1
        runs = np.split(np.arange(len(rows)), np.flatnonzero(np.diff(groups)) + 1)
        table = pa.concat_tables(
            self._read_group(groups[run[0]]).take(rows[run] - self._starts[groups[run[0]]]) for run in runs
        )
        data, name, size, repeat = (table[axis][0].as_py() for axis in ("data", "task", "size", "repeat"))
        task = self.tasks[data, name]
        tests = [split.test for split in task.rounds[size, repeat]]
        tested, fold = np.concatenate(tests), np.arange(len(tests)).repeat(list(map(len, tests)))
        outputs = {
            name: _stacked(table[name], len(tested)) for name in task.outputs if name in table.column_names
        }
        settings = list(map(Setting, *(table[axis].to_pylist() for axis in Setting._fields)))
        return Block(
            task.target,
            task.truth[tested],
            fold,
            outputs,
            settings,
            task=task,
            size=size,
            repeat=repeat,
            rows=tested,
        )

    @cached_property
    def _starts(self) -> np.ndarray[Any, Any]:
        metadata = self._file("predictions").metadata
        return np.cumsum([0, *(metadata.row_group(i).num_rows for i in range(metadata.num_row_groups))])

    def _read_group(self, group: int) -> pa.Table:
        if self._row_group is None or self._row_group[0] != group:
            file = self._file("predictions")
            per_item = [field.name for field in file.schema_arrow if pa.types.is_list(field.type)]
            self._row_group = group, file.read_row_group(group, [*AXES, *per_item])
        return self._row_group[1]


def _records(table: pa.Table) -> Iterator[dict[str, Any]]:
    """The rows, with lists of numbers as arrays."""
    arrays = (pa.list_(pa.int32()), pa.list_(pa.float64()))
    columns = [column.to_numpy() if column.type in arrays else column.to_pylist() for column in table]
    return (dict(zip(table.column_names, row, strict=True)) for row in zip(*columns, strict=True))


def _stacked(column: pa.ChunkedArray, predictions: int) -> Values:
    """Settings x predictions, and a third axis if a prediction has several numbers."""
    lists = column.combine_chunks()
    given, values = lists.is_valid().to_numpy(zero_copy_only=False), lists.flatten().to_numpy()
    width = len(values) // (predictions * max(given.sum(), 1))
    shape = (predictions, width) if width > 1 else (predictions,)
    stacked = np.full((len(lists), *shape), gap(values.dtype), values.dtype)
    stacked[given] = values.reshape(-1, *shape)
    return stacked
