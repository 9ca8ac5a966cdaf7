"""Which items are trained on, and which are tested. This depends on the seed and the task alone."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.random import RandomState  # Unlike `Generator`, it promises the same numbers in every version.
from sklearn.model_selection import StratifiedKFold

from reportgen.analysis.predictions import partition
from reportgen.errors import DataError
from reportgen.results.records import Ints, Split
from reportgen.spec.source import WHOLE, Sizes, Source


@dataclass(frozen=True)
class Items:
    truth: Ints
    groups: Ints | None = None
    given: Ints | None = None  # each item's fold where the data fixes it; -1 for one that is never tested


def make_splits(items: Items, source: Source, seed: int) -> tuple[Split, ...]:
    repeats = zip(range(source.split.repeats), _test_sets(items, source, seed), strict=False)
    splits = [
        Split(WHOLE, repeat, fold, test) for repeat, tests in repeats for fold, test in enumerate(tests)
    ]
    if not splits or any(len(split.test) in (0, len(items.truth)) for split in splits):
        raise DataError("This leaves no training rows or no test rows. Check the split.", ("split",))
    if items.given is not None:
        _check_given(items, items.given)
    return tuple(_with_sizes(splits, items.truth, source.sizes, seed) if source.sizes else splits)


def _check_given(items: Items, folds: Ints) -> None:
    """A split that the data fixes must keep the promises of those that are drawn."""
    if (folds < 0).any() and not np.intersect1d(items.truth[folds < 0], items.truth[folds >= 0]).size:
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
    units = np.arange(len(items.truth)) if items.groups is None else items.groups
    if items.given is not None:
        return (_members(items.given) for _ in count())
    if source.split.method == "leave_one_out":
        return (_members(units) for _ in count())
    if source.split.method == "holdout":
        share = source.split.test_size
        return ([_holdout(items.truth, units, share, RandomState([seed, repeat]))] for repeat in count())
    return cross_validation(items.truth, items.groups, source.split.folds, seed)


def _members(folds: Ints) -> list[Ints]:
    return [rows for rows in partition(folds) if folds[rows[0]] >= 0]


def cross_validation(truth: Ints, groups: Ints | None, folds: int, seed: int) -> Iterator[list[Ints]]:
    """Without groups, these are the folds of scikit-learn's `RepeatedStratifiedKFold`."""
    folds = min(folds, np.bincount(truth).max(), folds if groups is None else len(np.unique(groups)))
    if folds < 2:
        raise DataError("Cross-validation needs two groups or more, and a class with two items.", ("split",))
    random = RandomState(seed)
    while True:
        yield _stratified(truth, folds, random) if groups is None else _dealt(truth, groups, folds, random)


def _stratified(truth: Ints, folds: int, random: RandomState) -> list[Ints]:
    splitter = StratifiedKFold(folds, shuffle=True, random_state=random)
    with warnings.catch_warnings(action="ignore"):  # A method check names the small classes.
        return [test for _, test in splitter.split(truth, truth) if len(test)]


def _dealt(truth: Ints, groups: Ints, folds: int, random: RandomState) -> list[Ints]:
    """A group goes to the fold that has least of its classes so far.

    Large groups go first, but only roughly. `StratifiedGroupKFold` is strict about that, and so gives every
    repeat the same folds where the groups differ in size.
    """
    codes = np.unique(groups, return_inverse=True)[1]
    members, weights = partition(codes), 1 / np.maximum(np.bincount(truth), 1)
    load, sizes, placed = np.zeros((folds, len(weights))), np.zeros(folds), np.empty(len(members), np.int64)
    for group in np.argsort(-np.bincount(codes) * random.uniform(0.2, 1, len(members)), kind="stable"):
        shares = np.bincount(truth[members[group]], minlength=len(weights)) * weights
        fold = placed[group] = np.lexsort([sizes, (load @ shares).round(12)])[0]
        load[fold] += shares
        sizes[fold] += len(members[group])
    return partition(placed[codes])


def _holdout(truth: Ints, units: Ints, share: float, random: RandomState) -> Ints:
    """Train on a prefix of the items, or of whole groups, each counted under the class of its first item."""
    _, firsts, codes, counts = np.unique(units, return_index=True, return_inverse=True, return_counts=True)
    order = stratified_order(truth[firsts], random)
    wanted = len(truth) - np.ceil(round(share * len(truth), 9))
    cut = np.abs(np.cumsum(counts[order])[: max(len(order) - 1, 1)] - wanted).argmin() + 1
    return np.flatnonzero(np.isin(codes, order[cut:]))


def stratified_order(truth: Ints, random: RandomState, balance: bool = False) -> Ints:
    """A shuffled order that starts with one item of each class, and keeps their shares in every prefix.

    With `balance` the shares are equal, and the order ends when the smallest class is used up.
    """
    shuffled = random.permutation(len(truth))
    _, codes, counts = np.unique(truth[shuffled], return_inverse=True, return_counts=True)
    rank: Any = np.empty(len(truth))
    rank[np.argsort(codes, kind="stable")] = np.arange(len(truth)) - np.repeat(
        counts.cumsum() - counts, counts
    )
    due = rank if balance else np.where(rank == 0, 0, (rank + 0.5) / counts[codes])
    order = shuffled[np.argsort(due, kind="stable")]
    return order[: counts.min() * len(counts)] if balance else order


def _with_sizes(splits: list[Split], truth: Ints, sizes: Sizes, seed: int) -> list[Split]:
    orders = []
    for split in splits:
        train = np.delete(np.arange(len(truth)), split.test)
        random = RandomState([seed, split.repeat, split.fold, 1])
        orders.append(train[stratified_order(truth[train], random, sizes.balance)])
    least, most = max(len(np.unique(truth[order])) for order in orders), min(map(len, orders))
    counts = {WHOLE if size == 1 else size if size > 1 else round(size * most): size for size in sizes.train}
    if wrong := [str(size) for n, size in counts.items() if n != WHOLE and not least <= n <= most]:
        raise DataError(
            f"The training size {', '.join(wrong)} is not possible. Sizes run from {least}, which is one "
            f"item of each class, to {most}, "
            f"the {'largest balanced' if sizes.balance else 'whole'} training set.",
            ("sizes",),
        )
    return [
        Split(int(n), split.repeat, split.fold, split.test, order[:n] if n < WHOLE or sizes.balance else None)
        for n in sorted(map(int, counts))
        for split, order in zip(splits, orders, strict=True)
    ]
