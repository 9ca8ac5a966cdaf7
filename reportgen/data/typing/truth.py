"""The target column as classes, tags or numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.data.formats.raw import as_text
from reportgen.data.typing.kinds import Spelling, read_column
from reportgen.data.typing.numbers import bared, is_gap, is_number, is_total
from reportgen.errors import DataError, suggest
from reportgen.spec.source import Source
from reportgen.text import gist, quoted

MOST_NUMBERED = 20  # different numbers, up to which a target holds classes


@dataclass(frozen=True)
class TargetCells:
    cells: pd.Series
    are_tags: bool
    source: Source
    spelling: Spelling
    last_row: Sequence[str]  # its cells that hold text

    @cached_property
    def _names(self) -> pd.Series:
        """After `classes`, with NaN for an empty cell."""
        names, renamed = as_text(self.cells), self.source.classes
        names = names.map(lambda name: renamed.get(name, name)).astype("str") if renamed else names
        return names.where(names != "")

    @property
    def are_measurements(self) -> bool:
        """Numbered classes are whole numbers, with a fair number of items each."""
        counts = self._names.value_counts()
        names = pd.Series(counts.index, dtype="str")
        if len(names) <= MOST_NUMBERED or is_number(bared(names[~is_gap(names)])[0]).sum() < 0.9 * len(names):
            return False
        fractions = names.str.contains(r"[.,]\d*[1-9]").any()
        return bool(fractions or counts.median() < 3 or (len(names) > 100 and counts.min() < 5))

    def as_classes(self) -> pd.Series:
        if tasks := self.source.tasks:
            tags = (
                self.cells if self.are_tags else as_text(self.cells).str.split(tasks.separator, regex=False)
            )
            stripped = ((tag.strip() for tag in row) for row in tags)
            renamed = (
                dict.fromkeys(self.source.classes.get(tag, tag) for tag in row if tag) for row in stripped
            )
            return pd.Series(list(map(tuple, renamed)), self.cells.index, dtype=object)
        if self.are_tags:
            raise DataError(
                f"The target {self.cells.name!r} can hold several tags for one item. "
                "Make a binary task for each with `tasks: {one_vs_rest: [TAG, …]}`.",
                ("target",),
            )
        if len(given := self._names.dropna()):
            _check_classes(given, self.source)
        return self._names

    def as_numbers(self) -> pd.Series:
        cells = self.cells if self.cells.dtype.kind == "f" else as_text(self.cells)
        try:
            values, _, _ = read_column(cells, "number", self.spelling)
        except DataError as error:
            raise DataError(f"{error} The target is read as numbers.", ("target",)) from None
        others = values.iloc[:-1]
        if (
            any(map(is_total, self.last_row))
            and np.isclose([others.sum(), others.mean()], values.iloc[-1], rtol=0.01).any()
        ):
            raise DataError(
                f"The last row, {values.index[-1]}, looks like a row of totals. Remove it.", ("target",)
            )
        return values


def check_renamed(cells: pd.Series, source: Source) -> None:
    """Every old name in `classes` occurs."""
    for old in () if source.tasks else source.classes:
        known = list(as_text(cells).unique())
        if old not in known:
            raise DataError(f"There is no class {old!r}. {suggest(old, known)}", ("classes", old))


def _check_classes(labels: pd.Series, source: Source) -> None:
    counts = labels.value_counts()
    if len(counts) > limits.CLASSES:
        raise DataError(
            f"The target {labels.name!r} has {len(counts):,} classes, and the limit is {limits.CLASSES:,}. "
            "Name another `target`, or keep some of them with `where`.",
            ("target",),
        )
    _check_meant(labels, counts, source)
    seen: dict[str, str] = {}
    for label in counts.index:
        if source.classes.get(label) == label:
            continue
        first = seen.setdefault(gist(label), label)
        if first != label and not {first, label} <= set(source.classes.values()):
            one, other = quoted(first), quoted(label)
            raise DataError(
                f"The labels {one} and {other} (first in {(labels == label).idxmax()}) look like one class. "
                f"Merge them with `classes: {{{other}: {one}}}`, "
                f"or keep them apart with `classes: {{{other}: {other}}}`.",
                ("target",),
            )


def _check_meant(labels: pd.Series, counts: pd.Series, source: Source) -> None:
    """Labels that are more likely a gap, or the last row of a sheet, than a class."""
    last = labels.iloc[-1]
    doubts = dict.fromkeys(["?", "#N/A"], "may mean that the class is not known")
    doubts |= {last: "looks like a row of totals"} if counts[last] == 1 and is_total(last) else {}
    for label, doubt in doubts.items():
        if label in counts and label not in source.classes.values():
            raise DataError(
                f"The label {label!r} (first in {(labels == label).idxmax()}) {doubt}. "
                f"Leave such rows out with `classes: {{{label!r}: ''}}`, "
                f"or keep the class with `classes: {{{label!r}: {label!r}}}`.",
                ("target",),
            )
