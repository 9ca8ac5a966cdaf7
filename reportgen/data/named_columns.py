"""The columns that an experiment file names, held against those of a table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.data.formats.raw import RawTable, as_text
from reportgen.data.typing.numbers import GAPS, is_number
from reportgen.errors import DataError, Key, suggest
from reportgen.spec.experiment import Experiment
from reportgen.spec.source import Source
from reportgen.text import find


@dataclass(frozen=True)
class NamedColumns:
    """The columns that the experiment file names for one source."""

    source: Source
    featured: list[str]
    shown: list[str]
    automatic: bool  # whether a feature set takes whatever columns there are

    @classmethod
    def of(cls, experiment: Experiment, name: str) -> Self:
        sets = [features for features in experiment.features.values() if features.serves(name)]
        featured = [column for features in sets for column in features.named]
        automatic = any(features.is_automatic for features in sets)
        return cls(experiment.sources[name], featured, experiment.publish.columns, automatic)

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


def with_named(table: RawTable, named: NamedColumns) -> RawTable:
    """With its target found, and every column that is named or has gaps out of the sparse matrix."""
    names = table.names
    wanted = named.source.target or table.target
    if not (target := find(wanted, names)) or table.kinds.get(target) == "image":
        raise DataError(_no_target(wanted, table, named.source), ("target",))
    if table.doubted and not named.source.columns and _is_a_row(table.cells, target):
        raise DataError(
            f"{target!r} looks like a class, not a column. {_header_advice(table, 'label')}", ("target",)
        )
    moved, copied = [target], [*filter(None, (find(name, names) for name in named.featured))]
    for name, key in named.required():
        if not (found := find(name, names)):
            raise DataError(f"There is no column {name!r}. {suggest(name, names)}", key)
        # To read a column must not change the automatic features, whose fits are kept.
        (moved if key[0] in ("drop", "categories", "split") else copied).append(found)
    if table.matrix is not None:
        moved += [table.attributes[at] for at in set(table.matrix.indices[np.isnan(table.matrix.data)])]
    return replace(table.unpacked(moved, copied), target=target)


def _is_a_row(cells: pd.DataFrame, target: str) -> bool:
    """Whether the header is only the first row of data."""
    if not (cells[target] == target).any():
        return False
    recurring = [(column == name).any() for name, column in cells.items()]
    return bool((is_number(pd.Series(cells.columns, dtype="str")) | pd.Series(recurring)).mean() > 0.5)


def _header_advice(table: RawTable, target: str) -> str:
    count = len(table.names)
    return f"If the file has no header, name its {count} columns with `columns: [a, b, …, {target}]`."


def _no_target(wanted: str, table: RawTable, source: Source) -> str:
    names = table.names
    problem = (
        f"There is no column {wanted!r}." if source.target else "Name the column to predict with `target`."
    )
    header = _header_advice(table, wanted)
    if (source.path or "").lower().endswith(".zip"):
        return f"{problem} {suggest(wanted, names)} For a table in the zip, use `{source.path}/NAME.csv`."
    if len(names) == 1 and table.doubted:
        return f"{problem} Only one column was found. Give the file's `separator`."
    if source.columns or table.only or not table.doubted:  # Only sheets and delimited text can lack a header.
        return f"{problem} {suggest(wanted, names)}"
    if is_number(pd.Series(names, dtype="str")).mean() >= 0.5:
        return f"{problem} The first row holds numbers. {header}"
    return f"{problem} {suggest(wanted, names)} {header}"


Mask = NDArray[np.bool_]


def wanted_rows(cells: pd.DataFrame, source: Source) -> dict[str, Mask]:
    """The rows that `where` and `require` keep, by the reason for which the others go."""
    wanted = {}
    for name, values in source.where.items():
        wanted[f"another {name} than asked for"] = _matching(cells[find(name, cells.columns)], values, name)
    for name in source.require:
        wanted[f"no {name}"] = ~as_text(cells[find(name, cells.columns)]).isin(GAPS)
    return {reason: rows.to_numpy() for reason, rows in wanted.items()}


def _matching(cells: pd.Series, values: list[str], name: str) -> pd.Series:
    """A cell of tags matches if any of them does."""
    each = cells.reset_index(drop=True).explode() if cells.dtype == object else cells.reset_index(drop=True)
    texts = as_text(each)
    for value in values:
        if not (texts == value).any():
            is_range = value.startswith(("<", ">", "!"))
            advice = "List the values to keep." if is_range else suggest(value, texts.unique()[:2000])
            raise DataError(f"No row has {value!r} in the column {name!r}. {advice}", ("where", name))
    return texts.isin(values).groupby(level=0).any()
