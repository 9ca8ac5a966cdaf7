"""Parsed documents, kept by content."""

import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from reportgen.files import digest, file_digest, replacing

Parser = Callable[[bytes, str], Any]  # from a file's content and name to what JSON can hold


def parsed(parse: Parser, content: bytes, name: str, folder: Path | None) -> Any:
    """An entry starts with its own checksum, so a damaged one is made anew."""
    if folder is None:
        return parse(content, name)
    entry = folder / digest(_version(parse), content)
    with suppress(OSError):
        stored = entry.read_bytes()
        if stored[4:] and stored[:4] == _crc(stored[4:]):
            return json.loads(stored[4:])
    value = parse(content, name)
    encoded = json.dumps(value).encode()
    with suppress(OSError), replacing(entry) as scratch:  # A cache that can't be written only costs time.
        scratch.write_bytes(_crc(encoded) + encoded)
    return value


def _crc(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


@cache
def _version(parse: Parser) -> str:
    return file_digest(Path(parse.__code__.co_filename))
