"""The user's own modules, found without importing them."""

import ast
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from reportgen.files import digest
from reportgen.spec.models import Chain

LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


def is_import_path(text: str) -> bool:
    parts = text.split(".")
    return len(parts) > 1 and all(map(str.isidentifier, parts)) and find_spec(parts[0]) is not None


def is_installed(package: str) -> bool:
    """Whether this is a library's code, which a version identifies, and not the user's."""
    places = _places(package)
    return package in (*sys.stdlib_module_names, "reportgen") or any(map(_in_library, places))


def _in_library(path: Path) -> bool:
    return bool(LIBRARY_FOLDERS & set(path.parts)) or path.is_relative_to(sysconfig.get_path("stdlib"))


def _places(package: str) -> list[Path]:
    with suppress(ValueError):  # raised for `__main__`, which has no spec
        if spec := find_spec(package):
            return [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    return []


def packages(chain: Chain) -> set[str]:
    """The first part of everything in a model or feature set that may be an import path."""
    names = strings(chain.model_dump(include={"steps", "sweep", "sample", "tune"}))
    paths = [name.split(".") for name in names if "." in name]
    return {parts[0] for parts in paths if all(map(str.isidentifier, parts))}


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from strings(item)


def own_files(package: str) -> dict[str, list[Path]]:
    """The source files of a user's module or package, and of the user's others that it imports."""
    found: dict[str, list[Path]] = {}
    waiting = [package]
    while waiting:
        name = waiting.pop()
        if name not in found and not is_installed(name):
            places = _places(name)
            found[name] = sorted(file for p in places for file in (p.rglob("*.py") if p.is_dir() else [p]))
            waiting += [imported for file in found[name] for imported in _imports(file)]
    return {name: files for name, files in found.items() if files}


def _imports(file: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):  # reported when the module is imported
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]


def code_checksum(package: str) -> str | None:
    """None for a library, and for a module that is absent."""
    files = [file for _, files in sorted(own_files(package).items()) for file in files]
    return digest(*(b"\n".join(file.read_bytes().splitlines()) for file in files)) if files else None


@contextmanager
def modules_beside(folder: Path) -> Iterator[None]:
    """Let the modules in a folder be imported, always afresh.

    Python takes bytecode to be current if the source has the same size and time stamp, so none is written.
    """
    folder = folder.resolve()
    before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.path_importer_cache.pop(str(folder), None)
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        sys.path.remove(str(folder))
        beside = {path.stem for path in folder.iterdir()}
        for name in sys.modules.keys() - before:
            origin = getattr(sys.modules[name], "__file__", None) if name.partition(".")[0] in beside else "/"
            if Path(origin or folder).is_relative_to(folder):
                del sys.modules[name]
