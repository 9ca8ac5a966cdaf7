"""Every finished fit, kept on this machine so that a killed run goes on and an undone edit costs nothing."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from reportgen.files import digest
from reportgen.results.records import Block, Fit, Split, Task
from reportgen.results.store import Results

COMMIT_SECONDS = 1.0
SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS absorbed (file TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS fits (
    split TEXT, setting TEXT, has_probabilities, seconds, converged, chosen, failure, checksum,
    predicted, score, probabilities, PRIMARY KEY (split, setting)
);
"""


class DamagedCacheError(Exception):
    """The file has been deleted, so the next try starts clean."""


def split_key(task: Task, split: Split) -> str:
    """Equal for splits on which a setting makes the same predictions."""
    given = [rows.astype("<i8").tobytes() for rows in (split.test, split.train) if rows is not None]
    return digest(task.key, split.repeat, *given)


@contextmanager
def open_cache(folder: Path, versions: dict[str, str]) -> Iterator["Cache"]:
    """Fits made with other library versions are in other files, so that results never mix them."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{digest(versions)}.sqlite"
    try:
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(SCHEMA)
            try:
                yield Cache(connection)
            finally:
                connection.commit()
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(
            ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")
        ):
            raise OSError(0, str(error), str(path)) from error
        path.unlink(missing_ok=True)
        raise DamagedCacheError from error


class Cache:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection
        self._committed = time.monotonic()

    def known(self, split: str, probabilities: bool) -> dict[str, str]:
        """The settings that were fitted on a split, each with its failure or ""."""
        query = "SELECT setting, failure FROM fits WHERE split = ? AND has_probabilities >= ?"
        return dict(self._sql.execute(query, (split, probabilities)))

    def get(self, split: str, settings: Sequence[str]) -> list[Fit]:
        query = f"SELECT * FROM fits WHERE split = ? AND setting IN ({','.join('?' * len(settings))})"
        fits = {row[1]: _decode(*row[3:]) for row in self._sql.execute(query, (split, *settings))}
        if fits.keys() != set(settings):
            raise sqlite3.DatabaseError("A fit is missing.")
        return [fits[setting] for setting in settings]

    def put(self, split: str, fits: Iterable[tuple[str, Fit]]) -> None:
        rows = ((split, setting, *_encode(fit)) for setting, fit in fits)
        self._sql.executemany("INSERT OR REPLACE INTO fits VALUES (?,?,?,?,?,?,?,?,?,?,?)", rows)
        if time.monotonic() - self._committed > COMMIT_SECONDS:
            self._sql.commit()
            self._committed = time.monotonic()

    def absorb(self, results: Results) -> None:
        """Take in stored results that were made elsewhere, or before the cache was cleaned."""
        query = "SELECT 1 FROM absorbed WHERE file = ?"
        if self._sql.execute(query, [results.manifest.files["predictions"]]).fetchone():
            return
        rows = results.index.itertuples()
        for block in results.blocks():
            for split, fits in _take_apart(block, [next(rows) for _ in block.settings]):
                known = self.known(split, block.probabilities is not None)
                self.put(split, (pair for pair in fits if known.get(pair[0]) != ""))
        self.mark_absorbed(results)

    def mark_absorbed(self, results: Results) -> None:
        self._sql.execute(
            "INSERT OR IGNORE INTO absorbed VALUES (?)", [results.manifest.files["predictions"]]
        )


def _encode(fit: Fit) -> tuple[Any, ...]:
    floats = (
        None if array is None else array.astype("<f8").tobytes() for array in (fit.score, fit.probabilities)
    )
    blobs = [fit.predicted.astype("<i2").tobytes(), *floats]
    facts = fit.probabilities is not None, fit.seconds, fit.converged, fit.chosen, fit.failure
    return *facts, crc32(b"".join(filter(None, blobs))), *blobs


def _decode(seconds: float, converged: int, chosen: str, failure: str, checksum: int, *blobs: Any) -> Fit:
    if checksum != crc32(b"".join(filter(None, blobs))):
        raise sqlite3.DatabaseError("A fit has another checksum.")
    predicted = np.frombuffer(blobs[0], "<i2")
    score = None if blobs[1] is None else np.frombuffer(blobs[1], "<f8")
    probabilities = None if blobs[2] is None else np.frombuffer(blobs[2], "<f8").reshape(len(predicted), -1)
    return Fit(predicted, score, probabilities, seconds, bool(converged), chosen, failure)


def _take_apart(block: Block, rows: list[Any]) -> Iterator[tuple[str, list[tuple[str, Fit]]]]:
    """Stored rows hold time and convergence over all folds, so these are spread to add up again."""
    chosen = [json.loads(row.chosen or "[]") for row in rows]
    end = 0
    for fold, split in enumerate(block.splits):
        start, end = end, end + len(split.test)
        fits = []
        for i, row in enumerate(rows):
            arrays: Any = (a if a is None else a[i, start:end] for a in (block.score, block.probabilities))
            fit = Fit(
                block.predicted[i, start:end],
                next(arrays),
                next(arrays),
                seconds=row.seconds / row.fits,
                converged=fold >= row.unconverged,
                chosen=json.dumps(chosen[i][fold]) if chosen[i] and chosen[i][fold] else "",
                failure=row.failure if block.predicted[i, start] < 0 else "",
            )
            fits.append((row.key, fit))
        yield split_key(block.task, split), fits
