"""A ranking, from means and tests: the one result that prose, table and chart are made from."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import nan
from typing import Literal

import numpy as np

from reportgen.analysis.inference.designs import Inference, Tests
from reportgen.analysis.inference.significance import (
    ALPHA,
    Friedman,
    Significance,
    holm,
    mean_ranks,
    rounded,
    signed_ranks,
    subtracted,
)
from reportgen.analysis.prose.words import counted, number, p_value
from reportgen.analysis.scores.metrics import METRICS
from reportgen.results.records import Floats, Setting

Differing = set[frozenset[str]]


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
    mark: Literal["best", "tie"] | None = None
    reason: str = ""  # why it has no place


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    difference: float  # a - b
    statistic: float
    p: float
    p_adjusted: float
    differs: bool
    contrary: bool  # It differs in favour of the one with the worse mean, which a few cases pull down.
    wins: int  # plain counts for a, over the data sets or the test sets
    ties: int
    losses: int

    @property
    def samples(self) -> int:
        return self.wins + self.ties + self.losses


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
    decisive: bool = False  # whether there is a test that could have found a difference
    method: str = ""
    interval: str = ""
    friedman: Friedman | None = None
    cliques: tuple[tuple[str, ...], ...] = ()  # neighbours by mean rank that can't be told apart

    @property
    def ranked(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.place is not None]

    @property
    def best(self) -> Standing | None:
        return next(iter(self.ranked), None)

    @property
    def tied(self) -> list[Standing]:
        """The others that can't be told apart from the best."""
        return [standing for standing in self.ranked[1:] if standing.mark and self.decisive]

    @property
    def favoured(self) -> list[Standing]:
        """Those that the test puts above the best, although their means are worse."""
        return [one for one in self.tied if (pair := self.pair(self.ranked[0], one)) and pair.contrary]

    @property
    def baseline(self) -> Standing | None:
        return next((standing for standing in self.ranked if standing.setting.is_baseline), None)

    @cached_property
    def decimals(self) -> int:
        return METRICS[self.metric].decimals(standing.mean for standing in self.standings)

    def number(self, value: float) -> str:
        return number(value, self.decimals)

    def pair(self, first: Standing, second: Standing) -> Pair | None:
        return next((pair for pair in self.pairs if {pair.a, pair.b} == {first.name, second.name}), None)


def verdicts(rankings: Iterable[Ranking]) -> dict[tuple[str, str], tuple[int, int, int]]:
    """In how many rankings the test found a better than b, no difference, and a worse."""
    counts: dict[tuple[str, str], Counter[int]] = {}
    for ranking in rankings:
        order = [standing.name for standing in ranking.standings]
        for pair in ranking.pairs if ranking.decisive else ():
            better, worse = sorted([pair.a, pair.b], key=order.index, reverse=pair.contrary)
            counts.setdefault((better, worse), Counter())[pair.differs] += 1
            counts.setdefault((worse, better), Counter())[-pair.differs] += 1
    return {pair: (count[1], count[0], count[-1]) for pair, count in counts.items()}


def placed(ranking: Ranking, inference: Inference) -> Ranking:
    """`inference` is about the standings that have a mean, in their order."""
    sign = METRICS[ranking.metric].sign
    tests, entrants = inference.tests, [standing for standing in ranking.standings if not standing.reason]
    samples = np.empty((0, len(entrants))) if inference.samples is None else sign * inference.samples
    decisive = bool(tests.outcomes) and tests.smallest_p * len(tests.outcomes) <= ALPHA
    pairs = tuple(_pairs(entrants, tests, samples, sign, decisive))
    differing = {frozenset((pair.a, pair.b)) for pair in pairs if pair.differs}
    beaten = {frozenset((pair.a, pair.b)) for pair in pairs if pair.differs and not pair.contrary}
    ranks = mean_ranks(samples) if ranking.units > 1 else np.full(len(entrants), nan)
    ends = _bounded(inference.intervals.ends, entrants, METRICS[ranking.metric].bounds)
    entrants = [
        replace(standing, low=low, high=high, mean_rank=rank)
        for standing, (low, high), rank in zip(entrants, ends.tolist(), ranks.tolist(), strict=True)
    ]
    unranked = [standing for standing in ranking.standings if standing.reason]
    return replace(
        ranking,
        standings=(*_marked(entrants, sign, beaten if decisive else None), *unranked),
        pairs=pairs,
        test=tests.name if tests.outcomes else "",
        decisive=decisive,
        method=_method(tests, decisive) if pairs else "",
        interval="" if np.isnan(ends).all() else inference.intervals.description,
        friedman=tests.friedman,
        cliques=tuple(_cliques(entrants, differing)) if decisive and ranking.units > 1 else (),
    )


