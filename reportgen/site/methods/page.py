"""The content of the Methods page."""

import gzip
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reportgen.analysis.export import csv_text, export
from reportgen.analysis.report import Report
from reportgen.project import Project
from reportgen.site.methods.account import account
from reportgen.site.methods.data import checksums, data_parts
from reportgen.site.methods.models import fit_parts, model_parts
from reportgen.spec.document import as_yaml
from reportgen.spec.experiment import Experiment
from reportgen.spec.private import public
from reportgen.views.kit.parts import Part, Section, facts

LARGEST_PLAIN = 2**20  # bytes; a larger file is compressed


@dataclass(frozen=True)
class Download:
    table: str
    file: str
    rows: int
    size: int


def method_sections(report: Report) -> list[Section]:
    computed = {"Data": data_parts, "Features and models": model_parts, "Fits": fit_parts}
    makers = (computed if report.results.tasks else {}) | {"Provenance": _provenance}
    return [Section(title, "Methods", list(make(report))) for title, make in makers.items()]


def audit(project: Project, report: Report, folder: Path) -> dict[str, object]:
    """Write the downloads, and return what `methods.md` shows besides its sections."""
    return {
        "account": account(report),
        "file": as_yaml(public(report.experiment.document.content)),
        "downloads": _write_downloads(report, folder),
        "commands": _commands(project, report.experiment),
    }


def _provenance(report: Report) -> Iterator[Part]:
    manifest = report.results.manifest
    run = {"Date": manifest.created, "Seed": str(report.experiment.seed), **manifest.versions}
    caption = "The day on which the last fit ran, and the versions that made the results."
    yield from facts("Date, seed and versions", caption, ["Entry", "Value"], run.items())
    caption = "SHA-256 of what was read. Line ends of text don’t count, so it can differ from that of a file."
    yield from facts(
        "Checksums", caption, ["Input", "Checksum"], [*checksums(report), *manifest.inputs.items()]
    )


def _commands(project: Project, experiment: Experiment) -> str:
    """A name finds a file in experiments/ only. Any other needs its path within the project."""
    file, root = experiment.document.path.absolute(), project.root.absolute()
    name = experiment.name
    if file.parent != root / "experiments":
        name = file.relative_to(root).as_posix() if file.is_relative_to(root) else file.name
    verbs = ["fetch", "verify"] if any(source.download for source in experiment.data.values()) else ["verify"]
    return "\n".join(
        shlex.join(["reportgen", verb, *(["--"] if name.startswith("-") else []), name]) for verb in verbs
    )


def _write_downloads(report: Report, folder: Path) -> list[Download]:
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
