"""Which items are trained on, and which are tested. This depends on the seed and the task alone."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Any

import numpy as np
from numpy.random import RandomState  # Unlike `Generator`, it promises the same numbers in every version.
from sklearn.model_selection import KFold, StratifiedKFold

from reportgen.errors import DataError
from reportgen.results.records import Floats, Ints, Split, partition
from reportgen.spec.models import INNER_FOLDS
from reportgen.spec.source import WHOLE, Sizes, Source


@dataclass(frozen=True)
class Items:
    """What a split must know of the rows."""

    strata: Ints
    groups: Ints | None = None
    given: Ints | None = None  # each row's fold where the data fixes it; -1 for one that is never tested
    times: Floats | None = None
    gap: float = 0  # in the unit of `times`

    def take(self, rows: Ints, strata: Ints) -> "Items":
        columns: dict[str, Any] = {"groups": self.groups, "given": self.given, "times": self.times}
        return replace(self, strata=strata, **{k: v[rows] for k, v in columns.items() if v is not None})


def make_splits(items: Items, source: Source, seed: int) -> tuple[Split, ...]:
    repeats = enumerate(islice(_test_sets(items, source, seed), source.split.repeats))
    splits = [
        _split(items, test, repeat, fold) for repeat, tests in repeats for fold, test in enumerate(tests)
    ]
    if not splits or not all(len(split.test) and split.train_size for split in splits):
        advice = "Check the split." if items.times is None else "Use a smaller `gap`, or fewer `folds`."
        raise DataError(f"This leaves no training rows or no test rows. {advice}", ("split",))
    if items.given is not None:
        _check_given(items, items.given)
    return tuple(_with_sizes(splits, items.strata, source.sizes, seed) if source.sizes else splits)


def inner_splits(items: Items, seed: int) -> list[Split]:
    """Of a training set, for `tune`. They keep to groups and times, as the outer ones do."""
    splits = (_split(items, test) for test in next(cross_validation(items, INNER_FOLDS, seed)))
    return [split for split in splits if split.train_size]


def _split(items: Items, test: Ints, repeat: int = 0, fold: int = 0) -> Split:
    """In time, only what is over before the gap may be learnt from, and nothing of a tested group."""
    if items.times is None:
        return Split(len(items.strata), test, repeat=repeat, fold=fold)
    is_unused = items.times >= items.times[test].min() - items.gap
    if items.groups is not None:
        is_unused |= np.isin(items.groups, items.groups[test])
    is_unused[test] = False
    return Split(len(items.strata), test, np.flatnonzero(is_unused), repeat=repeat, fold=fold)


def _check_given(items: Items, folds: Ints) -> None:
    """A split that the data fixes must keep the promises of those that are drawn."""
    if (folds < 0).any() and not np.intersect1d(items.strata[folds < 0], items.strata[folds >= 0]).size:
        raise DataError(
            "Training and test rows have no class in common. If they spell them differently, use `classes`.",
            ("split",),
        )
    if items.groups is not None:
        sides = np.bincount(np.unique([items.groups, folds], axis=1)[0])
        if crossing := np.count_nonzero(sides > 1):
            raise DataError(
                f"{crossing:,} of {np.count_nonzero(sides):,} groups have rows on both sides of the fixed "
                "split. Mend the split, or remove `groups` if that is meant.",
                ("split", "groups"),
            )


def _test_sets(items: Items, source: Source, seed: int) -> Iterator[list[Ints]]:
    """The test rows of each fold, repeat after repeat."""
    clusters = np.arange(len(items.strata)) if items.groups is None else items.groups
    if items.given is not None:
        return (_members(items.given) for _ in count())
    if source.split.method == "leave_one_out":
        return (_members(clusters) for _ in count())
    if source.split.method == "holdout":
        share = source.split.test_size
        return ([_holdout(items.strata, clusters, share, RandomState([seed, repeat]))] for repeat in count())
    return cross_validation(items, source.split.folds, seed)


def _members(folds: Ints) -> list[Ints]:
    return [rows for rows in partition(folds) if folds[rows[0]] >= 0]


def cross_validation(items: Items, folds: int, seed: int) -> Iterator[list[Ints]]:
    """Without groups or times, the folds of scikit-learn's `RepeatedStratifiedKFold` or `RepeatedKFold`."""
    if items.times is not None:
        return (_forward(items.times, folds) for _ in count())
    strata, groups, random = items.strata, items.groups, RandomState(seed)
    folds = min(folds, np.bincount(strata).max(), folds if groups is None else len(np.unique(groups)))
    if folds < 2:
        raise DataError("Cross-validation needs two groups or more, and a class with two items.", ("split",))
    if groups is None:
        return (_shuffled(strata, folds, random) for _ in count())
    return (_dealt(strata, groups, folds, random) for _ in count())


