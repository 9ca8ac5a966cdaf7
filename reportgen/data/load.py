"""A source of the experiment file as a `Dataset`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from reportgen.columns import AMONG_SPARSE, NOT_THE_TEXT, SPLITS_ROWS, Column
from reportgen.data import labels as targets
from reportgen.data.dataset import Dataset
from reportgen.data.formats import builtin, documents
from reportgen.data.generate import Variant, draw
from reportgen.data.identifiers import reason_to_skip
from reportgen.data.kinds import Spelling, typed
from reportgen.data.rows import Mask, kept_rows
from reportgen.data.table import Table, as_text
from reportgen.data.tables import format_of, read_table, request_for, stacked
from reportgen.data.uses import Uses, settled
from reportgen.errors import DataError
from reportgen.spec.experiment import Experiment
from reportgen.spec.source import Source
from reportgen.text import find


def load(experiment: Experiment, source_name: str, variant: Variant, cache: Path) -> Dataset:
    uses = Uses.of(experiment, source_name)
    try:
        format_, table, is_test = _read(experiment, uses.source, variant, cache)
        table = settled(table, uses)
        if len(experiment.data) == 1 or experiment.data[source_name].classes:
            targets.check_renamed(table.cells[table.target], uses.source)
        return _dataset(format_, table, is_test, uses)
    except DataError as error:
        raise experiment.about(source_name, error) from None


def _read(
    experiment: Experiment, source: Source, variant: Variant, cache: Path
) -> tuple[str, Table, Mask | None]:
    if source.builtin:
        return "builtin", builtin.read(source.builtin), None
    if source.generate:
        return "generated", draw(variant, experiment.seed), None
    request = request_for(source, experiment.folder, [source.target or "label"], cache)
    with _under("path"):
        format_ = format_of(request)
    if source.metadata and (format_ != "documents" or source.test):
        raise DataError("`metadata` goes with one folder or zip of documents, and no `test`.", ("metadata",))
    with _under("path"):
        table = read_table(request)
    if not source.test:
        return format_, table, None
    with _under("test"):
        both = stacked(table, read_table(replace(request, path=experiment.folder / source.test)))
    return format_, both, np.arange(len(both.cells)) >= len(table.cells)


@contextmanager
def _under(entry: str) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise DataError(str(error), error.key or (entry,)) from None


def _dataset(format_: str, table: Table, is_test: Mask | None, uses: Uses) -> Dataset:
    source, target = uses.source, table.cells[table.target]
    labels = targets.read_labels(target, table.kinds.get(table.target) == "tags", source)
    kept, left_out = kept_rows(table.cells, labels, source)
    cells, labels = (table.cells, labels) if kept.all() else (table.cells[kept], labels[kept])
    if not source.tasks:
        targets.check_classes(labels, source)
    if table.only and (uses.automatic or find(table.only, uses.featured)):
        documents.check_scans(cells)
    items, is_test = pd.Index(np.flatnonzero(kept), name="item"), None if is_test is None else is_test[kept]
    groups = 2 * pd.factorize(labels)[0] + (0 if is_test is None else is_test)
    values, columns = _columns(replace(table, cells=cells), items, groups, uses)
    matrix = _matrix(table, kept)
    if matrix is not None:
        columns.append(Column(f"{matrix.shape[1]:,} sparse columns", "sparse"))
    verbatim = {name: as_text(cells[find(name, cells.columns)]).array for name in uses.verbatim}
    name = source.target or table.target
    return Dataset(
        format=format_,
        target=name,
        labels=labels.set_axis(items).rename(name),
        frame=pd.DataFrame(values, items),
        columns=tuple(columns),
        verbatim=pd.DataFrame(verbatim, items),
        matrix=matrix,
        is_test=is_test,
        left_out=left_out,
        notes=table.notes,
    )


def _columns(
    table: Table, items: pd.Index, groups: NDArray[np.intp], uses: Uses
) -> tuple[dict[str, pd.Series], list[Column]]:
    names, source = table.cells.columns, uses.source
    dropped, categories, splitting = (
        {find(name, names) for name in listed} for listed in (source.drop, source.categories, uses.splitting)
    )
    spellings = {find(name, names): str(name) for name in (*uses.verbatim, *uses.featured)}
    spelling = Spelling.of(table, source)
    frame, columns = {}, []
    for name, cells in table.cells.items():
        if name == table.target or name in dropped:
            continue
        # A column that only splits the rows is never a number, whatever its cells look like.
        plain = name in categories or (name in splitting and not find(name, uses.featured))
        values, column = typed(cells, "category" if plain else table.kinds.get(name), spelling)
        values.index = items
        if name in splitting:
            reason = SPLITS_ROWS
        elif name in table.attributes:
            reason = AMONG_SPARSE
        elif table.only:
            reason = "" if name == table.only else NOT_THE_TEXT
        else:
            reason = reason_to_skip(values, column, groups)
        columns.append(replace(column, name=spellings.get(name, name), left_out=reason))
        frame[columns[-1].name] = values
    return frame, columns


def _matrix(table: Table, kept: Mask) -> sparse.csr_matrix | None:
    """Numbered columns count from 1, unless a row of either file uses 0."""
    if table.matrix is None:
        return None
    first = 0 if table.attributes or 0 in table.matrix.indices else 1
    return table.matrix[kept, first:] if table.matrix.shape[1] > first else None
