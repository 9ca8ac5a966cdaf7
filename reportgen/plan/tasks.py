"""From a data set's truth to tasks."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
from numpy.random import RandomState

from reportgen.data.dataset import Dataset
from reportgen.data.typing.dates import as_times
from reportgen.data.typing.numbers import GAPS
from reportgen.errors import DataError, suggest
from reportgen.files import digest
from reportgen.plan.splits import Items, make_splits
from reportgen.results.records import TOO_FEW_NEGATIVES, Floats, Ints, Task
from reportgen.spec.experiment import ALL
from reportgen.spec.source import Source, Tasks, parse_gap
from reportgen.targets.base import Target, Values
from reportgen.targets.classes import Classes
from reportgen.targets.registry import TARGETS
from reportgen.text import find


class _Question(NamedTuple):
    """A task before it is split."""

    name: str
    rows: Ints  # among those that the split uses
    target: Target
    truth: Values
    left_out: dict[str, int]


def make_tasks(data: str, key: str, dataset: Dataset, source: Source, seed: int) -> Iterator[Task]:
    """`key` identifies the data set's content."""
    everything = items_of(dataset, source)
    given = everything.given
    used = np.arange(len(dataset.truth)) if given is None else np.flatnonzero(given >= -1)
    unused = {"neither training nor test row": len(dataset.truth) - len(used)}
    column = dataset.truth.iloc[used]
    if source.tasks:
        questions = list(_binary(column, source.tasks, seed))
    else:
        questions = [
            _Question(ALL, np.arange(len(used)), *TARGETS[dataset.problem].encode(column, source), {})
        ]
    for name, rows, target, truth, left_out in questions:
        items = everything.take(used[rows], target.strata(truth))
        numbers = column.index.to_numpy(np.int64)[rows]
        content = (array.astype(f"<{array.dtype.kind}8").tobytes() for array in (numbers, truth))
        yield Task(
            data=data,
            name=name,
            key=digest(key, seed, target.classes, target.positive, *content),
            target=target,
            items=numbers,
            truth=truth,
            groups=items.groups,
            splits=make_splits(items, source, seed),
            left_out={reason: number for reason, number in (unused | left_out).items() if number},
        )


def items_of(dataset: Dataset, source: Source) -> Items:
    """All rows, as the split sees them. Each task has strata of its own."""
    split, strata = source.split, np.zeros(len(dataset.truth), int)
    groups = _codes(dataset, source, split.groups, "groups") if split.groups else dataset.groups
    if split.time_column and dataset.is_test is None:
        return Items(strata, groups, None, *_times(dataset.frame, split.time_column, split.gap))
    return Items(strata, groups, _given_folds(dataset, source))


def _times(frame: pd.DataFrame, name: str, gap: str | None) -> tuple[Floats, float]:
    """Each row's time, and the gap in the same unit. Dates count in seconds."""
    if name not in frame:
        raise DataError(
            f"{name!r} is the target or is dropped, so it can't order the rows.", ("split", "column")
        )
    times, (length, unit) = as_times(frame[name]), parse_gap(gap or "0")
    if times is None:
        raise DataError(
            f"{name!r} must hold dates such as 2024-03-31, months such as 2024-03, or numbers.",
            ("split", "column"),
        )
    if empty := int(times.isna().sum()):
        raise DataError(
            f"{name!r} is empty in {empty} rows. Fill it in, or leave them out with `require`.",
            ("split", "column"),
        )
    if length and (times.dtype.kind == "M") != bool(unit):
        advice = "numbers, so give the gap without a unit" if unit else f"dates, so give a unit, as in {gap}d"
        raise DataError(f"{name!r} holds {advice}.", ("split", "gap"))
    seconds = (times - pd.Timestamp(0)) / pd.Timedelta(seconds=1) if times.dtype.kind == "M" else times
    return seconds.to_numpy(float), length * (unit or 1)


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


def _binary(tagged: pd.Series, tasks: Tasks, seed: int) -> Iterator[_Question]:
    may_be_negative = ~_has_tag(tagged, tasks.negatives.without)
    for name, patterns in tasks.one_vs_rest.items():
        is_positive = _has_tag(tagged, patterns)
        positives, negatives = np.flatnonzero(is_positive), np.flatnonzero(may_be_negative & ~is_positive)
        if not len(positives):
            message = (
                f"No item has a tag like {patterns}. {suggest(name, tagged.explode().dropna().unique())}"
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
                "excluded from the negatives": len(tagged) - len(positives) - len(negatives),
                "negatives not sampled": len(negatives) - others,
                TOO_FEW_NEGATIVES: len(positives) - kept,
            }
            title = f"{name} 1:{ratio:g}" if len(ratios) > 1 else name
            yield _Question(
                title, rows, Classes((f"not {name}", name), 1), is_positive[rows].astype(int), left_out
            )


def _has_tag(tagged: pd.Series, patterns: Sequence[str]) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
    expressions = [re.escape(pattern).replace(r"\*", ".*").replace(r"\?", ".") for pattern in patterns]
    matcher = re.compile("|".join(expressions) or "(?!)", re.IGNORECASE | re.DOTALL)
    matching = set(filter(matcher.fullmatch, {tag for tags in tagged for tag in tags}))
    return np.array([not matching.isdisjoint(tags) for tags in tagged], dtype=bool)
