"""The exported tables that a reviewer can download."""

import gzip
import shutil
from dataclasses import dataclass
from pathlib import Path

from reportgen.analysis.export import csv_text, export
from reportgen.analysis.report import Report

LARGEST_PLAIN = 2**20  # bytes; a larger file is compressed


@dataclass(frozen=True)
class Download:
    table: str
    file: str
    rows: int
    size: int


def write_downloads(report: Report, folder: Path) -> list[Download]:
    per_item = report.experiment.publish.items and report.results.tasks
    tables = ["scores", "predictions", "splits"] if per_item else ["scores"]
    return [_write(report, table, folder / f"{table}.csv") for table in tables]


def _write(report: Report, table: str, path: Path) -> Download:
    rows = 0
    with path.open("w", encoding="utf-8", newline="") as file:
        for number, piece in enumerate(export(report, table)):
            file.write(csv_text(piece, header=number == 0))
            rows += len(piece)
    if path.stat().st_size > LARGEST_PLAIN:
        path = _compress(path)
    return Download(table, path.name, rows, path.stat().st_size)


def _compress(plain: Path) -> Path:
    """Without a time stamp, so that the same table gives the same file."""
    packed = plain.with_suffix(".csv.gz")
    with plain.open("rb") as source, gzip.GzipFile(packed, "wb", compresslevel=4, mtime=0) as target:
        shutil.copyfileobj(source, target)
    plain.unlink()
    return packed
