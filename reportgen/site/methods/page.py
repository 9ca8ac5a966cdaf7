"""The content of the Methods page."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from reportgen.analysis.report import Report
from reportgen.project import Project
from reportgen.site.methods.account import account
from reportgen.site.methods.data import checksums, data_parts
from reportgen.site.methods.downloads import write_downloads
from reportgen.site.methods.facts import facts
from reportgen.site.methods.models import fit_parts, model_parts
from reportgen.site.methods.redact import public_file
from reportgen.spec.experiment import Experiment
from reportgen.views.parts import Part, Section


def method_sections(report: Report) -> list[Section]:
    computed = {"Data": data_parts, "Features and models": model_parts, "Fits": fit_parts}
    makers = (computed if report.results.tasks else {}) | {"Provenance": _provenance}
    return [Section(title, "Methods", list(make(report))) for title, make in makers.items()]


def audit(project: Project, report: Report, folder: Path) -> dict[str, object]:
    """Write the downloads, and return what `methods.md` shows besides its sections."""
    return {
        "account": account(report),
        "file": public_file(report.experiment.document.content),
        "downloads": write_downloads(report, folder),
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
    return "\n".join(shlex.join(["reportgen", verb, *["--"] * name.startswith("-"), name]) for verb in verbs)
