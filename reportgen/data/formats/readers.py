"""Any file, or pair of training and test files, as a `RawTable`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
from scipy import sparse

from reportgen.data.files.storage import holds_files, on_disk, read_bytes
from reportgen.data.formats import arff, delimited, documents, excel, libsvm, records, reuters
from reportgen.data.formats.raw import RawTable, Request, as_text
from reportgen.errors import DataError, suggest
from reportgen.spec.source import File, Source
from reportgen.text import find


def _documents(request: Request) -> RawTable:
    file = request.file.metadata if isinstance(request.file, Source) else None
    return documents.read(request, read_table(request_for(file, request.folder, ["file"])) if file else None)


READERS: dict[str, tuple[Callable[[Request], RawTable], str]] = {  # with the endings of their files
    "delimited": (delimited.read, ".csv .tsv .tab"),
    "excel": (excel.read, ".xlsx .xlsm .xlsb .xls .ods"),
    "parquet": (records.read_parquet, ".parquet .pq"),
    "jsonl": (records.read_jsonl, ".jsonl .jsonlines .ndjson .ndj .json"),
    "arff": (arff.read, ".arff"),
    "libsvm": (libsvm.read, ".libsvm .svm .svmlight"),
    "reuters": (reuters.read, ".sgm"),
    "documents": (_documents, ""),
}


def request_for(file: File, folder: Path, expect: Sequence[str], cache: Path | None = None) -> Request:
    if file.path is None:
        raise DataError("Give the `path` of the file.")
    return Request(file, folder, folder / file.path, expect, cache)


def format_of(request: Request) -> str:
    path = on_disk(request.path)
    if not path.exists():
        beside = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
        advice = suggest(path.name, beside) if beside else ""
        raise DataError(f"There is no {path}. Paths start at the experiment file. {advice}".strip())
    if request.file.format or holds_files(request.path):
        return request.file.format or "documents"
    suffix = Path(request.name.lower().removesuffix(".gz")).suffix
    for name, (_, suffixes) in READERS.items():
        if suffix in suffixes.split():
            return name
    # LIBSVM files have no ending of their own.
    return "libsvm" if libsvm.LOOKS.match(read_bytes(request.path)[:4000]) else "delimited"


def read_table(request: Request) -> RawTable:
    read, _ = READERS[format_of(request)]
    table = read(request)
    if not len(table.cells):
        raise DataError(f"{request.name} has no rows of data.")
    return table


def read_cells(file: File, folder: Path, expect: Sequence[str]) -> pd.DataFrame:
    """Trimmed text, with "" for an empty cell. The index says where each row stands, for messages."""
    return read_table(request_for(file, folder, expect)).cells.apply(as_text)


def stacked(train: RawTable, test: RawTable) -> RawTable:
    """The test rows below the training rows."""
    names = train.cells.columns
    cells = test.cells.rename(columns=lambda name: find(name, names) or name)
    if odd := sorted({*train.names} ^ {*cells.columns, *test.attributes}):
        raise DataError(f"Only one of the two files has the column {odd[0]!r}. Give both the same columns.")
    if train.attributes != test.attributes or (train.matrix is None) != (test.matrix is None):
        raise DataError("The two files are laid out differently. Save both in the same way.")
    mixed = [name for name in names if train.cells[name].dtype != cells[name].dtype]
    parts = [part.assign(**{name: as_text(part[name]) for name in mixed}) for part in (train.cells, cells)]
    notes = tuple(dict.fromkeys(train.notes + test.notes))
    table = replace(train, cells=pd.concat(parts), notes=notes)
    if train.matrix is None or test.matrix is None:
        return table
    width = max(train.matrix.shape[1], test.matrix.shape[1])
    wide = [
        sparse.csr_matrix((m.data, m.indices, m.indptr), (m.shape[0], width))
        for m in (train.matrix, test.matrix)
    ]
    return replace(table, matrix=sparse.vstack(wide, format="csr"))
