"""A ranking: the one result that prose, table and chart are made from."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import nan
from typing import Literal

from reportgen.analysis.inference.significance import Friedman
from reportgen.results.records import Setting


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
