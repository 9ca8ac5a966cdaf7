"""A folder or zip of text, PDF and TEI files."""

from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from reportgen.columns import Kind
from reportgen.data.files.cache import parsed
from reportgen.data.files.locate import members
from reportgen.data.files.storage import Files, relative_name
from reportgen.data.formats import pdf, tei
from reportgen.data.formats.raw import RawTable, Request, as_text, text_array
from reportgen.errors import DataError, suggest
from reportgen.text import decode, find

PARSERS = {"pdf": pdf.parse, "xml": tei.parse, "tei": tei.parse}
KINDS: dict[str, Kind] = {
    "file": "category",
    "text": "text",
    "page": "image",
    "markup": "text",
    "subjects": "tags",
}


def read(request: Request, metadata: RawTable | None = None) -> RawTable:
    with members(request.file, request.folder, request.path) as files:
        if not files:
            raise DataError(f"Nothing was found at {request.path}. Check the path.")
        extra = _selection(metadata, files) if metadata else pd.DataFrame(index=list(files))
        names = list(extra.index)
        labels = _folders(names)
        # Beside sub-folders that give the labels, a loose file such as a README is not a document.
        loose = not metadata and any(labels) and find("label", request.expect)
        documents = [
            {"text": ""} if loose and not label else _document(files[name](), name, request)
            for name, label in zip(names, labels, strict=True)
        ]
    cells = pd.DataFrame(_columns(names, labels, documents), text_array(_printable(names)))
    if find("label", extra.columns) or not (any(labels) or find("label", request.expect)):
        del cells["label"]
    if both := cells.columns.intersection(extra.columns).tolist():
        raise DataError(f"Documents have a column {both[0]!r} of their own. Rename this one.", ("metadata",))
    unlisted = len(files) - len(names)
    table = metadata or RawTable(cells)
    return replace(
        table,
        cells=pd.concat([cells, extra.set_axis(cells.index)], axis=1),
        kinds=table.kinds | {name: KINDS[name] for name in cells if name in KINDS},
        target="label",
        only="text",
        matrix=None,
        attributes=(),
        notes=(f"Files left out because the metadata does not list them: {unlisted:,}.",) * bool(unlisted),
    )


def check_scans(cells: pd.DataFrame) -> None:
    """A scanned PDF would pass for an empty text."""
    if "page" in cells and "text" in cells and (scans := cells["page"].notna() & (cells["text"] == "")).any():
        raise DataError(
            f"No text was found in {', '.join(cells.index[scans][:10])} ({scans.sum():,} in all). "
            "Run OCR on scanned files, or leave them out with `require: [text]`."
        )


def _selection(metadata: RawTable, files: Files) -> pd.DataFrame:
    """The metadata's other columns, indexed by file and in path order."""
    cells = metadata.cells
    if not (column := find("file", cells.columns)):
        raise DataError(
            "The metadata needs a column `file`. If it has no header, add `columns: [file, …]`.",
            ("metadata",),
        )
    names = as_text(cells[column]).map(relative_name)
    if not (absent := names[~names.isin(list(files))]).empty:
        name = absent.iloc[0]
        near = [other for other in files if PurePosixPath(other).stem == PurePosixPath(name).stem]
        raise DataError(
            f"There is no document {name!r}, which {absent.index[0]} names ({len(absent):,} such rows). "
            + suggest(name, near or list(files)[:2000]),
            ("metadata",),
        )
    if not (twice := names[names.duplicated()]).empty:
        raise DataError(
            f"{twice.iloc[0]!r} is listed again in {twice.index[0]}. Keep one row.", ("metadata",)
        )
    listed = set(names)
    return cells.drop(columns=column).set_axis(names).loc[[name for name in files if name in listed]]


def _folders(names: list[str]) -> list[str]:
    """The sub-folder of each file. A folder that wraps all the others, as in many zips, does not count."""
    paths = [name.split("/")[:-1] for name in names]
    depth = 0
    while len({tuple(path[: depth + 1]) for path in paths}) == 1 and any(path[depth + 1 :] for path in paths):
        depth += 1
    return _printable(["".join(path[depth : depth + 1]) for path in paths])


def _printable(names: list[str]) -> list[str]:
    return [name.encode(errors="backslashreplace").decode() for name in names]


def _document(content: bytes, name: str, request: Request) -> dict[str, Any]:
    if parse := PARSERS.get(name.lower().removesuffix(".gz").rpartition(".")[2]):
        return dict(parsed(parse, content, name, request.cache))
    try:
        return {"text": decode(content, name, request.file.encoding)[0]}
    except DataError as error:
        raise DataError(f"{error} Documents are plain text, PDF or TEI XML.", error.key) from None


def _columns(names: list[str], labels: list[str], documents: list[dict[str, Any]]) -> dict[str, Any]:
    texts = {"file": _printable(names), "label": labels, "text": [document["text"] for document in documents]}
    columns = {name: text_array(values) for name, values in texts.items()}
    if any("page" in document for document in documents):
        pages = (pdf.image(document["page"]) if "page" in document else None for document in documents)
        columns["page"] = np.fromiter(pages, object)
    if any("markup" in document for document in documents):
        columns["markup"] = text_array([document.get("markup") for document in documents])
        columns["subjects"] = [tuple(document.get("subjects", ())) for document in documents]
    return columns
