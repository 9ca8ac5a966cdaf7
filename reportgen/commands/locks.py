"""Two commands at once take turns."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from reportgen.files import write_if_changed
from reportgen.listener import Listener
from reportgen.project import Project

LOCKS = "locks"


@contextmanager
def locked(project: Project, name: str, listener: Listener) -> Iterator[None]:
    """`name` is an experiment's, or "" for what all experiments share."""
    write_if_changed(project.cache / ".gitignore", b"*\n")
    (project.cache / LOCKS).mkdir(exist_ok=True)
    lock = FileLock(project.cache / LOCKS / f"{name}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        listener.say(f"Waiting for another reportgen, which is working on {name or 'the site'}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
