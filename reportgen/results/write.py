"""Writing results. New files get new names, and replacing the manifest switches to all of them at once."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from reportgen.files import canonical, write_if_changed
from reportgen.results.cache import Cache, split_key
from reportgen.results.read import INDEX, MANIFEST, file_name
from reportgen.results.records import CHOSEN, Fit, Floats, Manifest, Setting, Split, Storage, Task, gap

ROW_GROUP_VALUES = 500_000  # Reading and writing hold one row group in memory.
SETTINGS_AT_ONCE = 500
OUR_FILES = re.compile(r"[a-z]+-[0-9a-f]{16}\.parquet|\..*\.tmp")

_TEXT, _INT, _INTS, _FLOATS = pa.string(), pa.int32(), pa.list_(pa.int32()), pa.list_(pa.float64())
TASKS = pa.schema(
    dict.fromkeys(["data", "name", "key"], _TEXT)
    | dict.fromkeys(["classes", "outputs"], pa.list_(_TEXT))
    | {"positive": _INT, "left_out": pa.map_(_TEXT, _INT), "items": _INTS, "truth": _FLOATS, "groups": _INTS}
)
SPLITS = pa.schema(
    dict.fromkeys(["data", "task"], _TEXT)
    | dict.fromkeys(["size", "repeat", "fold"], _INT)
    | dict.fromkeys(["test", "unused", "drawn"], _INTS)
)
INDEX_TYPES = dict.fromkeys(["size", "repeat", "fits", "failed", "unconverged"], _INT) | {
    "seconds": pa.float32()
}
OUTPUT_TYPES = {"int16": pa.list_(pa.int16()), "float64": _FLOATS, "scores": _FLOATS, "json": _TEXT}
ASCENDING = ("items", "test", "unused")


def write_results(
    folder: Path,
    manifest: Manifest,
    planned: Sequence[tuple[Task, Mapping[Setting, str]]],
    outputs: Mapping[str, Storage],
    cache: Cache,
    small: Mapping[str, pd.DataFrame],
) -> None:
    """`planned` has each task with its settings and their keys."""
    tasks = (vars(task) | vars(task.target) | {"truth": task.truth.astype(float)} for task, _ in planned)
    splits = (
        vars(split) | {"data": task.data, "task": task.name} for task, _ in planned for split in task.splits
    )
    predictions = (row for pair in planned for row in _prediction_rows(*pair, outputs, cache))
    columns = {name: INDEX_TYPES.get(name, _TEXT) for name in INDEX}
    columns |= {name: OUTPUT_TYPES[storage] for name, storage in outputs.items()}
    tables = {
        "tasks": _row_groups(tasks, TASKS),
        "splits": _row_groups(splits, SPLITS),
        "predictions": _row_groups(predictions, pa.schema(columns)),
    }
    for name, frame in small.items():
        tables[name] = iter([pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()])
    folder.mkdir(parents=True, exist_ok=True)
    files = {name: _write_table(folder, name, groups) for name, groups in tables.items()}
    text = manifest.model_copy(update={"files": files}).model_dump_json(indent=1)
    write_if_changed(folder / MANIFEST, f"{text}\n".encode())
    remove_superseded(folder, files)


def remove_superseded(folder: Path, files: dict[str, str]) -> None:
    for file in folder.iterdir():
        if OUR_FILES.fullmatch(file.name) and file.name not in files.values():
            file.unlink()


def _write_table(folder: Path, name: str, groups: Iterator[pa.Table]) -> str:
    scratch, first = folder / f".{name}.tmp", next(groups)
    texts = [field.name for field in first.schema if field.type in (pa.string(), pa.large_string())]
    options = {"compression": "zstd", "compression_level": 3, "write_statistics": False}
    encodings = {
        f"{field.name}.list.element": "BYTE_STREAM_SPLIT" for field in first.schema if field.type == _FLOATS
    }
    encodings |= {f"{name}.list.element": "DELTA_BINARY_PACKED" for name in ASCENDING}
    options |= {"use_dictionary": texts, "column_encoding": encodings}
    try:
        with scratch.open("wb") as file:
            with pq.ParquetWriter(file, first.schema, **options) as writer:
                writer.write_table(first)
                for group in groups:
                    writer.write_table(group)
            file.flush()
            os.fsync(file.fileno())
        return scratch.replace(folder / file_name(name, scratch)).name
    finally:
        scratch.unlink(missing_ok=True)


def _row_groups(rows: Iterable[dict[str, Any]], schema: pa.Schema) -> Iterator[pa.Table]:
    group: list[dict[str, Any]] = []
    values = 0
    for row in rows:
        if values > ROW_GROUP_VALUES:
            yield pa.Table.from_pylist(group, schema)
            group, values = [], 0
        group.append(row)
        values += len(row) + sum(value.size for value in row.values() if isinstance(value, np.ndarray))
    yield pa.Table.from_pylist(group, schema)


def _prediction_rows(
    task: Task, keys: Mapping[Setting, str], outputs: Mapping[str, Storage], cache: Cache
) -> Iterator[dict[str, Any]]:
    settings, step = list(keys), min(SETTINGS_AT_ONCE, ROW_GROUP_VALUES // len(task.items) + 1)
    kept = {name: storage for name, storage in outputs.items() if name in task.outputs or name == CHOSEN}
    for (size, repeat), splits in task.rounds.items():
        place = {"data": task.data, "task": task.name, "size": size, "repeat": repeat}
        split_keys = [split_key(task, split) for split in splits]
        for start in range(0, len(settings), step):
            some = settings[start : start + step]
            by_split = [cache.get(key, [keys[setting] for setting in some]) for key in split_keys]
            for setting, fits in zip(some, zip(*by_split, strict=True), strict=True):
                row = place | setting._asdict() | {"key": keys[setting]} | _status(fits)
                yield row | {
                    name: _joined([fit.outputs.get(name) for fit in fits], splits, kept[name])
                    for name in kept
                }


def _status(fits: Sequence[Fit]) -> dict[str, Any]:
    failures = [fit.failure for fit in fits if fit.failure]
    return {
        "fits": len(fits),
        "seconds": float(f"{sum(fit.seconds for fit in fits):.2g}"),
        "unconverged": sum(not fit.converged for fit in fits),
        "failed": len(failures),
        "failure": failures[0] if failures else "",
    }


def _joined(folds: list[Any], splits: Sequence[Split], storage: Storage) -> Any:
    """One output of a setting's folds, end to end."""
    given = next((value for value in folds if value is not None), None)
    if given is None or storage == "json":
        return None if given is None else canonical(folds)
    dtype = OUTPUT_TYPES[storage].value_type.to_pandas_dtype()
    filled = [
        np.full((len(split.test), *given.shape[1:]), gap(dtype)) if value is None else value
        for value, split in zip(folds, splits, strict=True)
    ]
    values = np.concatenate(filled, axis=None).astype(dtype, copy=False)
    return shortened(values) if storage == "scores" else values


def shortened(scores: Floats) -> Floats:
    """Single precision halves the file. Scores that it would make equal keep all their digits."""
    with np.errstate(over="ignore"):
        short = scores.astype(np.float32).astype(np.float64)
    order = scores.argsort()
    clashes = (short[order[1:]] == short[order[:-1]]) & (scores[order[1:]] != scores[order[:-1]])
    is_kept = np.isinf(short) | (np.isin(short, short[order[1:]][clashes]) if clashes.any() else False)
    return np.where(is_kept, scores, short)
