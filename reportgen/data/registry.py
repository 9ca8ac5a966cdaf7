"""The files that a source's `download` declares."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from reportgen.data.storage import escapes, on_disk, read_bytes, relative_name
from reportgen.errors import DataError
from reportgen.spec.source import Source
from reportgen.text import decode

SHA256 = re.compile("(?:sha256:)?([0-9a-f]{64})", re.IGNORECASE)


@dataclass(frozen=True)
class Remote:
    path: Path
    sha256: str
    url: str


def remotes(source: Source, folder: Path) -> list[Remote]:
    if not (source.download and source.path):
        return []
    path, download = on_disk(folder / source.path), source.download
    if download.url and download.sha256:
        return [Remote(path, download.sha256.lower(), download.url)]
    # The registry of a zip lists the zip itself.
    root = path.parent if path.suffix.lower() == ".zip" else path
    listed = _entries(folder / str(download.registry))
    if list(listed) == [path.name]:
        root = path.parent
    return [Remote(root / name, sha256, url) for name, (sha256, url) in listed.items()]


def _entries(registry: Path) -> dict[str, tuple[str, str]]:
    entries = {}
    text, _ = decode(read_bytes(registry), registry.name)
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            name, checksum, url = shlex.split(line) if re.search("['\"]", line) else line.split()
        except ValueError:
            name = checksum = url = ""
        if not (found := SHA256.fullmatch(checksum)):
            raise DataError(f"Line {number} of {registry.name} must hold a name, a SHA-256 and an address.")
        if escapes(name := relative_name(name)):
            raise DataError(f"The name on line {number} of {registry.name} leads out of the data's folder.")
        entries[name] = (found[1].lower(), url)
    return entries
