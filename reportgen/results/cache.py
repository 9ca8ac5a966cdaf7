"""Every finished fit, kept on this machine so that a killed run goes on and an undone edit costs nothing."""

import json
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from reportgen.files import digest
from reportgen.results.read import Results
from reportgen.results.records import FORMAT, Block, Fit, Split, Task, is_gap

COMMIT_SECONDS = 1.0
DISK_ERRORS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")
SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS absorbed (file TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS fits (
    split TEXT, setting TEXT, names, seconds, converged, failure, checksum, outputs,
    PRIMARY KEY (split, setting)
);
"""


class DamagedCacheError(Exception):
    """The file has been deleted, so the next try starts clean."""


def split_key(task: Task, split: Split) -> str:
    """Equal for splits on which a setting makes the same predictions."""
    given = [rows.astype("<i8").tobytes() for rows in (split.test, split.drawn) if rows is not None]
    return digest(task.key, split.repeat, *given)


@contextmanager
def open_cache(folder: Path, versions: dict[str, str]) -> Iterator["Cache"]:
    """Fits made with other library versions are in other files, so that results never mix them."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{digest(FORMAT, versions)}.sqlite"
    try:
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(SCHEMA)
            try:
                yield Cache(connection)
            finally:
                connection.commit()
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(DISK_ERRORS):
            raise OSError(0, str(error), str(path)) from error
        path.unlink(missing_ok=True)
        raise DamagedCacheError from error


class Cache:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection
        self._committed = time.monotonic()

    def known(self, split: str, outputs: Collection[str]) -> dict[str, str]:
        """The settings fitted on a split for at least these outputs, each with its failure or ""."""
        rows = self._sql.execute("SELECT setting, failure, names FROM fits WHERE split = ?", [split])
        wanted = set(outputs)
        return {setting: failure for setting, failure, names in rows if wanted.issubset(names.split())}

    def get(self, split: str, settings: Sequence[str]) -> list[Fit]:
        query = f"SELECT * FROM fits WHERE split = ? AND setting IN ({','.join('?' * len(settings))})"
        fits = {row[1]: _decode(*row[3:]) for row in self._sql.execute(query, (split, *settings))}
        if fits.keys() != set(settings):
            raise sqlite3.DatabaseError("A fit is missing.")
        return [fits[setting] for setting in settings]

    def put(self, split: str, fits: Iterable[tuple[str, Fit]]) -> None:
        rows = ((split, setting, *_encode(fit)) for setting, fit in fits)
        self._sql.executemany("INSERT OR REPLACE INTO fits VALUES (?,?,?,?,?,?,?,?)", rows)
        if time.monotonic() - self._committed > COMMIT_SECONDS:
            self._sql.commit()
            self._committed = time.monotonic()

    def absorb(self, results: Results) -> None:
        """Take in stored results that were made on another machine, or before the cache was cleaned."""
        query = "SELECT 1 FROM absorbed WHERE file = ?"
        if self._sql.execute(query, [results.manifest.files["predictions"]]).fetchone():
            return
        rows = results.index.itertuples()
        for block in results.blocks():
            own, start = [next(rows) for _ in block.settings], 0
            for split in block.splits:
                key, tested = split_key(block.task, split), slice(start, start + len(split.test))
                known, start = self.known(key, block.task.outputs), tested.stop
                new = [(i, row) for i, row in enumerate(own) if known.get(row.key) != ""]
                self.put(key, ((row.key, _stored_fit(results, block, i, row, tested)) for i, row in new))
        self.mark_absorbed(results)

    def mark_absorbed(self, results: Results) -> None:
        file = results.manifest.files["predictions"]
        self._sql.execute("INSERT OR IGNORE INTO absorbed VALUES (?)", [file])


def _encode(fit: Fit) -> tuple[Any, ...]:
    """The outputs are a line of JSON, with the values and the arrays' layouts, and then the arrays' bytes."""
    arrays = {name: value for name, value in fit.outputs.items() if isinstance(value, np.ndarray)}
    values = {name: value for name, value in fit.outputs.items() if name not in arrays}
    head = json.dumps([values, {name: [array.dtype.str, array.shape] for name, array in arrays.items()}])
    content = b"".join([head.encode(), b"\n", *(array.tobytes() for array in arrays.values())])
    return " ".join(fit.outputs), fit.seconds, fit.converged, fit.failure, crc32(content), content


def _decode(seconds: float, converged: int, failure: str, checksum: int, content: bytes) -> Fit:
    if checksum != crc32(content):
        raise sqlite3.DatabaseError("A fit has another checksum.")
    start = content.index(b"\n") + 1
    outputs, layouts = json.loads(content[:start])
    for name, (dtype, shape) in layouts.items():
        outputs[name] = np.ndarray(shape, dtype, content, start)
        start += outputs[name].nbytes
    return Fit(outputs, seconds, bool(converged), failure)


def _stored_fit(results: Results, block: Block, setting: int, row: Any, tested: slice) -> Fit:
    """Stored rows hold time and convergence over all folds, so these are spread to add up again."""
    fold = block.fold[tested.start]
    outputs = dict.fromkeys(block.task.outputs) | {
        name: v[setting, tested] for name, v in block.outputs.items()
    }
    outputs |= {name: lists[row.Index][fold] for name, lists in results.per_fit.items() if row.Index in lists}
    failure = row.failure if is_gap(block.predicted[setting, tested]).any() else ""
    return Fit(outputs, row.seconds / row.fits, bool(fold >= row.unconverged), failure)
