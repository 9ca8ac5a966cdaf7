"""Which files a source reads, and what they hold. It is quick to import."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reportgen.data.registry import remotes
from reportgen.data.storage import Files, files_in, holds_files, on_disk, read_bytes
from reportgen.files import canonical
from reportgen.spec.source import File, Source

BINARY = (b"%PDF", b"PK\x03\x04", b"PAR1")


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
