"""Digests and safe writes."""

import hashlib
import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def canonical(value: object) -> str:
    """JSON that is the same for equal values."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def digest(*values: object) -> str:
    """A short key for values that JSON can hold, or for bytes."""
    parts = [hashlib.sha256(value).hexdigest() if isinstance(value, bytes) else value for value in values]
    return hashlib.sha256(canonical(parts).encode(errors="replace")).hexdigest()[:20]


def file_digest(path: Path | str) -> str:
    """On small files, `hashlib.file_digest` spends most of its time on its buffer."""
    checksum = hashlib.sha256()
    with io.FileIO(path) as file:
        while block := file.read(2**16):
            checksum.update(block)
    return checksum.hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_if_changed(path: Path, content: bytes) -> bool:
    """Leave an equal file untouched, so that `mkdocs serve` does not reload for nothing."""
    if path.is_file() and path.read_bytes() == content:
        return False
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return True
