"""The bytes of files, whether they lie in a folder or a zip, packed or not."""

import gzip
import io
import lzma
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from reportgen import limits
from reportgen.errors import DataError

Files = dict[str, Callable[[], bytes]]  # by relative name, in path order

IGNORED = re.compile(r"/(?:\.|~\$|(?:(?:eh)?thumbs\.db|desktop\.ini|__macosx|icon\r)/)|~/", re.IGNORECASE)


DAMAGE = (
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    ValueError,
)


def on_disk(path: Path) -> Path:
    """The zip that `path` leads into, or else `path` itself."""
    return next((up for up in path.parents if up.suffix.lower() == ".zip" and not up.is_dir()), path)


def holds_files(path: Path) -> bool:
    if not _zipped(path):
        return path.is_dir()
    with _archive(path) as (archive, inner):
        return inner not in archive.namelist()


def read_bytes(path: Path) -> bytes:
    if on_disk(path) == path:
        return _read_file(str(path))
    with _archive(path) as (archive, inner):
        return _read_member(archive, inner)


@contextmanager
def files_in(path: Path) -> Iterator[Files]:
    """What a folder or zip holds, less hidden files and the litter of file managers. A file holds itself."""
    if not holds_files(path):
        yield {path.name: partial(read_bytes, path)}
    elif path.is_dir():
        yield _listed((name, partial(_read_file, f"{path}/{name}")) for name in walk(str(path)))
    else:
        with _archive(path) as (archive, inner):
            prefix = f"{inner}/" if inner else ""
            members = {name.replace("\\", "/").removeprefix("./"): name for name in archive.namelist()}
            yield _listed(
                (name.removeprefix(prefix), partial(_read_member, archive, member))
                for name, member in members.items()
                if name.startswith(prefix) and not name.endswith("/")
            )


def relative_name(name: str) -> str:
    """One spelling for a name, whichever system wrote it."""
    return unicodedata.normalize("NFC", name.replace("\\", "/").removeprefix("./"))


def escapes(name: str) -> bool:
    return name.startswith("/") or name[1:3] == ":/" or ".." in name.split("/")


def check_unpacked(size: int, name: str) -> None:
    if size > limits.UNPACKED_BYTES:
        raise _too_large(f"Unpacked, {name}", limits.UNPACKED_BYTES)


def open_zip(file: Path | io.BytesIO, name: str) -> zipfile.ZipFile:
    """Python reads no more of a member than the size it declares, so the declared sizes can be trusted."""
    with _reading(name):
        archive = zipfile.ZipFile(file)
    check_unpacked(sum(member.file_size for member in archive.infolist()), name)
    return archive


def _zipped(path: Path) -> bool:
    return on_disk(path).suffix.lower() == ".zip" and on_disk(path).is_file()


@contextmanager
def _archive(path: Path) -> Iterator[tuple[zipfile.ZipFile, str]]:
    file = on_disk(path)
    with open_zip(file, file.name) as archive:
        yield archive, "/".join(path.relative_to(file).parts)


def walk(folder: str, prefix: str = "", above: tuple[str, ...] = ()) -> Iterator[str]:
    """Links are followed, except those that lead back up."""
    if len(above) > limits.NESTING:
        raise DataError(f"{folder} lies deeper than the limit of {limits.NESTING} folders. Move it up.")
    real = os.path.realpath(folder)
    with _reading(folder):
        entries = [] if real in above else list(os.scandir(folder))
    for entry in entries:
        if not entry.is_dir():
            yield prefix + entry.name
        elif not IGNORED.search(f"/{entry.name}/"):
            yield from walk(entry.path, f"{prefix}{entry.name}/", (*above, real))


def _listed(found: Iterable[tuple[str, Callable[[], bytes]]]) -> Files:
    files = {relative_name(name): read for name, read in found}
    if outside := next(filter(escapes, files), None):
        raise DataError(f"The name {outside!r} leads out of its archive. Pack the files again.")
    return {
        name: files[name]
        for name in sorted(files, key=lambda name: name.replace("/", "\0"))
        if not IGNORED.search(f"/{name}/")
    }


def _read_file(path: str) -> bytes:
    with _reading(path), open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs as much as the read)
        if os.fstat(file.fileno()).st_size > limits.FILE_BYTES:
            raise _too_large(path, limits.FILE_BYTES)
        return _unpacked(file.read(), path)


def _read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    with _reading(name):
        if archive.getinfo(name).file_size > limits.FILE_BYTES:
            raise _too_large(name, limits.FILE_BYTES)
        return _unpacked(archive.read(name), name)


def _unpacked(content: bytes, name: str) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    # A gzip file does not state its true size, so it is measured before any of it is kept.
    with gzip.open(io.BytesIO(content)) as stream:
        if stream.seek(limits.FILE_BYTES + 1) > limits.FILE_BYTES:
            raise _too_large(f"Unpacked, {name}", limits.FILE_BYTES)
    return gzip.decompress(content)


def _too_large(what: str, limit: int) -> DataError:
    return DataError(f"{what} is over the limit of {limit / limits.GIB:g} GiB. Use a sample of the data.")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except KeyError:
        raise DataError(f"The zip holds no file {name}.") from None
    except DAMAGE as error:
        raise DataError(f"{name} is damaged or locked ({error}). Get or pack it again.") from None
    except OSError as error:
        raise DataError(f"{name} can't be read: {error.strerror or error}.") from None
