"""`run`: fit what is missing."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from reportgen.commands.locks import locked
from reportgen.commands.options import Options
from reportgen.commands.stamp import Stamp
from reportgen.listener import Listener
from reportgen.project import Project

MANY = 8  # experiments that are worth running side by side
MOST_LISTED = 3  # tasks whose own rankings the terminal shows


@dataclass(frozen=True)
class Outcome:
    name: str
    fitted: int
    failed: int
    unchecked: list[str]  # sources and files that are absent
    standings: list[dict[str, Any]]
    overall: list[dict[str, Any]]  # the standings over all tasks, if there are too many to list
    notes: list[dict[str, str]]


@dataclass
class Attempt:
    """How far an experiment got beside others."""

    outcome: Outcome | None = None
    fitted: int = 0
    warnings: list[str] = field(default_factory=list)


def runner(
    project: Project, files: list[Path], options: Options, listener: Listener
) -> Callable[[Path], Outcome]:
    """The function that runs one of these files. Many small ones are run before it returns."""
    attempts: dict[Path, Attempt] = {}
    if len(files) >= MANY and not options.scheduler:
        attempts = {file: Attempt(saved) for file in files if (saved := _recalled(project, file, options))}
        if len(due := [file for file in files if file not in attempts]) >= MANY:
            from reportgen.commands.side_by_side import side_by_side

            attempts |= side_by_side(project, due, options, listener)

    def finish(file: Path) -> Outcome:
        attempt = attempts.get(file, Attempt())
        if attempt.outcome:
            for text in attempt.warnings:
                listener.warn(text)
            return attempt.outcome
        outcome = run(project, file, options, listener)
        return outcome if options.force else replace(outcome, fitted=outcome.fitted + attempt.fitted)

    return finish


def _stamp(project: Project, file: Path) -> Stamp:
    return Stamp(project.cache / "stamps" / f"{file.stem}.run")


def _recalled(project: Project, file: Path, options: Options) -> Outcome | None:
    saved = None if options.force else _stamp(project, file).recall(file)
    return Outcome(**saved) if saved else None


def run(project: Project, file: Path, options: Options, listener: Listener) -> Outcome:
    with locked(project, file.stem, listener):
        if saved := _recalled(project, file, options):
            return saved
        from reportgen.commands.update import Update

        stamp = _stamp(project, file)
        stamp.watch([file])
        outcome = Update(project, options, listener).run(file, stamp)
        if not outcome.failed:
            stamp.watch([project.results(file.stem)])
            stamp.save(asdict(replace(outcome, fitted=0)))
        return outcome
