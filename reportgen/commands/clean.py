"""`clean`: delete caches and superseded fits. Stored results and pages stay."""

import shutil
from contextlib import ExitStack

from reportgen.commands.context import LOCKS, Context


def clean(context: Context) -> int:
    """Returns the bytes freed."""
    folders = [path for path in context.project.cache.glob("*") if path.is_dir() and path.name != LOCKS]
    with ExitStack() as locks:
        for lock in sorted(context.project.cache.glob(f"{LOCKS}/*.lock")):
            locks.enter_context(context.locked(lock.name.removesuffix(".lock")))
        size = sum(file.stat().st_size for folder in folders for file in folder.rglob("*") if file.is_file())
        for folder in folders:
            shutil.rmtree(folder)
    return size
