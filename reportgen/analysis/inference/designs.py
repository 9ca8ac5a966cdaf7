"""The design chooses the test and the intervals. Chance in test items, draws and seeds all counts."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from reportgen.analysis.inference import significance
from reportgen.analysis.inference.resampling import FEWEST_CLUSTERS, Resampler
from reportgen.analysis.inference.significance import ALPHA, Significance, can_reject, subtracted
from reportgen.analysis.prose.words import counted
from reportgen.analysis.scores.formulas import ratio
from reportgen.analysis.scores.metrics import Metric
from reportgen.files import digest
from reportgen.results.records import Block, Floats, Ints, Split, Task, partition

FEWEST_DATA_SETS = 6
REPEATED_DEGREES = 10  # Repeats test the same items again, so they add no degrees of freedom beyond these.
ONE_DRAW = "Without `repeats`, one draw of the training items can't show how scores vary between draws"


class Scope(StrEnum):
    """What a verdict is about, if not about the methods."""

    METHODS = ""
    TRAINING_SET = "with this training set"
    FITTED = "of these fitted models"


@dataclass(frozen=True)
class Inference:
    """Pairs of settings are in the order of `itertools.combinations`."""

    test: str = ""
    description: str = ""  # the test, or without one the reason for that
    outcomes: Sequence[Significance] = ()
    smallest_p: float = 0
    interval: str = ""
    margins: Floats | None = None  # from each setting's mean to the ends of its interval
    pair_margins: Floats | None = None  # the same, for the differences
    samples: Floats | None = None  # test sets or data sets x settings; what wins are counted over
    scope: Scope = Scope.METHODS


def is_one_draw(splits: Sequence[Split]) -> bool:
    return len(splits) == 1 and splits[0].train_size < splits[0].available_size


def why_no_verdict(task: Task, models: int, leave_one_out: bool) -> str:
    """Known before anything is fitted: that no scores at its largest size could rule a model out."""
    splits = [split for split in task.splits if split.size == task.splits[-1].size]
    if is_one_draw(splits):
        return ONE_DRAW
    tested = np.unique(np.concatenate([split.test for split in splits]))
    count = len(tested) if task.groups is None else len(np.unique(task.groups[tested]))
    is_permuted = len(splits[0].test) == len(tested) or (leave_one_out and count < FEWEST_CLUSTERS)
    if is_permuted and not can_reject(significance.smallest_p(count), models):
        units = counted(count, "test item" if task.groups is None else "test group")
        return f"{units} are too few for {counted(models, 'model')}"
    return ""


def fewest_data_sets(models: int) -> int:
    return next(
        n for n in itertools.count(FEWEST_DATA_SETS) if can_reject(significance.smallest_p(n), models)
    )


@dataclass(frozen=True, eq=False)
class Trial:
    """Some settings on one size of one task, each with a value in `means`."""

    repeats: Sequence[Block]
    metric: Metric
    means: Floats
    leave_one_out: bool
    seed: int

    @cached_property
    def _splits(self) -> list[Split]:
        return [split for block in self.repeats for split in block.splits]

    @cached_property
    def _correction(self) -> float:
        """Nadeau and Bengio's factor for the luck of the training set, on a variance over the test items."""
        splits = self.repeats[0].splits
        return float(1 + len(self.repeats[0].rows) / np.mean([split.available_size for split in splits]))

    def infer(self) -> Inference:
        splits = self._splits
        if is_one_draw(splits):
            return Inference(description=ONE_DRAW)
        if self.leave_one_out or all(len(split.test) == 1 for split in splits):
            return self._on_items(overlap=len(splits) > len(self.repeats))
        # Repeats of a fixed split test the same items again, which is no new test set.
        sets = np.unique([digest(np.sort(split.test).tobytes()) for split in splits], return_inverse=True)[1]
        if not sets.any():
            return self._on_items(overlap=False)
        values = np.array([row for block in self.repeats for row in self.metric.fold_values(block)])
        return (
            self._on_items(overlap=True)
            if np.isnan(values).any()
            else self._on_test_sets(_means_by(sets, values))
        )

    def _on_test_sets(self, values: Floats) -> Inference:
        share = sum(len(split.test) for split in self._splits) / sum(
            split.available_size for split in self._splits
        )
        degrees = min(len(values) - 1, max(len(self.repeats[0].splits) - 1, REPEATED_DEGREES))
        differences = _differences(values.T)
        outcomes = [significance.corrected_t(row, share, degrees) for row in differences]
        margins, pair_margins = (
            significance.t_margins([significance.standard_error(row, share) for row in rows], degrees)
            for rows in (values.T, differences)
        )
        for pair in [index for index, outcome in enumerate(outcomes) if np.isnan(outcome.p)]:
            # Every fold has the same difference, as with a perfect model, so the items tell its variance.
            outcomes[pair] = self._on_pooled_items.outcomes[pair]
            on_items = self._on_pooled_items.pair_margins
            pair_margins[pair] = np.nan if on_items is None else on_items[pair]
        return self._widened(
            Inference(
                "corrected_t",
                f"Nadeau and Bengio's corrected t-test over {counted(len(values), 'test set')}",
                outcomes,
                interval="95% confidence interval from the corrected variance over the test sets",
                margins=margins,
                pair_margins=pair_margins,
                samples=values,
            )
        )

    @cached_property
    def _on_pooled_items(self) -> Inference:
        return self._on_items(overlap=True)

    def _on_items(self, overlap: bool) -> Inference:
        """With `overlap`, the test items of one fit are the training items of others."""
        first, groups = self.repeats[0], self.repeats[0].task.groups
        runs = np.nan_to_num([self.metric.values(block) - self.means for block in self.repeats])
        varies = bool(significance.rounded(runs, self.means).any())
        if self.metric.name == "accuracy" and groups is None and not overlap and not varies:
            return self._mcnemar(first.predicted == first.truth)
        clusters = [block.rows if groups is None else groups[block.rows] for block in self.repeats]
        resampler = Resampler(self.metric, self.repeats, clusters, self.seed)
        noun = "test item" if groups is None else "group"
        if (overlap or varies) and resampler.bootstrapped is not None:
            return self._widened(self._bootstrap_t(resampler, runs, overlap, noun))
        if varies and not overlap:
            return Inference(
                description=f"The variance over {counted(resampler.clusters, noun)} can't be estimated"
            )
        draws = "all swaps" if resampler.exact else f"up to {resampler.draws:,} random swaps"
        description = f"a paired permutation test over {counted(resampler.clusters, noun)} ({draws})"
        inference = Inference(
            "permutation", description, resampler.permutation(), resampler.smallest_p, scope=Scope.FITTED
        )
        if (moves := resampler.bootstrapped) is None:
            return inference
        wider = np.sqrt(self._correction)
        margins, pair_margins = (wider * _percentiles(rows) for rows in (moves, _differences(moves)))
        interval = f"95% corrected bootstrap interval over the {noun}s"
        return self._widened(
            replace(inference, interval=interval, margins=margins, pair_margins=pair_margins)
        )

    def _mcnemar(self, is_right: NDArray[np.bool_]) -> Inference:
        pairs, items = list(combinations(is_right, 2)), is_right.shape[1]
        ends = np.reshape([significance.paired_shares(*pair) for pair in pairs], (-1, 2))
        return Inference(
            "mcnemar",
            f"McNemar's exact test on {counted(items, 'test item')}",
            [significance.mcnemar(*pair) for pair in pairs],
            significance.smallest_p(items),
            "95% Wilson interval over the test items",
            self._wilson(),
            ends - _differences(self.means[:, None]),
            scope=Scope.FITTED,
        )

    def _bootstrap_t(self, resampler: Resampler, runs: Floats, overlap: bool, noun: str) -> Inference:
        """The variance over the items, from the bootstrap, and that over the draws and seeds, added up."""
        splits, count = self._splits, resampler.clusters
        # All draws come from one pool, whose own luck they share.
        drawn = np.mean([split.train_size / split.available_size for split in splits])
        shared = drawn if drawn < 1 and not overlap else 0

        def errors(moves: Any, runs: Floats) -> tuple[Floats, Floats]:
            over_items = self._correction * count / (count - 1) * np.nanvar(moves, axis=1)
            over_runs = (1 / len(self.repeats) + shared) * runs.var(axis=1, ddof=int(len(self.repeats) > 1))
            return significance.welch(
                np.array([over_items, over_runs]), [count - 1, max(len(self.repeats) - 1, 1)]
            )

        moves: Any = resampler.bootstrapped
        of_pairs = errors(_differences(moves), _differences(runs.T))
        outcomes = list(map(significance.t_test, _differences(self.means[:, None])[:, 0], *of_pairs))
        sure = significance.smallest_p(count)  # Without variance, every cluster speaks for the same side.
        over = f"{counted(count, noun)} and {len(runs):,} repeats" if len(runs) > 1 else counted(count, noun)
        return Inference(
            "bootstrap_t",
            f"a t-test with the corrected variance over {over}",
            [outcome._replace(p=sure) if np.isnan(outcome.p) else outcome for outcome in outcomes],
            interval=f"95% confidence interval from the corrected variance over the {noun}s and repeats",
            margins=significance.t_margins(*errors(moves, runs.T)),
            pair_margins=significance.t_margins(*of_pairs),
            scope=Scope.METHODS if overlap or shared else Scope.TRAINING_SET,
        )

    def _widened(self, inference: Inference) -> Inference:
        """Folds can agree by luck, but can't know more than their items. Errors are skewed upwards."""
        if inference.margins is None:
            return inference
        low, high = inference.margins.T
        if self.metric.name == "accuracy":
            wilson, words = self._wilson().T, f"{inference.interval}, never narrower than Wilson's"
            return replace(
                inference,
                margins=np.c_[np.minimum(low, wilson[0]), np.maximum(high, wilson[1])],
                interval=words,
            )
        if self.metric.has_unit:  # The upper end is taken on a log scale, up to e times the score.
            high = high * scipy.special.exprel(ratio(high, self.means).clip(max=1))
        return replace(inference, margins=np.c_[low, high])

    def _wilson(self) -> Floats:
        items = len(np.unique(np.concatenate([block.rows for block in self.repeats])))
        return np.array([np.subtract(significance.wilson(mean, items), mean) for mean in self.means])


