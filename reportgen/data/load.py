"""A source of the experiment file as a `Dataset`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from reportgen.columns import Column, LeftOut
from reportgen.data.dataset import Dataset
from reportgen.data.dependence import with_groups
from reportgen.data.formats import documents
from reportgen.data.formats.generated import Variant, bundled, draw
from reportgen.data.formats.raw import RawTable, as_text
from reportgen.data.formats.readers import format_of, read_table, request_for, stacked
from reportgen.data.named_columns import Mask, NamedColumns, wanted_rows, with_named
from reportgen.data.typing.kinds import Spelling, reason_to_skip, typed
from reportgen.data.typing.truth import TargetCells, check_renamed
from reportgen.errors import DataError
from reportgen.spec.experiment import Experiment
from reportgen.spec.source import Source
from reportgen.targets.base import Target
from reportgen.targets.registry import target_of
from reportgen.text import find


def load(experiment: Experiment, source_name: str, variant: Variant, cache: Path) -> Dataset:
    named = NamedColumns.of(experiment, source_name)
    try:
        format_, table, is_test = _read(experiment, named.source, variant, cache)
        table = with_named(table, named)
        if len(experiment.data) == 1 or experiment.data[source_name].classes:
            check_renamed(table.cells[table.target], named.source)
        return with_groups(_dataset(format_, table, is_test, named), named.source)
    except DataError as error:
        raise experiment.about(source_name, error) from None


def _read(
    experiment: Experiment, source: Source, variant: Variant, cache: Path
) -> tuple[str, RawTable, Mask | None]:
    if source.builtin:
        return "builtin", bundled(source.builtin), None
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


def _dataset(format_: str, table: RawTable, is_test: Mask | None, named: NamedColumns) -> Dataset:
    source, spelling = named.source, Spelling.of(table, named.source)
    target, truth, kept, left_out = _truth(table, source, spelling)
    cells = table.cells if kept.all() else table.cells[kept]
    if table.only and (named.automatic or find(table.only, named.featured)):
        documents.check_scans(cells)
    items, is_test = pd.Index(np.flatnonzero(kept), name="item"), None if is_test is None else is_test[kept]
    groups = 2 * target.strata(truth) + (0 if is_test is None else is_test)
    values, columns = _columns(replace(table, cells=cells), items, groups, named, spelling)
    matrix = _matrix(table, kept)
    if matrix is not None:
        columns.append(Column(f"{matrix.shape[1]:,} sparse columns", "sparse"))
    verbatim = {name: as_text(cells[find(name, cells.columns)]).array for name in named.verbatim}
    name = source.target or table.target
    return Dataset(
        format=format_,
        target=name,
        problem=target.problem,
        truth=truth.set_axis(items).rename(name),
        frame=pd.DataFrame(values, items),
        columns=tuple(columns),
        verbatim=pd.DataFrame(verbatim, items),
        matrix=matrix,
        is_test=is_test,
        left_out=left_out,
        notes=table.notes,
    )


def _truth(
    table: RawTable, source: Source, spelling: Spelling
) -> tuple[type[Target], pd.Series, Mask, dict[str, int]]:
    """Also which rows stay, and how many go for each reason."""
    kept, left_out = np.ones(len(table.cells), bool), {}
    for reason, rows in wanted_rows(table.cells, source).items():
        left_out[reason] = int(np.sum(kept & ~rows))
        kept &= rows
    last_row = [
        cell
        for row in table.cells.iloc[np.flatnonzero(kept)[-1:]].to_numpy()
        for cell in row
        if isinstance(cell, str)
    ]
    are_tags = table.kinds.get(table.target) == "tags"
    cells = TargetCells(table.cells[table.target][kept], are_tags, source, spelling, last_row)
    target = target_of(cells, source)
    truth = target.read(cells, source)
    kept[kept] = truth.notna()
    left_out["no label"] = left_out.get("no label", 0) + truth.isna().sum()
    left_out = {reason: int(count) for reason, count in left_out.items() if count}
    if not kept.any():
        reasons = ", ".join(f"{count:,} with {reason}" for reason, count in left_out.items())
        advice = (
            " Documents get their labels from sub-folders or `metadata`." if "file" in table.cells else ""
        )
        raise DataError(f"No row is left: {reasons}.{advice}")
    return target, truth.dropna(), kept, left_out


def _columns(
    table: RawTable, items: pd.Index, groups: NDArray[np.intp], named: NamedColumns, spelling: Spelling
) -> tuple[dict[str, pd.Series], list[Column]]:
    names, source = table.cells.columns, named.source
    dropped, categories, splitting = (
        {find(name, names) for name in listed} for listed in (source.drop, source.categories, named.splitting)
    )
    spellings = {find(name, names): str(name) for name in (*named.verbatim, *named.featured)}
    frame, columns, typed_anyway = {}, [], [*named.featured, source.split.time_column or ""]
    for name, cells in table.cells.items():
        if name == table.target or name in dropped:
            continue
        # A column that only groups the rows is never a number, whatever its cells look like.
        plain = name in categories or (name in splitting and not find(name, typed_anyway))
        values, column = typed(cells, "category" if plain else table.kinds.get(name), spelling)
        values.index = items
        if name in splitting:
            reason = LeftOut.SPLITS_ROWS
        elif name in table.attributes:
            reason = LeftOut.AMONG_SPARSE
        elif table.only:
            reason = LeftOut.NO if name == table.only else LeftOut.NOT_THE_TEXT
        else:
            reason = reason_to_skip(values, column, groups)
        columns.append(replace(column, name=spellings.get(name, name), left_out=reason))
        frame[columns[-1].name] = values
    return frame, columns


def _matrix(table: RawTable, kept: Mask) -> sparse.csr_matrix | None:
    """Numbered columns count from 1, unless a row of either file named 0."""
    if table.matrix is None:
        return None
    first = 0 if table.attributes or 0 in table.matrix.indices else 1
    return table.matrix[kept, first:] if table.matrix.shape[1] > first else None
