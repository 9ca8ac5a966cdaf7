"""From a data set's labels to tasks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from zlib import crc32

import numpy as np
import pandas as pd
from numpy.random import RandomState

from reportgen.data.cells import GAPS
from reportgen.data.dataset import Dataset
from reportgen.errors import DataError, suggest
from reportgen.evaluation.splits import Items, make_splits
from reportgen.files import digest
from reportgen.results.records import Ints, Task
from reportgen.spec.experiment import ALL
from reportgen.spec.source import Source, Tasks
from reportgen.text import find


@dataclass(frozen=True)
class _Labelling:
    name: str
    rows: Ints  # of the data set
    truth: Ints
    classes: tuple[str, ...]
    positive: int | None
    left_out: dict[str, int] = field(default_factory=dict)


def make_tasks(data: str, key: str, dataset: Dataset, source: Source, seed: int) -> list[Task]:
    """`key` identifies the data set's content."""
    given, groups = _given_folds(dataset, source), _groups(dataset, source)
    rows = np.arange(len(dataset.labels)) if given is None else np.flatnonzero(given >= -1)
    unused = {"neither training nor test row": len(dataset.labels) - len(rows)}
    labels = dataset.labels.iloc[rows]
    tasks = []
    for part in _binary(labels, source.tasks, seed) if source.tasks else [_whole(labels, source.positive)]:
        kept = rows[part.rows]
        items = Items(part.truth, *(None if column is None else column[kept] for column in (groups, given)))
        numbers = dataset.labels.index.to_numpy(np.int64)[kept]
        content = (array.astype("<i8").tobytes() for array in (numbers, part.truth))
        task = Task(
            data=data,
            name=part.name,
            key=digest(key, seed, part.classes, part.positive, *content),
            classes=part.classes,
            positive=part.positive,
            items=numbers,
            truth=part.truth,
            groups=items.groups,
            splits=make_splits(items, source, seed),
            left_out={reason: number for reason, number in (unused | part.left_out).items() if number},
        )
        tasks.append(task)
    return tasks


def _codes(dataset: Dataset, source: Source, column: str, key: str) -> Ints:
    cells = dataset.verbatim[column]
    if empty := int((cells == "").sum()):
        message = f"{column!r} is empty in {empty} rows. Fill it in, or leave them out with `require`."
        raise DataError(message, ("split", key))
    if len(gaps := cells[cells.isin(GAPS)]) and not find(column, source.categories):
        raise DataError(
            f"{column!r} is {gaps.iloc[0]!r} in {len(gaps)} rows, which may mean a gap. Leave them out with "
            "`require`, or list the column under `categories` if that is a value.",
            ("split", key),
        )
    numbers = pd.to_numeric(cells, errors="coerce")
    by_number = key == "column" and numbers.notna().all()  # Fold 10 comes after fold 9.
    codes: Ints = pd.factorize(numbers if by_number else cells, sort=key == "column")[0]
    return codes


def _groups(dataset: Dataset, source: Source) -> Ints | None:
    return None if source.split.groups is None else _codes(dataset, source, source.split.groups, "groups")


def _given_folds(dataset: Dataset, source: Source) -> Ints | None:
    """Each row's fold, -1 for a training row, and -2 for one that is not used."""
    split = source.split
    if dataset.is_test is not None:
        return np.where(dataset.is_test, 0, -1)
    if split.column is None:
        return None
    if not split.train:
        return _codes(dataset, source, split.column, "column")
    cells = dataset.verbatim[split.column]
    for value in (*split.train, *split.test):
        if not (cells == value).any():
            message = f"No row has {value!r} in {split.column!r}. {suggest(value, cells.unique())}"
            raise DataError(message, ("split", "train" if value in split.train else "test"))
    named = [*split.train, *split.test]
    for value in cells[~cells.isin(named)].unique():
        if alike := find(value, named):
            message = f"{split.column!r} has {value!r} as well as {alike!r}. List both, or mend the data."
            raise DataError(message, ("split", "train" if alike in split.train else "test"))
    return np.select([cells.isin(split.test), cells.isin(split.train)], [0, -1], -2)


def _whole(labels: pd.Series, positive: str | None) -> _Labelling:
    truth, names = pd.factorize(labels, sort=True)
    classes = tuple(names)
    if len(classes) < 2:
        raise DataError(f"The target needs two classes or more, and has {list(classes)}.", ("target",))
    found = positive and find(positive, classes)
    if positive and not found:
        raise DataError(f"There is no class {positive!r}. {suggest(positive, classes)}", ("positive",))
    return _Labelling(ALL, np.arange(len(labels)), truth, classes, classes.index(found) if found else None)


def _binary(labels: pd.Series, tasks: Tasks, seed: int) -> Iterator[_Labelling]:
    may_be_negative = ~_has_tag(labels, tasks.negatives.without)
    for name, patterns in tasks.one_vs_rest.items():
        is_positive = _has_tag(labels, patterns)
        positives, negatives = np.flatnonzero(is_positive), np.flatnonzero(may_be_negative & ~is_positive)
        if not len(positives):
            message = (
                f"No item has a tag like {patterns}. {suggest(name, labels.explode().dropna().unique())}"
            )
            raise DataError(message, ("tasks", "one_vs_rest", name))
        if not len(negatives):
            raise DataError(f"No item is left as a negative for {name!r}.", ("tasks", "negatives"))
        random = RandomState([seed, crc32(name.encode())])
        positives, negatives = random.permutation(positives), random.permutation(negatives)
        ratios = list(dict.fromkeys(tasks.negatives_per_positive))
        for ratio in ratios or [0]:
            kept = max(1, min(len(positives), int(len(negatives) / ratio))) if ratio else len(positives)
            others = min(max(1, round(kept * ratio)), len(negatives)) if ratio else len(negatives)
            rows = np.sort(np.concatenate([positives[:kept], negatives[:others]]))
            left_out = {
                "excluded from the negatives": len(labels) - len(positives) - len(negatives),
                "negatives not sampled": len(negatives) - others,
                "positives sampled down, as there are too few negatives": len(positives) - kept,
            }
            title = f"{name} 1:{ratio:g}" if len(ratios) > 1 else name
            yield _Labelling(title, rows, is_positive[rows].astype(int), (f"not {name}", name), 1, left_out)


def _has_tag(labels: pd.Series, patterns: Sequence[str]) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
    expressions = [re.escape(pattern).replace(r"\*", ".*").replace(r"\?", ".") for pattern in patterns]
    matcher = re.compile("|".join(expressions) or "(?!)", re.IGNORECASE | re.DOTALL)
    matching = set(filter(matcher.fullmatch, {tag for tags in labels for tag in tags}))
    return np.array([not matching.isdisjoint(tags) for tags in labels], dtype=bool)
