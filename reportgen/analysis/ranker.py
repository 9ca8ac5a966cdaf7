"""From a subset of the scores to its ranking."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.analysis.designs import Inference, Tests, Trial, over_data_sets
from reportgen.analysis.grid import GAPS, SETTING, UNIT, Grid, grid, summarised
from reportgen.analysis.independence import families
from reportgen.analysis.labels import Labels, setting_name
from reportgen.analysis.metrics import METRICS
from reportgen.analysis.placing import placed
from reportgen.analysis.predictions import Predictions, side_by_side
from reportgen.analysis.ranking import Ranking, Standing
from reportgen.analysis.words import counted, listing
from reportgen.results.records import Block, Floats
from reportgen.results.store import Results
from reportgen.spec.experiment import Experiment

Unit = tuple[str, str, int]


@dataclass(frozen=True)
class Ranker:
    experiment: Experiment
    results: Results
    labels: Labels
    evidence: pd.DataFrame
    blocks: Callable[[pd.DataFrame], Iterable[Block]]

    def rank(self, scores: pd.DataFrame, metric: str, with_features: bool) -> Ranking:
        reported = "class" in scores
        table = grid(summarised(scores, [*UNIT, *SETTING]).reset_index())
        # In order of their names, so that the order of the experiment file decides nothing.
        standings = sorted(self._standings(table, with_features), key=lambda standing: standing.name)
        settings = [(one.features, one.model, one.params) for one in standings if not one.reason]
        unit = self._unit(table.units, reported)
        data, task, size = zip(*table.units, strict=True)
        ranking = Ranking(
            title=self._title(table.units, unit),
            data=data[0] if len(set(data)) == 1 else "",
            task=task[0] if len(set(task)) == 1 else "",
            size=int(max(size)),
            metric=metric,
            metric_label=self.labels.metric(metric, set() if reported else set(zip(data, task, strict=True))),
            reported=reported,
            units=len(table.units),
            unit=f"{unit}s",
            gaps=_gaps(table, standings, unit),
            spread=f"standard deviation over the {unit if len(table.units) > 1 else 'repeat'}s",
            standings=tuple(standings),
        )
        if not settings:
            return ranking
        values = np.transpose([table.means[setting] for setting in settings])
        if len(table.units) > 1:
            keys = data if reported else [self._families[name] for name in data]
            return placed(ranking, over_data_sets(values, np.unique(keys, return_inverse=True)[1], unit))
        if reported:
            return placed(
                ranking, Inference(Tests(description="No test applies to figures for one data set"))
            )
        rows = scores[(scores.data == data[0]) & (scores.task == task[0]) & (scores["size"] == size[0])]
        return placed(ranking, self._trial(rows, settings, metric, values[0]).infer())

    @cached_property
    def _families(self) -> dict[str, str]:
        return families(self.results.data.values(), self.evidence)

    def _standings(self, table: Grid, with_features: bool) -> list[Standing]:
        def standing(setting: tuple[str, str, str]) -> Standing:
            names = setting_name(*setting, with_features), self.labels.setting(*setting, with_features)
            return Standing(*setting, *names, reason=table.reasons.get(setting, ""))

        return [
            *(
                replace(standing(key), mean=float(row.mean()), spread=table.spreads[key])
                for key, row in table.means.items()
            ),
            *map(standing, table.reasons),
        ]

    def _trial(
        self, rows: pd.DataFrame, settings: list[tuple[str, str, str]], metric: str, means: Floats
    ) -> Trial:
        rounds: dict[int, list[Block]] = {}
        for block in self.blocks(rows):
            rounds.setdefault(block.repeat, []).append(block)
        repeats: dict[int, Predictions] = {
            repeat: side_by_side(rounds[repeat], settings) for repeat in sorted(rounds)
        }
        split = self.experiment.sources[self.results.data[block.task.data].source].split
        alone = split.method == "leave_one_out"
        return Trial(block.task, block.size, repeats, METRICS[metric], means, alone, self.experiment.seed)

    def _unit(self, units: list[Unit], reported: bool) -> str:
        data = {name for name, _, _ in units}
        if len({unit[:2] for unit in units}) < len(units):
            return "result"
        if len(data) < len(units):
            return "task"
        replicated = not reported and len(units) > 1 and len(set(map(self.labels.point, data))) == 1
        return "replicate" if replicated else "data set"

    def _title(self, units: list[Unit], unit: str) -> str:
        places = {self.labels.place(data, task) for data, task, _ in units}
        return places.pop() if len(places) == 1 else f"Mean over {counted(len(units), unit)}"


def _gaps(table: Grid, standings: Sequence[Standing], unit: str) -> str:
    sentences = []
    if table.left_out:
        kept, every = len(table.units), counted(len(table.units) + table.left_out, unit)
        sentences.append(
            f"Only the {kept:,} of {every} on which every ranked model has a score are used. "
            f"The other {table.left_out:,} {'has' if table.left_out == 1 else 'have'} gaps, which were not filled in."
        )
    if patchy := [standing.label for standing in standings if standing.reason == GAPS]:
        sentences.append(f"Not ranked, for lack of a score on some of the {unit}s: {listing(patchy)}.")
    return " ".join(sentences)
