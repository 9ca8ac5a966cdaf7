"""`run`: fit what is missing."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from reportgen.commands.locks import locked
from reportgen.commands.options import Options
from reportgen.commands.stamp import Stamp
from reportgen.listener import Listener
from reportgen.project import Project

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


def run(project: Project, file: Path, options: Options, listener: Listener) -> Outcome:
    stamp = Stamp(project.cache / "stamps" / f"{file.stem}.run")
    with locked(project, file.stem, listener):
        if not options.force and (saved := stamp.recall(file)):
            return Outcome(**saved)
        from reportgen.commands.update import Update

        stamp.watch([file])
        outcome = Update(project, options, listener).run(file, stamp)
        if not outcome.failed:
            stamp.watch([project.results(file.stem)])
            stamp.save(asdict(replace(outcome, fitted=0)))
        return outcome
