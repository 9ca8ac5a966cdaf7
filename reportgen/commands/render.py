"""`render`: from results to pages."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.commands.locks import locked
from reportgen.commands.stamp import Stamp
from reportgen.listener import Listener
from reportgen.project import Project
from reportgen.site import publish

if TYPE_CHECKING:
    from reportgen.analysis.report import Report


def open_report(project: Project, file: Path) -> "Report":
    """Refuses results that don't answer to the experiment file."""
    from reportgen.analysis.report import Report
    from reportgen.results.current import require_current
    from reportgen.results.store import Results
    from reportgen.spec.code import modules_beside
    from reportgen.spec.load import load

    experiment, results = load(file), Results(project.results(file.stem))
    with modules_beside(file.parent):
        require_current(experiment, results)
    return Report(experiment, results)


def render(project: Project, file: Path, listener: Listener) -> Path:
    """Returns the folder of the experiment's pages."""
    stamp, folder = (
        Stamp(project.cache / "stamps" / f"{file.stem}.render"),
        publish.folder(project, file.stem),
    )
    with locked(project, file.stem, listener):
        if not stamp.recall(file):
            from reportgen.spec.code import modules_beside
            from reportgen.spec.definition import own_modules

            stamp.watch([file, project.results(file.stem), project.templates])
            report = open_report(project, file)
            with modules_beside(file.parent):
                stamp.watch(path for paths in own_modules(report.experiment).values() for path in paths)
            listener.progress(f"Drawing {file.stem}", 0, 1)
            publish.render(project, report)
            listener.progress(f"Drawing {file.stem}", 1, 1)
            stamp.watch([folder])
            stamp.save(True)
    return folder


def render_home(project: Project, files: Iterable[Path], listener: Listener) -> None:
    """`files` may lie outside experiments/, and are then listed too."""
    names = list(dict.fromkeys(file.stem for file in [*project.experiments(), *files]))
    with locked(project, "", listener):
        publish.render_home(project, names)
