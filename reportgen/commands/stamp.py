"""Remembering that a step was done for certain files, so that an idle build imports and parses nothing."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from reportgen import limits
from reportgen.data.files.storage import walk
from reportgen.errors import DataError
from reportgen.files import digest, file_digest, write_if_changed
from reportgen.project import Project


class Stamp:
    def __init__(self, project: Project, file: Path, step: str) -> None:
        self.file, self.path = file, project.cache / "stamps" / f"{file.stem}.{step}"
        self.watched: dict[str, str | None] = {}

    def recall(self) -> Any:
        """What was saved for the experiment file, if nothing watched has changed since; else None."""
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            saved = json.loads(self.path.read_bytes())
            if saved["program"] == _program() and str(self.file.absolute()) in saved["watched"]:
                is_fresh = all(_content(Path(path)) == then for path, then in saved["watched"].items())
                return saved["value"] if is_fresh else None
        return None

    def watch(self, paths: Iterable[Path]) -> None:
        """Call this before reading the files, so that an edit made meanwhile is noticed next time."""
        self.watched |= {str(path): _content(path) for path in dict.fromkeys(map(Path.absolute, paths))}

    def save(self, value: Any) -> None:
        saved = {"program": _program(), "watched": self.watched, "value": value}
        write_if_changed(self.path, json.dumps(saved).encode())


def _content(path: Path) -> str | None:
    """By content, since an edit may keep the size and the time stamp."""
    if path.is_file():
        return file_digest(path) if path.stat().st_size <= limits.FILE_BYTES else "refused"
    if path.is_dir():
        with suppress(DataError):  # Reading the data will report it.
            inner = filter(os.path.isfile, (f"{path}/{name}" for name in sorted(walk(str(path)))))
            return digest(*([file, file_digest(file)] for file in inner))
    return None


@cache
def _program() -> str:
    """Changes with any upgrade or edit of reportgen."""
    folders = (Path(str(files(package))) for package in ("reportgen", "site_templates"))
    paths = sorted(path for folder in folders for path in folder.rglob("*.*") if path.suffix != ".pyc")
    return digest(*([str(path), path.stat().st_mtime_ns] for path in paths))
