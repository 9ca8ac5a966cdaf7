"""Which files a source reads, what they hold, and getting those that are absent. It is quick to import."""

import errno
import hashlib
import io
import re
import shlex
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen import limits
from reportgen.data.files.storage import (
    Files,
    escapes,
    files_in,
    holds_files,
    on_disk,
    read_bytes,
    relative_name,
)
from reportgen.errors import DataError
from reportgen.files import canonical, file_digest, replacing
from reportgen.spec.source import File, Source
from reportgen.text import decode

BINARY = (b"%PDF", b"PK\x03\x04", b"PAR1")
CONNECTIONS = 4
TIMEOUT = 30  # seconds of silence


def paths(file: File, folder: Path) -> list[Path]:
    """What is read on disk, whether or not it exists."""
    return list(dict.fromkeys(on_disk(folder / location) for location in _locations(file)))


def checksum(file: File, folder: Path) -> str | None:
    """The SHA-256 of the content, in which line ends of text don't count. None if any of it is absent."""
    if isinstance(file, Source) and not file.path:
        keys = file.builtin or (file.generate and file.generate.model_dump())
        return hashlib.sha256(canonical(keys).encode()).hexdigest()
    declared = [remote.path for remote in remotes(file, folder)] if isinstance(file, Source) else []
    if not all(path.exists() for path in [*paths(file, folder), *declared]):
        return None
    digests = [_digest(file, folder, folder / location) for location in _locations(file)]
    if not all(digests):
        return None
    return digests[0] if len(digests) == 1 else hashlib.sha256(canonical(digests).encode()).hexdigest()


@contextmanager
def members(file: File, folder: Path, path: Path) -> Iterator[Files]:
    """The files of a corpus. A registry says which belong to it, so that every copy gives the same data."""
    declared = [remote.path for remote in remotes(file, folder)] if isinstance(file, Source) else []
    names = {inner.relative_to(path).as_posix() for inner in declared if path in inner.parents}
    with files_in(path) as files:
        yield {name: read for name, read in files.items() if name in names} if names else files


def _locations(file: File) -> list[str]:
    more = [file.test, file.metadata.path if file.metadata else None] if isinstance(file, Source) else []
    return [location for location in (file.path, *more) if location]


def _digest(file: File, folder: Path, path: Path) -> str | None:
    if not holds_files(path):
        return _content_digest(read_bytes(path))
    with members(file, folder, path) as files:
        listing = "".join(f"{_content_digest(read())}  {name}\n" for name, read in files.items())
    return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest() if listing else None


def _content_digest(content: bytes) -> str:
    if not content.startswith(BINARY) and b"\0" not in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return hashlib.sha256(content).hexdigest()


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


def fetch(source: Source, folder: Path, progress: Callable[[int, int], None]) -> int:
    """Check the files that are there and download the others; return how many those were.

    `progress` is told how many files are done, and of how many.
    """
    declared = remotes(source, folder)
    for remote in declared:
        if remote.path.exists() and not (remote.path.is_file() and file_digest(remote.path) == remote.sha256):
            raise DataError(
                f"{remote.path} does not have the declared checksum, and was left as it is. "
                "Move it away to download it again, or remove `download` to use your own version."
            )
    missing = [remote for remote in declared if not remote.path.exists()]
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        for done, _ in enumerate(pool.map(_download, missing), 1):
            progress(done, len(missing))
    return len(missing)


def _download(remote: Remote) -> None:
    import pooch

    failed = f"{remote.path.name} could not be downloaded"
    if not remote.url.startswith(("http://", "https://")):
        raise DataError(f"{failed}: its address must start with https:// or http://.")
    try:
        with replacing(remote.path) as scratch:
            with _Limited(io.FileIO(scratch, "w")) as file:
                pooch.HTTPDownloader(timeout=TIMEOUT, chunk_size=2**16)(remote.url, file, None)
            if (found := file_digest(scratch)) != remote.sha256:
                raise DataError(f"{failed}: what came has the SHA-256 {found}, not the declared one.")
    except (OSError, ValueError) as error:
        # The error's own text holds the address, which can hold a password or a token.
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = (
            f"HTTP status {status}" if status else getattr(error, "strerror", None) or type(error).__name__
        )
        raise DataError(f"{failed} ({cause}). Check the address and the connection, and try again.") from None


class _Limited(io.BufferedWriter):
    """A file that a server can't fill without end."""

    def write(self, chunk: Any, /) -> int:
        if self.tell() + len(chunk) > limits.FILE_BYTES:
            raise OSError(errno.EFBIG, f"over the limit of {limits.FILE_BYTES / limits.GIB:g} GiB for a file")
        return super().write(chunk)
