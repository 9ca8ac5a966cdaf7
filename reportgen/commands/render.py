"""`render` and `export`: from results to pages and tables."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.commands.context import Context
from reportgen.commands.stamp import Stamp
from reportgen.errors import ResultsError, UserError, suggest
from reportgen.project import Project
from reportgen.site import publish

if TYPE_CHECKING:
    from pandas import DataFrame

    from reportgen.analysis.report import Report


def open_report(project: Project, file: Path) -> "Report":
    """Refuses results that don't answer to the experiment file."""
    from reportgen.analysis.report import Report
    from reportgen.plan.stale import Checksums, why_stale
    from reportgen.results.read import Results
    from reportgen.spec.code import modules_beside
    from reportgen.spec.load import load

    experiment, results, name = load(file), Results(project.results(file.stem)), file.stem
    with modules_beside(file.parent):
        if reason := why_stale(Checksums.of_code(experiment), results):
            raise ResultsError(
                f"The results of {name} are out of date: {reason}. Run `reportgen run {name}`."
            )
    return Report(experiment, results)


def render(context: Context, file: Path) -> Path:
    """Returns the folder of the experiment's pages."""
    project, stamp = context.project, Stamp(context.project, file, "render")
    folder = publish.folder(project, file.stem)
    with context.locked(file.stem):
        if not stamp.recall():
            from reportgen.spec.code import modules_beside
            from reportgen.spec.digests import own_modules

            stamp.watch([file, project.results(file.stem), project.templates])
            report = open_report(project, file)
            with modules_beside(file.parent):
                stamp.watch(path for paths in own_modules(report.experiment).values() for path in paths)
            context.listener.progress(f"Drawing {file.stem}", 0, 1)
            publish.render(project, report)
            context.listener.progress(f"Drawing {file.stem}", 1, 1)
            stamp.watch([folder])
            stamp.save(True)
    return folder


def render_home(context: Context, files: Iterable[Path]) -> None:
    """`files` may lie outside experiments/, and are then listed too."""
    names = list(dict.fromkeys(file.stem for file in [*context.project.experiments(), *files]))
    with context.locked(""):
        publish.render_home(context.project, names)


def exported(project: Project, experiment: str | Path, table: str) -> Iterator["DataFrame"]:
    """One table, in pieces."""
    from reportgen.analysis.export import TABLES, export

    if table not in TABLES:
        raise UserError(f"There is no table {table!r}. {suggest(table, TABLES)}")
    [file] = project.find([experiment])
    return export(open_report(project, file), table)