def _pairs(
    entrants: Sequence[Standing], tests: Tests, samples: Floats, sign: int, decisive: bool
) -> Iterator[Pair]:
    indices = list(combinations(range(len(entrants)), 2))
    outcomes = tests.outcomes or [Significance(nan, nan)] * len(indices)
    adjusted = holm(np.array([outcome.p for outcome in outcomes])).tolist()
    may_differ = decisive and (tests.friedman is None or tests.friedman.p <= ALPHA)
    for (i, j), outcome, p in zip(indices, outcomes, adjusted, strict=True):
        a, b, lead = entrants[i], entrants[j], subtracted(samples[:, i], samples[:, j])
        wins, ties, losses = (int(count.sum()) for count in (lead > 0, lead == 0, lead < 0))
        differs = may_differ and p <= ALPHA
        contrary = differs and _leaning(tests.name, lead) * sign * (a.mean - b.mean) < 0
        yield Pair(a.name, b.name, a.mean - b.mean, *outcome, p, differs, contrary, wins, ties, losses)


def _leaning(test: str, lead: Floats) -> float:
    """Positive if the test favours the first of a pair."""
    return float((signed_ranks(lead) if test == "wilcoxon" else lead).sum())


def _bounded(ends: Floats, entrants: Sequence[Standing], bounds: tuple[float, float]) -> Floats:
    """An interval without width would claim certainty, so it is dropped."""
    ends = np.broadcast_to(ends, (len(entrants), 2))
    if all(standing.mean <= bounds[1] for standing in entrants):  # Reported figures may be percentages.
        ends = ends.clip(*bounds)
    return np.where(np.diff(rounded(ends)) > 0, ends, nan)


def _marked(entrants: Sequence[Standing], sign: int, differing: Differing | None) -> Iterator[Standing]:
    merit = {standing.name: float(rounded(sign * standing.mean)) for standing in entrants}
    ordered = sorted(entrants, key=lambda standing: -merit[standing.name])
    merits = [merit[standing.name] for standing in ordered]
    tops = [name for name in merit if merit[name] == merits[0]]
    for standing in ordered:
        place = 1 + merits.index(merit[standing.name])
        tied = differing is not None and any(frozenset((standing.name, top)) not in differing for top in tops)
        yield replace(standing, place=place, mark="best" if place == 1 else "tie" if tied else None)


def _cliques(entrants: Sequence[Standing], differing: Differing) -> Iterator[tuple[str, ...]]:
    """The longest runs, in order of mean rank, in which no pair differs."""
    run: list[str] = []
    for standing in sorted(entrants, key=lambda standing: standing.mean_rank):
        clashes = [i for i, name in enumerate(run) if frozenset((name, standing.name)) in differing]
        if clashes and len(run) > 1:
            yield tuple(run)
        run = [*run[max(clashes, default=-1) + 1 :], standing.name]
    if len(run) > 1:
        yield tuple(run)


def _method(tests: Tests, decisive: bool) -> str:
    pairs = len(tests.outcomes)
    correction = f", with Holm's correction for {counted(pairs, 'pair')}" if pairs > 1 else ""
    if not tests.name:
        return f"{tests.description}, so no ties are marked."
    if not decisive:
        return (
            f"No difference, however large, could be shown by {tests.description}{correction}. "
            "So no ties are marked."
        )
    method = f"Models were compared by {tests.description}{correction}, at the 5% level."
    if tests.friedman is None:
        return method
    found = "differ" if tests.friedman.p <= ALPHA else "can't be told apart, so no pair counts as different"
    return f"{method} By Friedman's test, their ranks {found} ({p_value(tests.friedman.p)})."
