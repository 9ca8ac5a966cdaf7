"""Folders in which generated files lie beside hand-written ones.

A record in each folder holds the checksums of what was generated. Only those files are replaced or deleted.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from reportgen.errors import UserError
from reportgen.files import file_digest, write_if_changed
from reportgen.project import Project

RECORD = ".generated.json"

Entries = set[tuple[str, str]]  # the name and the checksum of each file


@contextmanager
def generating(project: Project, folder: Path) -> Iterator[Path]:
    """Yield an empty folder. If the block succeeds, its files become the generated files of `folder`."""
    project.cache.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=project.cache, prefix="pages-") as stage:
        yield Path(stage)
        with FileLock(project.cache / "pages.lock"):
            _replace(folder, Path(stage))


def _replace(folder: Path, stage: Path) -> None:
    new, recorded = _entries(stage, {file.name for file in stage.iterdir()}), _recorded(folder)
    wanted = {name for name, _ in new}
    present = _entries(folder, wanted | {name for name, _ in recorded})
    if foreign := sorted(name for name, _ in present - recorded - new if name in wanted):
        raise UserError(
            f"{folder / foreign[0]} was written or edited by hand, and a generated file needs its place. "
            "Move or delete it. To change a generated page, override its template in site_templates/."
        )
    if present == new == recorded and new:
        return
    _record(folder, recorded | new)  # Wherever a kill strikes from here on, every file is known to be ours.
    for name, _ in (present & recorded) - new:
        if name not in wanted:
            (folder / name).unlink()
    for name, _ in new - present:
        Path(shutil.move(stage / name, folder / f"{RECORD}.next")).replace(folder / name)
    _record(folder, new)


def _entries(folder: Path, names: set[str]) -> Entries:
    files = folder.iterdir() if folder.is_dir() else ()
    return {(file.name, file_digest(file) if file.is_file() else "") for file in files if file.name in names}


def _recorded(folder: Path) -> Entries:
    try:
        return {(name, checksum) for name, checksum in json.loads((folder / RECORD).read_bytes())}
    except (FileNotFoundError, ValueError, TypeError):
        return set()


def _record(folder: Path, entries: Entries) -> None:
    if entries:
        write_if_changed(folder / RECORD, json.dumps(sorted(entries)).encode())
        return
    (folder / RECORD).unlink(missing_ok=True)
    with suppress(OSError):  # Hand-written files keep their folder.
        folder.rmdir()
