"""Writing results. New files get new names, and replacing the manifest switches to all of them at once."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from reportgen.files import write_if_changed
from reportgen.results.cache import Cache, split_key
from reportgen.results.records import Floats, Manifest, Setting, Split, Task
from reportgen.results.store import MANIFEST, file_name

ROW_GROUP_VALUES = 500_000  # Reading and writing hold one row group in memory.
SETTINGS_AT_ONCE = 500
OUR_FILES = re.compile(r"[a-z]+-[0-9a-f]{16}\.parquet|\..*\.tmp")

_TEXT, _INT, _INTS, _FLOATS = pa.string(), pa.int32(), pa.list_(pa.int32()), pa.list_(pa.float64())
TASKS = pa.schema(
    dict.fromkeys(["data", "name", "key"], _TEXT)
    | {"classes": pa.list_(_TEXT), "positive": _INT, "left_out": pa.map_(_TEXT, _INT)}
    | dict.fromkeys(["items", "truth", "groups"], _INTS)
)
SPLITS = pa.schema(
    dict.fromkeys(["data", "task"], _TEXT)
    | dict.fromkeys(["size", "repeat", "fold"], _INT)
    | dict.fromkeys(["test", "train"], _INTS)
)
PREDICTIONS = pa.schema(
    dict.fromkeys(["data", "task", *Setting._fields, "failure", "chosen"], _TEXT)
    | dict.fromkeys(["size", "repeat", "fits", "failed", "unconverged"], _INT)
    | {"seconds": pa.float32(), "predicted": pa.list_(pa.int16()), "score": _FLOATS, "probabilities": _FLOATS}
)
ENCODINGS = {f"{name}.list.element": "BYTE_STREAM_SPLIT" for name in ("score", "probabilities")}
ENCODINGS |= {f"{name}.list.element": "DELTA_BINARY_PACKED" for name in ("items", "test")}


def write_results(
    folder: Path,
    manifest: Manifest,
    planned: Sequence[tuple[Task, Sequence[Setting]]],
    cache: Cache,
    small: Mapping[str, pd.DataFrame],
) -> None:
    tasks = [task for task, _ in planned]
    split_rows = (
        {"data": task.data, "task": task.name}
        | {field.name: getattr(split, field.name) for field in fields(Split)}
        for task in tasks
        for split in task.splits
    )
    prediction_rows = (
        row
        for task, settings in planned
        for row in _prediction_rows(task, settings, cache, len(task.classes) in manifest.probabilities)
    )
    tables = {
        "tasks": _row_groups(({name: getattr(task, name) for name in TASKS.names} for task in tasks), TASKS),
        "splits": _row_groups(split_rows, SPLITS),
        "predictions": _row_groups(prediction_rows, PREDICTIONS),
    }
    for name, frame in small.items():
        tables[name] = iter([pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()])
    folder.mkdir(parents=True, exist_ok=True)
    files = {name: _write_table(folder, name, groups) for name, groups in tables.items()}
    write_if_changed(
        folder / MANIFEST,
        f"{manifest.model_copy(update={'files': files}).model_dump_json(indent=1)}\n".encode(),
    )
    for file in folder.iterdir():
        if OUR_FILES.fullmatch(file.name) and file.name not in files.values():
            file.unlink()


def _write_table(folder: Path, name: str, groups: Iterator[pa.Table]) -> str:
    scratch, first = folder / f".{name}.tmp", next(groups)
    texts = [field.name for field in first.schema if field.type in (pa.string(), pa.large_string())]
    options = {"compression": "zstd", "compression_level": 3, "write_statistics": False}
    options |= {"use_dictionary": texts, "column_encoding": ENCODINGS}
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
    task: Task, settings: Sequence[Setting], cache: Cache, probabilities: bool
) -> Iterator[dict[str, Any]]:
    step = min(SETTINGS_AT_ONCE, ROW_GROUP_VALUES // len(task.items) + 1)
    for (size, repeat), splits in task.rounds.items():
        place = {"data": task.data, "task": task.name, "size": size, "repeat": repeat}
        keys = [split_key(task, split) for split in splits]
        for start in range(0, len(settings), step):
            some = settings[start : start + step]
            by_split = [cache.get(key, [setting.key for setting in some]) for key in keys]
            for setting, fits in zip(some, zip(*by_split, strict=True), strict=True):
                yield place | setting._asdict() | _joined(fits, probabilities)


def _joined(fits: Sequence[Any], probabilities: bool) -> dict[str, Any]:
    """One setting's folds, end to end."""
    failures = [fit.failure for fit in fits if fit.failure]
    is_tuned = any(fit.chosen for fit in fits)
    return {
        "fits": len(fits),
        "seconds": float(f"{sum(fit.seconds for fit in fits):.2g}"),
        "unconverged": sum(not fit.converged for fit in fits),
        "failed": len(failures),
        "failure": failures[0] if failures else "",
        "chosen": f"[{', '.join(fit.chosen or '{}' for fit in fits)}]" if is_tuned else "",
        "predicted": np.concatenate([fit.predicted for fit in fits]),
        "score": None if fits[0].score is None else shortened(np.concatenate([fit.score for fit in fits])),
        "probabilities": np.concatenate([fit.probabilities for fit in fits], axis=None)
        if probabilities
        else None,
    }


def shortened(scores: Floats) -> Floats:
    """Single precision halves the file. Scores that it would make equal keep all their digits."""
    with np.errstate(over="ignore"):
        short = scores.astype(np.float32).astype(np.float64)
    order = scores.argsort()
    clashes = (short[order[1:]] == short[order[:-1]]) & (scores[order[1:]] != scores[order[:-1]])
    is_kept = np.isinf(short) | (np.isin(short, short[order[1:]][clashes]) if clashes.any() else False)
    return np.where(is_kept, scores, short)
