"""A source of the experiment file as a `Dataset`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from reportgen.columns import Column
from reportgen.data import labels as targets
from reportgen.data.cells import GAPS, is_number
from reportgen.data.dataset import Dataset
from reportgen.data.formats import builtin, documents
from reportgen.data.generate import Variant, draw
from reportgen.data.identifiers import reason_to_skip
from reportgen.data.kinds import Spelling, typed
from reportgen.data.table import Table, as_text
from reportgen.data.tables import format_of, read_table, request_for, stacked
from reportgen.data.text import find
from reportgen.errors import DataError, Key, suggest
from reportgen.spec.experiment import Experiment
from reportgen.spec.source import Design, Source

Mask = NDArray[np.bool_]


def load(experiment: Experiment, source_name: str, variant: Variant, cache: Path) -> Dataset:
    source = experiment.sources[source_name]
    sets = [features for features in experiment.features.values() if features.serves(source_name)]
    featured = [name for features in sets for name in (features.column, *features.columns) if name]
    automatic = any(not (features.column or features.columns or features.union) for features in sets)
    try:
        format_, table, is_test = _read(experiment, source, variant, cache)
        uses = Uses(source, featured, experiment.publish.columns, automatic)
        return _dataset(format_, _named(table, uses), is_test, uses)
    except DataError as error:
        entry = error.key[0] if error.key else None
        inherited = entry in Design.model_fields and entry in experiment.model_fields_set
        at_top = entry == "publish" or (
            inherited and entry not in experiment.data[source_name].model_fields_set
        )
        where = f"In {source_name}: " if at_top and len(experiment.data) > 1 else ""
        raise DataError(
            f"{where}{error}", error.key if at_top else ("data", source_name, *error.key)
        ) from None


@dataclass(frozen=True)
class Uses:
    """The columns that the experiment file names for one source."""

    source: Source
    featured: list[str]
    shown: list[str]
    automatic: bool  # whether a feature set takes whatever columns there are

    @property
    def splitting(self) -> list[str]:
        return [name for name in (self.source.split.groups, self.source.split.column) if name]

    @property
    def verbatim(self) -> list[str]:
        return [*self.splitting, *self.source.slices, *self.shown]

    def required(self) -> Iterator[tuple[str, Key]]:
        for key in ("drop", "where", "require", "categories", "slices"):
            yield from ((name, (key, name)) for name in getattr(self.source, key))
        yield from ((name, ("split",)) for name in self.splitting)
        yield from ((name, ("publish", "columns")) for name in self.shown)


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


def _named(table: Table, uses: Uses) -> Table:
    """With its target settled, and every column that is named or has gaps out of the sparse matrix."""
    names = [*table.attributes, *table.cells.columns]
    wanted = uses.source.target or table.target
    if not (target := find(wanted, names)) or table.kinds.get(target) == "image":
        raise DataError(_no_target(wanted, names, uses.source), ("target",))
    named = [target, *filter(None, (find(name, names) for name in uses.featured))]
    for name, key in uses.required():
        if not (found := find(name, names)):
            raise DataError(f"There is no column {name!r}. {suggest(name, names)}", key)
        named.append(found)
    if table.matrix is not None:
        named += [table.attributes[at] for at in set(table.matrix.indices[np.isnan(table.matrix.data)])]
    return replace(table.unpacked(named), target=target)


def _no_target(wanted: str, names: list[str], source: Source) -> str:
    problem = (
        f"There is no column {wanted!r}." if source.target else "Name the column to predict with `target`."
    )
    header = f"If the file has no header, name its {len(names)} columns with `columns: [a, b, …, {wanted}]`."
    if source.columns or not source.path:
        return f"{problem} {suggest(wanted, names)}"
    if is_number(pd.Series(names, dtype="str")).mean() >= 0.5:
        return f"{problem} The first row holds numbers. {header}"
    return f"{problem} {suggest(wanted, names)} {header}"


def _dataset(format_: str, table: Table, is_test: Mask | None, uses: Uses) -> Dataset:
    source, target = uses.source, table.cells[table.target]
    labels = targets.read_labels(target, table.kinds.get(table.target) == "tags", source)
    kept, left_out = _kept(table.cells, labels, source)
    cells, labels = (table.cells, labels) if kept.all() else (table.cells[kept], labels[kept])
    if not source.tasks:
        targets.check_renamed(target, source)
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


def _kept(cells: pd.DataFrame, labels: pd.Series, source: Source) -> tuple[Mask, dict[str, int]]:
    """The rows that stay, and how many go for each reason."""
    wanted = {}
    for name, values in source.where.items():
        wanted[f"{name} not as in `where`"] = _matching(cells[find(name, cells.columns)], values, name)
    for name in source.require:
        wanted[f"no {name}"] = ~as_text(cells[find(name, cells.columns)]).isin(GAPS)
    if not source.tasks:
        wanted["no label"] = labels != ""
    kept, left_out = np.ones(len(cells), bool), {}
    for reason, rows in wanted.items():
        if count := np.count_nonzero(kept & ~rows.to_numpy()):
            left_out[reason] = int(count)
        kept &= rows.to_numpy()
    if not kept.any():
        reasons = ", ".join(f"{count:,} with {reason}" for reason, count in left_out.items())
        advice = " Documents get their labels from sub-folders or `metadata`." * ("file" in cells)
        raise DataError(f"No row is left: {reasons}.{advice}")
    return kept, left_out


def _matching(cells: pd.Series, values: list[str], name: str) -> pd.Series:
    """A cell of tags matches if any of them does."""
    each = cells.reset_index(drop=True).explode() if cells.dtype == object else cells.reset_index(drop=True)
    texts = as_text(each)
    for value in values:
        if not (texts == value).any():
            advice = suggest(value, texts.unique()[:2000])
            raise DataError(f"No row has {value!r} in the column {name!r}. {advice}", ("where", name))
    return texts.isin(values).groupby(level=0).any()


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
            reason = "splits the rows"
        elif table.only:
            reason = "" if name == table.only else f"only `{table.only}` is used"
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
