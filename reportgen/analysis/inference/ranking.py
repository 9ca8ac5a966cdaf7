"""A ranking, from means and tests: the one result that prose, table and chart are made from.

Which models could be the best is decided by multiple comparisons with the best (Gupta's subset selection;
Hsu 1984), and which pairs differ with Holm's correction. The baseline is in neither family.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import nan
from typing import Literal

import numpy as np

from reportgen.analysis.inference.designs import Inference, Scope
from reportgen.analysis.inference.significance import (
    ALPHA,
    Friedman,
    Significance,
    can_reject,
    friedman,
    holm,
    mean_ranks,
    rounded,
    signed_ranks,
    subtracted,
)
from reportgen.analysis.prose.words import counted, number, p_value
from reportgen.analysis.scores.metrics import METRICS, Metric
from reportgen.results.records import Floats, Setting


@dataclass(frozen=True)
class Standing:
    """Numbers are NaN where there are none."""

    setting: Setting
    name: str  # as in the export
    label: str
    place: int | None = None  # Equal means share it.
    mean: float = nan
    spread: float = nan
    low: float = nan
    high: float = nan
    mean_rank: float = nan
    among_best: bool | None = None  # None where there is no verdict
    mark: Literal["best", "tie"] | None = None
    reason: str = ""  # why it has no place


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    difference: float  # a - b
    low: float
    high: float
    statistic: float
    p: float
    favoured: str  # by the test. A few large cases can give the other one the better mean.
    wins: int  # plain counts for a, over the data sets or the test sets
    ties: int
    losses: int
    p_adjusted: float = nan
    differs: bool | None = None  # None where the test could not have found a difference

    def turned(self) -> "Pair":
        turned = replace(self, a=self.b, b=self.a, wins=self.losses, losses=self.wins)
        return replace(turned, difference=-self.difference, low=-self.high, high=-self.low)


@dataclass(frozen=True)
class Ranking:
    title: str
    data: str  # empty over several, as is `task`
    task: str
    size: int
    metric: str
    metric_label: str
    reported: bool
    units: int  # how many data sets, tasks or replicates it is over
    unit: str
    gaps: str  # what was done about missing figures
    spread: str  # what a standing's spread is
    standings: tuple[Standing, ...]  # the best mean first, the unranked last
    pairs: tuple[Pair, ...] = ()
    test: str = ""
    scope: Scope = Scope.METHODS
    method: str = ""  # how the best were found
    pairs_method: str = ""
    interval: str = ""
    friedman: Friedman | None = None

    @property
    def ranked(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.place is not None]

    @property
    def models(self) -> list[Standing]:
        return [standing for standing in self.ranked if not standing.setting.is_baseline]

    @property
    def best(self) -> Standing | None:
        return next(iter(self.ranked), None)

    @property
    def baseline(self) -> Standing | None:
        return next((standing for standing in self.ranked if standing.setting.is_baseline), None)

    @property
    def candidates(self) -> list[Standing]:
        """The models that could be the best. There are none without a verdict."""
        return [standing for standing in self.models if standing.among_best]

    @property
    def tied(self) -> list[Standing]:
        return [standing for standing in self.ranked if standing.mark == "tie"]

    @cached_property
    def decimals(self) -> int:
        return METRICS[self.metric].decimals(standing.mean for standing in self.standings)

    def number(self, value: float) -> str:
        return number(value, self.decimals)

    @cached_property
    def _by_names(self) -> dict[tuple[str, str], Pair]:
        return {(one.a, one.b): one for pair in self.pairs for one in (pair, pair.turned())}

    def pair(self, first: Standing, second: Standing) -> Pair:
        """With the first as `a`."""
        return self._by_names[first.name, second.name]

    @property
    def cliques(self) -> list[tuple[str, ...]]:
        """Runs of models, in order of mean rank. Every pair that was not found to differ is in one."""
        ordered, runs = sorted(self.models, key=lambda standing: standing.mean_rank), [(0, 0)]
        for i, standing in enumerate(ordered):
            alike = (j for j in range(i + 1, len(ordered)) if not self.pair(standing, ordered[j]).differs)
            if (end := max(alike, default=0)) > runs[-1][1]:
                runs.append((i, end))
        return [tuple(one.name for one in ordered[start : end + 1]) for start, end in runs[1:]]


def placed(ranking: Ranking, inference: Inference) -> Ranking:
    """`inference` is about the standings that have a mean, in their order."""
    metric = METRICS[ranking.metric]
    entrants = [standing for standing in ranking.standings if not standing.reason]
    merits = np.empty((0, len(entrants))) if inference.samples is None else metric.sign * inference.samples
    is_model = np.array([not standing.setting.is_baseline for standing in entrants])
    models, ranks = int(is_model.sum()), np.full(len(entrants), nan)
    if ranking.units > 1 and models:
        ranks[is_model] = mean_ranks(merits[:, is_model])
    # For two models, Friedman's is only a weaker form of the test that follows it.
    omnibus = (
        friedman(ranks[is_model], len(merits))
        if ranking.units > 1 and inference.test and models > 2
        else None
    )
    ends = _ends([standing.mean for standing in entrants], inference.margins, metric.bounds)
    entrants = [
        replace(standing, low=low, high=high, mean_rank=rank)
        for standing, (low, high), rank in zip(entrants, ends.tolist(), ranks.tolist(), strict=True)
    ]
    pairs = _judged(list(_pairs(entrants, inference, merits, metric)), entrants, inference, omnibus)
    has_verdict = models > 1 and bool(inference.test) and can_reject(inference.smallest_p, models)
    entrants = _among_best(entrants, pairs) if has_verdict else entrants
    return replace(
        ranking,
        standings=(*_marked(entrants, pairs, metric.sign), *(one for one in ranking.standings if one.reason)),
        pairs=tuple(pairs),
        test=inference.test if pairs else "",
        scope=inference.scope,
        method=_method(inference, models, has_verdict) if pairs else "",
        pairs_method=_pairs_method(inference, models, omnibus) if pairs else "",
        interval="" if np.isnan(ends).all() else inference.interval,
        friedman=omnibus,
    )


def _ends(values: Sequence[float], margins: Floats | None, bounds: tuple[float, float]) -> Floats:
    """An interval without width would claim certainty, so it is dropped."""
    ends = np.reshape(values, (-1, 1)) + (np.full(2, nan) if margins is None else margins)
    if all(value <= bounds[1] for value in values):  # Reported figures may be percentages.
        ends = ends.clip(*bounds)
    return np.where(np.diff(rounded(ends)) > 0, ends, nan)


def _pairs(
    entrants: Sequence[Standing], inference: Inference, merits: Floats, metric: Metric
) -> Iterator[Pair]:
    indices = list(combinations(range(len(entrants)), 2))
    differences = [entrants[i].mean - entrants[j].mean for i, j in indices]
    is_within = all(standing.mean <= metric.bounds[1] for standing in entrants)
    widest = metric.bounds[1] - metric.bounds[0] if is_within else math.inf
    ends = _ends(differences, inference.pair_margins, (-widest, widest)).tolist()
    outcomes = inference.outcomes or [Significance(nan, nan)] * len(indices)
    for (i, j), difference, (low, high), outcome in zip(indices, differences, ends, outcomes, strict=True):
        a, b, lead = entrants[i].name, entrants[j].name, subtracted(merits[:, i], merits[:, j])
        leaning = (
            signed_ranks(lead) if inference.test == "wilcoxon" else lead
        ).sum() or metric.sign * difference
        wins, ties, losses = (int(count.sum()) for count in (lead > 0, lead == 0, lead < 0))
        yield Pair(a, b, difference, low, high, *outcome, a if leaning > 0 else b, wins, ties, losses)


def _judged(
    pairs: list[Pair], entrants: Sequence[Standing], inference: Inference, omnibus: Friedman | None
) -> list[Pair]:
    models = {standing.name for standing in entrants if not standing.setting.is_baseline}
    family = [pair for pair in pairs if {pair.a, pair.b} <= models]
    adjusted = dict(
        zip(
            ((one.a, one.b) for one in family),
            holm(np.array([one.p for one in family])).tolist(),
            strict=True,
        )
    )
    judged = []
    for pair in pairs:
        is_member, p = (pair.a, pair.b) in adjusted, adjusted.get((pair.a, pair.b), pair.p)
        could_differ = (
            bool(inference.test) and inference.smallest_p * (len(family) if is_member else 1) <= ALPHA
        )
        differs = p <= ALPHA and not (is_member and omnibus and omnibus.p > ALPHA)
        judged.append(replace(pair, p_adjusted=p, differs=differs if could_differ else None))
    return judged


def _among_best(entrants: list[Standing], pairs: list[Pair]) -> list[Standing]:
    """A model is ruled out if another beats it one-sidedly, at `ALPHA` shared among its rivals."""
    models = {standing.name for standing in entrants if not standing.setting.is_baseline}
    decided = (pair for pair in pairs if {pair.a, pair.b} <= models and can_reject(pair.p, len(models)))
    beaten = {pair.b if pair.favoured == pair.a else pair.a for pair in decided}
    beaten = set() if beaten == models else beaten  # Wins in a circle rule nobody out.
    return [
        replace(one, among_best=one.name not in beaten) if one.name in models else one for one in entrants
    ]


def _marked(entrants: Sequence[Standing], pairs: list[Pair], sign: int) -> Iterator[Standing]:
    """Where all are level, none is the best. Where the baseline leads, those that may equal it are tied."""
    merit = {standing.name: float(rounded(sign * standing.mean)) for standing in entrants}
    ordered = sorted(entrants, key=lambda standing: -merit[standing.name])
    merits, top = [merit[standing.name] for standing in ordered], ordered[0]
    alike = {
        name
        for pair in pairs
        if top.name in (pair.a, pair.b) and pair.differs is False
        for name in (pair.a, pair.b)
    }
    for standing in ordered:
        place = 1 + merits.index(merit[standing.name])
        is_tied = standing.name in alike if top.setting.is_baseline else standing.among_best
        is_best = place == 1 and (merits[0] > merits[-1] or len(merits) == 1)
        yield replace(
            standing, place=place, mark="best" if is_best else "tie" if is_tied and place > 1 else None
        )


def _method(inference: Inference, models: int, has_verdict: bool) -> str:
    if not inference.test:
        return f"{inference.description}, so there is no verdict."
    if models < 2:
        return f"The model was compared with the baseline by {inference.description}."
    if not has_verdict:
        return (
            f"No model, however bad, could be ruled out by {inference.description}, so there is no verdict."
        )
    level = "5%" if models == 2 else f"5%, shared among its {models - 1:,} rivals"
    return f"A model can't be the best if another beats it in {inference.description}, one-sided at {level}."


def _pairs_method(inference: Inference, models: int, omnibus: Friedman | None) -> str:
    pairs = math.comb(models, 2)
    correction = f", with Holm's correction for the {counted(pairs, 'pair')} of models" if pairs > 1 else ""
    if not inference.test:
        return f"{inference.description}, so there is no verdict."
    if inference.smallest_p * pairs > ALPHA:
        return f"No difference, however large, could be shown by {inference.description}{correction}."
    method = f"Each pair was compared by {inference.description}, two-sided at the 5% level{correction}."
    if omnibus is None:
        return method
    found = "differ" if omnibus.p <= ALPHA else "can't be told apart, so no pair counts as different"
    return f"{method} By Friedman's test, their ranks {found} ({p_value(omnibus.p)})."