def over_data_sets(values: Floats, families: Ints, unit: str) -> Inference:
    """`values` is data sets x settings. Those of one family are not independent, and count as their mean."""
    independent = _means_by(families, values)
    count, merged, inference = len(independent), len(independent) < len(values), Inference(samples=values)
    # A few chosen data sets are no sample of anything, but a few replicates are.
    if count >= (3 if unit == "replicates" else FEWEST_DATA_SETS) and not merged:
        margins, pair_margins = (
            significance.t_margins(list(map(significance.standard_error, rows)), count - 1)
            for rows in (values.T, _differences(values.T))
        )
        interval = f"95% confidence interval of the mean over the {unit}"
        inference = replace(inference, interval=interval, margins=margins, pair_margins=pair_margins)
    if count < FEWEST_DATA_SETS:
        shared = "since they share items, these count as" if merged else "here there are"
        reason = f"A test across {unit} needs {FEWEST_DATA_SETS} independent data sets, and {shared} {count}"
        return replace(inference, description=reason)
    over = "independent data sets (those that share items were averaged)" if merged else unit
    return replace(
        inference,
        test="wilcoxon",
        description=f"Wilcoxon's signed-rank test over {count:,} {over}",
        outcomes=list(map(significance.wilcoxon, _differences(independent.T))),
        smallest_p=significance.smallest_p(count),
        samples=independent,
    )


def _differences(rows: Floats) -> Floats:
    """A row for each pair of rows."""
    return np.reshape([subtracted(*pair) for pair in combinations(rows, 2)], (-1, rows.shape[1]))


def _percentiles(moves: Floats) -> Floats:
    """The interval always holds the observed value."""
    ends = np.nanquantile(moves, [ALPHA / 2, 1 - ALPHA / 2], axis=1).T if len(moves) else np.empty((0, 2))
    return np.asarray(ends.clip([-np.inf, 0], [0, np.inf]))


def _means_by(keys: Ints, values: Floats) -> Floats:
    return np.array([values[part].mean(axis=0) for part in partition(keys)])
