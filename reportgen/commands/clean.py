"""`clean`: delete caches and superseded fits. Stored results and pages stay."""

import shutil
from contextlib import ExitStack

from reportgen.commands.locks import LOCKS, locked
from reportgen.listener import Listener
from reportgen.project import Project


def clean(project: Project, listener: Listener) -> int:
    """Returns the bytes freed."""
    folders = [path for path in project.cache.glob("*") if path.is_dir() and path.name != LOCKS]
    with ExitStack() as locks:
        for lock in sorted(project.cache.glob(f"{LOCKS}/*.lock")):
            locks.enter_context(locked(project, lock.name.removesuffix(".lock"), listener))
        size = sum(file.stat().st_size for folder in folders for file in folder.rglob("*") if file.is_file())
        for folder in folders:
            shutil.rmtree(folder)
    return size