def _forward(times: Floats, folds: int) -> list[Ints]:
    """The folds of scikit-learn's `TimeSeriesSplit` over the distinct times."""
    distinct, steps = np.unique(times, return_inverse=True)
    if len(distinct) < 2:
        raise DataError("A split in time needs two different times or more.", ("split", "column"))
    folds = min(folds, len(distinct) - 1)
    length = len(distinct) // (folds + 1)
    return _members((steps - (len(distinct) - folds * length)) // length)


def _shuffled(strata: Ints, folds: int, random: RandomState) -> list[Ints]:
    splitter = (StratifiedKFold if np.ptp(strata) else KFold)(folds, shuffle=True, random_state=random)
    with warnings.catch_warnings(action="ignore"):  # A method check names the small classes.
        return [test for _, test in splitter.split(strata, strata) if len(test)]


def _dealt(strata: Ints, groups: Ints, folds: int, random: RandomState) -> list[Ints]:
    """A group goes to the fold that has least of its classes so far.

    Large groups go first, but only roughly. `StratifiedGroupKFold` is strict about that, and so gives every
    repeat the same folds where the groups differ in size.
    """
    codes = np.unique(groups, return_inverse=True)[1]
    members, weights = partition(codes), 1 / np.maximum(np.bincount(strata), 1)
    load, sizes, placed = np.zeros((folds, len(weights))), np.zeros(folds), np.empty(len(members), np.int64)
    for group in np.argsort(-np.bincount(codes) * random.uniform(0.2, 1, len(members)), kind="stable"):
        shares = np.bincount(strata[members[group]], minlength=len(weights)) * weights
        fold = placed[group] = np.lexsort([sizes, (load @ shares).round(12)])[0]
        load[fold] += shares
        sizes[fold] += len(members[group])
    return partition(placed[codes])


def _holdout(strata: Ints, clusters: Ints, share: float, random: RandomState) -> Ints:
    """Train on a prefix of the items, or of whole groups, each counted under the class of its first item."""
    _, firsts, codes, counts = np.unique(clusters, return_index=True, return_inverse=True, return_counts=True)
    order = stratified_order(strata[firsts], random)
    wanted = len(strata) - np.ceil(round(share * len(strata), 9))
    cut = np.abs(np.cumsum(counts[order])[: max(len(order) - 1, 1)] - wanted).argmin() + 1
    return np.flatnonzero(np.isin(codes, order[cut:]))


def stratified_order(strata: Ints, random: RandomState, balance: bool = False) -> Ints:
    """A shuffled order that starts with one item of each class, and keeps their shares in every prefix.

    With `balance` the shares are equal, and the order ends when the smallest class is used up.
    """
    shuffled = random.permutation(len(strata))
    _, codes, counts = np.unique(strata[shuffled], return_inverse=True, return_counts=True)
    rank: Any = np.empty(len(strata))
    rank[np.argsort(codes, kind="stable")] = np.arange(len(strata)) - np.repeat(
        counts.cumsum() - counts, counts
    )
    due = rank if balance else np.where(rank == 0, 0, (rank + 0.5) / counts[codes])
    order = shuffled[np.argsort(due, kind="stable")]
    return order[: counts.min() * len(counts)] if balance else order


def _with_sizes(splits: list[Split], strata: Ints, sizes: Sizes, seed: int) -> list[Split]:
    orders = []
    for split in splits:
        train = split.available
        random = RandomState([seed, split.repeat, split.fold, 1])
        orders.append(train[stratified_order(strata[train], random, sizes.balance)])
    least, most = max(len(np.unique(strata[order])) for order in orders), min(map(len, orders))
    counts = {WHOLE if size == 1 else size if size > 1 else round(size * most): size for size in sizes.train}
    if wrong := [str(size) for n, size in counts.items() if n != WHOLE and not least <= n <= most]:
        smallest = f"{least}, which is one item of each class," if least > 1 else "1"
        raise DataError(
            f"The training size {', '.join(wrong)} is not possible. Sizes run from {smallest} to {most}, "
            f"the {'largest balanced' if sizes.balance else 'whole'} training set of the smallest fold.",
            ("sizes",),
        )
    return [
        replace(split, size=n, drawn=order[:n] if n < WHOLE or sizes.balance else None)
        for n in sorted(map(int, counts))
        for split, order in zip(splits, orders, strict=True)
    ]
