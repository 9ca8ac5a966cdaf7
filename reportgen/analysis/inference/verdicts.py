"""From means and tests to places, ties and cliques."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import nan

import numpy as np

from reportgen.analysis.inference.designs import Inference, Tests
from reportgen.analysis.inference.ranking import Pair, Ranking, Standing
from reportgen.analysis.inference.significance import (
    ALPHA,
    DIGITS,
    Significance,
    holm,
    mean_ranks,
    signed_ranks,
)
from reportgen.analysis.prose.words import counted, p_value
from reportgen.analysis.scores.metrics import METRICS
from reportgen.results.records import Floats

Differing = set[frozenset[str]]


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
        a, b, lead = entrants[i], entrants[j], (samples[:, i] - samples[:, j]).round(DIGITS)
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
    return np.where(np.diff(ends).round(DIGITS) > 0, ends, nan)


def _marked(entrants: Sequence[Standing], sign: int, differing: Differing | None) -> Iterator[Standing]:
    merit = {standing.name: round(sign * standing.mean, DIGITS) for standing in entrants}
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
