"""Getting the files that a source declares."""

import errno
import io
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from reportgen import limits
from reportgen.data.files.locate import Remote, remotes
from reportgen.errors import DataError
from reportgen.files import file_digest, replacing
from reportgen.spec.source import Source

CONNECTIONS = 4
TIMEOUT = 30  # seconds of silence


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
