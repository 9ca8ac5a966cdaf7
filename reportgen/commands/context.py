"""What the front ends and the commands hand to each other."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from filelock import FileLock, Timeout

from reportgen.files import write_if_changed
from reportgen.project import Project

TOLERANCE = 0.01  # how far `verify` lets a score move
LOCKS = "locks"


class Listener:
    """How a command tells of its progress. This one stays silent: only the command line prints."""

    def say(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...

    def progress(self, what: str, done: int, total: int) -> None: ...


@dataclass(frozen=True)
class Context:
    project: Project
    listener: Listener
    jobs: int | None = None
    scheduler: str | None = None
    force: bool = False

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """Two commands at once take turns. `name` is an experiment's, or "" for what all of them share."""
        write_if_changed(self.project.cache / ".gitignore", b"*\n")
        (self.project.cache / LOCKS).mkdir(exist_ok=True)
        lock = FileLock(self.project.cache / LOCKS / f"{name}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            self.listener.say(f"Waiting for another reportgen, which is working on {name or 'the site'}.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


@dataclass(frozen=True)
class Outcome:
    name: str
    fitted: int
    failed: int
    unchecked: list[str]  # sources and files that are absent
    standings: list[dict[str, Any]]
    overall: list[dict[str, Any]]  # the standings over all tasks, if there are too many to list
    decimals: int  # to show of the means
    remarks: list[str]  # what the splits did unasked, and the finding if its scores are inflated
    notes: list[dict[str, str]]
