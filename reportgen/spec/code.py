"""The user's own modules, found without importing them."""

import ast
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import cache_from_source, find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from reportgen.files import digest
from reportgen.spec.models import Chain

LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
OURS = ("reportgen", "sklearn", "numpy", "scipy", "pandas")  # libraries, even in an editable install


def is_import_path(text: str) -> bool:
    parts = text.split(".")
    return len(parts) > 1 and all(map(str.isidentifier, parts)) and find_spec(parts[0]) is not None


def is_installed(package: str) -> bool:
    """Whether this is a library's code, which a version identifies, and not the user's."""
    places = _places(package)
    return package in (*sys.stdlib_module_names, *OURS) or any(map(_in_library, places))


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
def imported_afresh(modules: dict[str, list[Path]]) -> Iterator[None]:
    """Set aside what a notebook has imported of these, since the checksums are of the files."""

    def take_out() -> dict[str, ModuleType]:
        names = [name for name in sys.modules if name.partition(".")[0] in modules]
        return {name: sys.modules.pop(name) for name in names}

    for file in (file for files in modules.values() for file in files):
        with suppress(OSError):  # Bytecode passes for current after an edit that keeps size and time stamp.
            Path(cache_from_source(file)).unlink()
    aside = take_out()
    try:
        yield
    finally:
        take_out()
        sys.modules.update(aside)


@contextmanager
def modules_beside(folder: Path) -> Iterator[None]:
    """Let the modules in a folder be imported, and leave no bytecode there."""
    place, wrote_bytecode = str(folder.resolve()), sys.dont_write_bytecode
    sys.path.insert(0, place)
    sys.path_importer_cache.pop(place, None)
    sys.dont_write_bytecode = True
    before, beside = set(sys.modules), {path.stem for path in folder.iterdir()}
    try:
        yield
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        sys.path.remove(place)
        for name in sys.modules.keys() - before:  # Another project may have modules of the same names.
            origin = getattr(sys.modules[name], "__file__", None) if name.partition(".")[0] in beside else "/"
            if Path(origin or place).is_relative_to(place):
                del sys.modules[name]
