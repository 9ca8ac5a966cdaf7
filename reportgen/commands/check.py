"""`check`: validate an experiment file and its data."""

from dataclasses import dataclass
from pathlib import Path

from reportgen.commands.update import opened
from reportgen.plan.missing import Missing
from reportgen.plan.plan import AbsentDataError, Plan, PlannedData
from reportgen.plan.stale import Checksums
from reportgen.project import Project
from reportgen.results.read import MANIFEST


@dataclass(frozen=True)
class Checked:
    name: str
    data: list[PlannedData]
    absent: list[str]  # sources that could not be checked
    fits: int


def check(project: Project, file: Path) -> Checked:
    """Absent data is no mistake if it can be downloaded, or if there are stored results."""
    has_results = (project.results(file.stem) / MANIFEST).exists()
    with opened(file) as experiment:
        plan = Plan(Checksums.of(experiment), None, project.documents, {})
        missing = Missing(plan, None)
        missing.workloads()
        missing.reported()
    absent = {mistake: mistake.source for mistake in plan.mistakes if isinstance(mistake, AbsentDataError)}
    absent = {
        mistake: name for mistake, name in absent.items() if has_results or experiment.sources[name].download
    }
    if mistakes := [mistake for mistake in plan.mistakes if mistake not in absent]:
        raise experiment.document.error(mistakes)
    return Checked(experiment.name, list(plan.data.values()), list(absent.values()), missing.fits)
