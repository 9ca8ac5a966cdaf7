"""The permutation test and the bootstrap, over clusters: items, or groups of items."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import scipy

from reportgen.analysis.inference.significance import ALPHA, DIGITS, Significance, smallest_p, subsets
from reportgen.analysis.scores.formulas import defined_mean
from reportgen.analysis.scores.metrics import Metric, Tally
from reportgen.results.records import Floats, Ints, Predictions

BOOTSTRAPS = 1_000
FEWEST_CLUSTERS = 8  # for a bootstrap, which is too narrow with fewer
PERMUTATIONS = 2_000  # or more, where Holm's correction needs finer p-values
SETTLED = 100  # A pair whose difference was reached this often needs no more (Besag and Clifford 1991).
LEVELS = 256  # of a fold's scores; larger folds share them, so that the cost does not grow with the fold
WORK = 2e9  # cells that one test may visit: some seconds
BATCH = 2**21  # numbers held at once


class Resampler:
    """Each setting's tallies, cluster by cluster. Each moves as one in all repeats, which are averaged."""

    def __init__(
        self, metric: Metric, repeats: Sequence[Predictions], clusters: Sequence[Ints], seed: int
    ) -> None:
        self.metric, self.positive, self.seed = metric, repeats[0].target.positive, seed
        distinct = np.unique(np.concatenate(clusters))
        self.clusters = len(distinct)
        parts = [
            (predictions.take(part), distinct.searchsorted(cluster[part]))
            for predictions, cluster in zip(repeats, clusters, strict=True)
            for part in metric.parts(predictions)
        ]
        levels, columns = min(LEVELS, 2 * max(len(cluster) for _, cluster in parts)), []
        for predictions, cluster in parts:
            tally = metric.tally(predictions, levels)
            columns.append(list(self._matrices(tally, cluster)))
        self.shape = (len(columns), *tally.shape)
        self.tallies = [scipy.sparse.hstack(row, format="csc") for row in zip(*columns, strict=True)]
        self.totals = [tallies.sum(axis=0) for tallies in self.tallies]
        self.observed = np.concatenate([self._value(total) for total in self.totals])
        self.pairs = list(combinations(range(len(self.tallies)), 2))

    def _matrices(self, tally: Tally, cluster: Ints) -> Iterator[Any]:
        rows, shape = cluster.repeat(tally.cells.shape[-1]), (self.clusters, math.prod(tally.shape))
        for cells, weights in zip(*np.broadcast_arrays(tally.cells, tally.weights), strict=True):
            yield scipy.sparse.csc_array((weights.ravel(), (rows, cells.ravel())), shape)

    def _value(self, sums: Floats) -> Floats:
        columns = self.metric.columns(sums.reshape(-1, *self.shape), self.positive)
        return defined_mean(defined_mean(columns, axis=1))

    def _batches(self, draws: int) -> Iterator[range]:
        size = max(1, min(2_000, BATCH // max(self.clusters, len(self.tallies) * math.prod(self.shape))))
        return (range(start, min(start + size, draws)) for start in range(0, draws, size))

    def _affordable(self, values: int) -> int:
        """How many draws fit into `WORK`, if each needs so many values of the metric."""
        sums = sum(tallies.nnz for tallies in self.tallies) / 4  # An addition costs less than a formula.
        return int(WORK / (values * math.prod(self.shape) + sums))

    @cached_property
    def bootstrapped(self) -> Floats | None:
        """Settings x draws: how far each moves the score. None for too few clusters or too many cells."""
        draws = min(BOOTSTRAPS, self._affordable(len(self.tallies)))
        if self.clusters < FEWEST_CLUSTERS or draws < BOOTSTRAPS / 10:
            return None
        random, values = np.random.default_rng(self.seed), []
        for batch in self._batches(draws):
            picks = random.integers(self.clusters, size=(len(batch), self.clusters))
            weights = np.array([np.bincount(row, minlength=self.clusters) for row in picks], float, order="F")
            values.append([self._value(weights @ tallies) for tallies in self.tallies])
        return np.asarray(np.hstack(values) - self.observed[:, None])

    @property
    def draws(self) -> int:
        wanted = max(PERMUTATIONS, math.ceil(3 * len(self.pairs) / ALPHA))
        return min(wanted, self._affordable(2 * len(self.pairs)))

    @property
    def exact(self) -> bool:
        return smallest_p(self.clusters) * self.draws >= 1

    @property
    def smallest_p(self) -> float:
        return smallest_p(self.clusters) if self.exact else 1 / (self.draws + 1)

    def _swaps(self) -> Iterator[Floats]:
        """Which clusters change sides. All pairs get the same, so the order of the settings is irrelevant."""
        if self.exact:  # Swapping the other clusters only turns the sign, so the last one can stay.
            every = np.pad(subsets(self.clusters - 1), ((0, 0), (0, 1)))[1:]
            return (every[batch] for batch in self._batches(len(every)))
        random = np.random.default_rng(self.seed)
        shapes = ((self.clusters, len(batch)) for batch in self._batches(self.draws))
        return (random.integers(2, size=shape, dtype=bool).astype(float).T for shape in shapes)

    def permutation(self) -> list[Significance]:
        """For each of `pairs`. The statistic is the observed difference."""
        differences = [float(self.observed[a] - self.observed[b]) for a, b in self.pairs]
        reached, tried = np.ones((2, len(self.pairs)))  # The observed arrangement counts as one.
        for swaps in self._swaps():
            unsettled = np.flatnonzero((reached < SETTLED) | self.exact)
            if not len(unsettled):
                break
            given = [swaps @ tallies for tallies in self.tallies]
            for pair in unsettled:
                a, b = self.pairs[pair]
                noise = 10**-DIGITS * np.abs(self.observed[[a, b]]).max()
                gain = given[b] - given[a]
                swapped = self._value(self.totals[a] + gain) - self._value(self.totals[b] - gain)
                # An undefined difference counts as reached, which errs towards finding none.
                reached[pair] += np.sum(~(np.abs(swapped) < abs(differences[pair]) - noise))
                tried[pair] += len(swaps)
        return list(map(Significance, differences, (reached / tried).tolist()))
