"""`check`: validate an experiment file and its data."""

from dataclasses import dataclass
from pathlib import Path

from reportgen.commands.update import opened
from reportgen.evaluation.contents import Contents
from reportgen.evaluation.plan import AbsentDataError, Part, make_plan
from reportgen.evaluation.todo import Todo
from reportgen.project import Project
from reportgen.results.store import MANIFEST


@dataclass(frozen=True)
class Checked:
    name: str
    parts: list[Part]
    absent: list[str]  # sources that could not be checked
    fits: int


def check(project: Project, file: Path) -> Checked:
    """Absent data is no mistake if it can be downloaded, or if there are stored results."""
    has_results = (project.results(file.stem) / MANIFEST).exists()
    with opened(file) as experiment:
        todo = Todo(make_plan(Contents.of(experiment, None), project.cache / "documents"), None)
        todo.workloads()
        todo.reported()
    absent = {
        mistake: mistake.source
        for mistake in todo.mistakes
        if isinstance(mistake, AbsentDataError)
        and (has_results or experiment.sources[mistake.source].download)
    }
    if mistakes := [mistake for mistake in todo.mistakes if mistake not in absent]:
        raise experiment.document.error(mistakes)
    return Checked(experiment.name, list(todo.plan.parts.values()), list(absent.values()), todo.fits)
