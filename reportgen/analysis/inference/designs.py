"""The design chooses the test and the interval."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd

from reportgen.analysis.inference import significance
from reportgen.analysis.inference.resampling import Resampler
from reportgen.analysis.inference.significance import Friedman, Significance, subtracted
from reportgen.analysis.prose.words import counted
from reportgen.analysis.scores.metrics import Metric
from reportgen.files import canonical, digest
from reportgen.results.records import Block, Data, Floats, Ints, partition

FEWEST_DATA_SETS = 6

OVERLAP = 0.15  # The cosine of sketches that share a quarter of their rows. Unrelated ones have 0 ± 0.03.


@dataclass(frozen=True)
class Tests:
    """The outcome for each pair of settings, in the order of `itertools.combinations`."""

    name: str = ""
    description: str = ""  # the test, or without a name the reason for having none
    outcomes: Sequence[Significance] = ()
    smallest_p: float = 0
    friedman: Friedman | None = None


@dataclass(frozen=True)
class Intervals:
    description: str = ""
    ends: Floats = field(default_factory=lambda: np.full((1, 2), np.nan))  # settings x (low, high)


@dataclass(frozen=True)
class Inference:
    tests: Tests
    intervals: Intervals = Intervals()
    samples: Floats | None = None  # test sets or data sets x settings; what wins are counted over


@dataclass(frozen=True, eq=False)
class Trial:
    """Some settings on one size of one task, each with a value in `means`."""

    repeats: Sequence[Block]
    metric: Metric
    means: Floats
    leave_one_out: bool
    seed: int

    def infer(self) -> Inference:
        splits = [split for block in self.repeats for split in block.splits]
        if self.leave_one_out or all(len(split.test) == 1 for split in splits):
            return self._on_items()
        # Repeats of a fixed split test the same items again, which is no new test set.
        sets = np.unique([digest(np.sort(split.test).tobytes()) for split in splits], return_inverse=True)[1]
        if not sets.any():
            return self._on_items()
        values = np.array([row for block in self.repeats for row in self.metric.fold_values(block)])
        if np.isnan(values).any():
            return self._on_items()
        ratio = sum(len(split.test) for split in splits) / sum(split.train_size for split in splits)
        return self._on_test_sets(_means_by(sets, values), ratio)

    def _on_test_sets(self, values: Floats, ratio: float) -> Inference:
        outcomes = [significance.corrected_t(subtracted(a, b), ratio) for a, b in combinations(values.T, 2)]
        description = f"Nadeau and Bengio's corrected t-test over {counted(len(values), 'test set')}"
        ends = _t_ends(self.means, values, ratio)
        words = "95% confidence interval from the corrected variance over the test sets"
        if self.metric.name == "accuracy":  # Folds can agree by luck, but can't know more than their items.
            wilson = self._wilson()
            ends = np.stack([np.minimum(ends, wilson)[:, 0], np.maximum(ends, wilson)[:, 1]], axis=1)
            words += ", never narrower than Wilson's"
        return Inference(Tests("corrected_t", description, outcomes), Intervals(words, ends), values)

    def _on_items(self) -> Inference:
        groups, first = self.repeats[0].task.groups, self.repeats[0]
        plain = self.metric.name == "accuracy" and groups is None
        wilson = Intervals("95% Wilson interval over the test items", self._wilson()) if plain else None
        if wilson and len(self.repeats) == 1:
            outcomes = [
                significance.mcnemar(a, b) for a, b in combinations(first.predicted == first.truth, 2)
            ]
            description = f"McNemar's exact test on {counted(len(first.truth), 'test item')}"
            return Inference(
                Tests("mcnemar", description, outcomes, significance.smallest_p(len(first.truth))), wilson
            )
        clusters = [block.rows if groups is None else groups[block.rows] for block in self.repeats]
        resampler = Resampler(self.metric, self.repeats, clusters, self.seed)
        noun = "test item" if groups is None else "group"
        draws = "all swaps" if resampler.exact else f"up to {resampler.draws:,} random swaps"
        description = f"a paired permutation test over {counted(resampler.clusters, noun)} ({draws})"
        tests = Tests("permutation", description, resampler.permutation(), resampler.smallest_p)
        return Inference(tests, wilson or self._bootstrap(resampler, noun))

    def _bootstrap(self, resampler: Resampler, noun: str) -> Intervals:
        if not resampler.can_bootstrap:
            return Intervals()
        return Intervals(
            f"95% bootstrap interval over the {noun}s", self.means[:, None] + resampler.margins()
        )

    def _wilson(self) -> Floats:
        items = len(np.unique(np.concatenate([block.rows for block in self.repeats])))
        return np.array([significance.wilson(mean, items) for mean in self.means])


def over_data_sets(values: Floats, families: Ints, unit: str) -> Inference:
    """`values` is data sets x settings. Those of one family are not independent, and count as their mean."""
    independent = _means_by(families, values)
    count, merged = len(independent), len(independent) < len(values)
    intervals = Intervals()
    # A few chosen data sets are no sample of anything, but a few replicates are.
    if count >= (3 if unit == "replicates" else FEWEST_DATA_SETS) and not merged:
        intervals = Intervals(
            f"95% confidence interval of the mean over the {unit}", _t_ends(values.mean(0), values)
        )
    if count < FEWEST_DATA_SETS:
        shared = "since they share items, these count as" if merged else "here there are"
        reason = f"A test across {unit} needs {FEWEST_DATA_SETS} independent data sets, and {shared} {count}"
        return Inference(Tests(description=reason), intervals, values)
    outcomes = [significance.wilcoxon(subtracted(a, b)) for a, b in combinations(independent.T, 2)]
    over = (
        f"{count:,} independent data sets (those that share items were averaged)"
        if merged
        else f"{count:,} {unit}"
    )
    # For two settings, Friedman's is only a weaker form of the test that follows it.
    omnibus = (
        significance.friedman(significance.mean_ranks(independent), count) if values.shape[1] > 2 else None
    )
    description = f"Wilcoxon's signed-rank test over {over}"
    tests = Tests("wilcoxon", description, outcomes, significance.smallest_p(count), omnibus)
    return Inference(tests, intervals, independent)


def _means_by(keys: Ints, values: Floats) -> Floats:
    return np.array([values[part].mean(axis=0) for part in partition(keys)])


def _t_ends(means: Floats, values: Floats, ratio: float = 0) -> Floats:
    margins = [significance.t_margin(column, ratio) for column in values.T]
    return np.asarray(means[:, None] + np.outer(margins, [-1, 1]))


def families(data: Iterable[Data], evidence: pd.DataFrame) -> dict[str, str]:
    """A key for each data set, equal for those that read the same content or hold many of the same rows."""
    family = {one.name: canonical([one.checksum, one.parameters, one.replicate]) for one in data}
    sketches = evidence[evidence.kind == "sketch"]
    signs = np.array([list(map(int, sketch)) for sketch in sketches.subject], dtype=float, ndmin=2) - 1
    signs /= np.linalg.norm(signs, axis=1, keepdims=True).clip(1)
    names = list(sketches.data)
    for i, j in np.argwhere(np.triu(signs @ signs.T, 1) > OVERLAP):
        old, new = family[names[i]], family[names[j]]
        family = {name: new if key == old else key for name, key in family.items()}
    return family
