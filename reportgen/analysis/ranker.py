"""From a subset of the results to its ranking."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.analysis.designs import Inference, Tests, Trial, over_data_sets
from reportgen.analysis.grid import GAPS, Entrant, Figure, Grid, Unit, grid
from reportgen.analysis.independence import families
from reportgen.analysis.labels import Labels
from reportgen.analysis.metrics import METRICS, Metric
from reportgen.analysis.placing import placed
from reportgen.analysis.predictions import Predictions, aligned
from reportgen.analysis.ranking import Ranking, Standing
from reportgen.analysis.words import counted, listing
from reportgen.results.records import Block
from reportgen.results.store import Results
from reportgen.spec.experiment import Experiment


@dataclass(frozen=True)
class Ranker:
    experiment: Experiment
    results: Results
    labels: Labels
    evidence: pd.DataFrame

    def computed(self, rows: pd.DataFrame, metric: str) -> Ranking:
        """`rows` are of the results' index."""
        blocks: Iterable[Block] = self.results.blocks(rows)
        if all(rows[axis].nunique() == 1 for axis in ("data", "task", "size")):
            blocks = list(blocks)  # The test will need them again.
        table = grid(figure for block in blocks for figure in _figures(block, METRICS[metric]))
        ranking = self._unplaced(table, metric, reported=False)
        if len(table.units) > 1:
            return _across(ranking, table, [self._families[data] for data, _, _ in table.units])
        if not isinstance(blocks, list):
            data, task, size = table.units[0]
            blocks = self.results.blocks(
                rows[(rows.data == data) & (rows.task == task) & (rows["size"] == size)]
            )
        return placed(ranking, self._trial(ranking, blocks).infer()) if table.means else ranking

    def reported(self, rows: pd.DataFrame, metric: str) -> Ranking:
        units = zip(rows.data, rows.task, rows["size"], strict=True)
        entrants = zip(rows.features, rows.model, rows.params, strict=True)
        table = grid(map(Figure, units, entrants, rows.value, rows.reason))
        ranking = self._unplaced(table, metric, reported=True)
        if len(table.units) > 1:
            return _across(ranking, table, [data for data, _, _ in table.units])
        return placed(ranking, Inference(Tests(description="No test applies to figures for one data set")))

    @cached_property
    def _families(self) -> dict[str, str]:
        return families(self.results.data.values(), self.evidence)

    def _unplaced(self, table: Grid, metric: str, reported: bool) -> Ranking:
        # In order of their names, so that the order of the experiment file decides nothing.
        standings = sorted(
            (self._standing(table, key) for key in [*table.means, *table.reasons]), key=lambda one: one.name
        )
        data, tasks, sizes = zip(*table.units, strict=True)
        places = {self.labels.place(*unit[:2]) for unit in table.units}
        unit = _noun(table.units, len(places))
        return Ranking(
            title=places.pop() if len(places) == 1 else f"Mean over {counted(len(data), unit)}",
            data=data[0] if len(set(data)) == 1 else "",
            task=tasks[0] if len(set(tasks)) == 1 else "",
            size=int(max(sizes)),
            metric=metric,
            metric_label=self.labels.metric(
                metric, set() if reported else set(zip(data, tasks, strict=True))
            ),
            reported=reported,
            units=len(data),
            unit=f"{unit}s",
            gaps=_gaps(table, standings, unit),
            spread=f"standard deviation over the {unit if len(data) > 1 else 'repeat'}s",
            standings=tuple(standings),
        )

    def _standing(self, table: Grid, key: Entrant) -> Standing:
        name, label = self.labels.setting_name(*key), self.labels.setting(*key)
        if key in table.reasons:
            return Standing(*key, name, label, reason=table.reasons[key])
        return Standing(*key, name, label, mean=float(table.means[key].mean()), spread=table.spreads[key])

    def _trial(self, ranking: Ranking, blocks: Iterable[Block]) -> Trial:
        rounds: dict[int, list[Block]] = {}
        for block in blocks:
            rounds.setdefault(block.repeat, []).append(block)
        split = self.experiment.sources[self.results.data[ranking.data].source].split
        return Trial(
            task=self.results.tasks[ranking.data, ranking.task],
            size=ranking.size,
            repeats={repeat: aligned(rounds[repeat], _entrants(ranking)) for repeat in sorted(rounds)},
            metric=METRICS[ranking.metric],
            means=np.array([standing.mean for standing in ranking.standings if not standing.reason]),
            leave_one_out=split.method == "leave_one_out",
            seed=self.experiment.seed,
        )


def _figures(block: Block, metric: Metric) -> Iterator[Figure]:
    predictions, unit = Predictions.of(block), (block.task.data, block.task.name, block.size)
    values = metric.values(predictions)
    for setting, value, reason in zip(
        block.settings, values, metric.reasons(predictions, values), strict=True
    ):
        yield Figure(unit, setting[:3], value, reason)


def _entrants(ranking: Ranking) -> list[Entrant]:
    return [(one.features, one.model, one.params) for one in ranking.standings if not one.reason]


def _across(ranking: Ranking, table: Grid, family: Sequence[str]) -> Ranking:
    if not table.means:
        return ranking
    values = np.transpose([table.means[key] for key in _entrants(ranking)])
    codes = np.unique(family, return_inverse=True)[1]
    return placed(ranking, over_data_sets(values, codes, ranking.unit))


def _noun(units: list[Unit], places: int) -> str:
    """What the units differ in."""
    if len({unit[:2] for unit in units}) < len(units):
        return "result"
    if len({unit[0] for unit in units}) < len(units):
        return "task"
    return "replicate" if places == 1 < len(units) else "data set"


def _gaps(table: Grid, standings: Sequence[Standing], unit: str) -> str:
    sentences = []
    if table.left_out:
        every = counted(len(table.units) + table.left_out, unit)
        sentences.append(
            f"The ranking uses the {len(table.units):,} of {every} on which every ranked model has a score. "
            f"It leaves out the {table.left_out:,} with gaps, and fills in nothing."
        )
    if patchy := [standing.label for standing in standings if standing.reason == GAPS]:
        sentences.append(f"Not ranked, for lack of a score on some of the {unit}s: {listing(patchy)}.")
    return " ".join(sentences)
