"""The rankings of an experiment. Nothing is computed until it is asked for."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.analysis.inference.designs import Inference, Trial, over_data_sets
from reportgen.analysis.inference.families import families
from reportgen.analysis.inference.ranking import Ranking, Standing, placed
from reportgen.analysis.prose.words import counted, listing
from reportgen.analysis.scores.averages import GAPS, PLACE, Averages, average
from reportgen.analysis.scores.metrics import METRICS
from reportgen.analysis.scores.scores import Scores
from reportgen.results.records import DEFAULTS, Setting

SETTING = list(Setting._fields)


class Scoreboard(Scores):
    @cached_property
    def ranked(self) -> pd.DataFrame:
        """The rows that rankings use: defaults, at each task's largest size.

        The best of a sweep was chosen on the test rows.
        """
        rows = self.index[self.index.params == DEFAULTS]
        return rows[rows["size"] == rows.groupby(["reported", "data", "task"])["size"].transform("max")]

    @cached_property
    def fitted(self) -> pd.DataFrame:
        """Those of them that have predictions."""
        return self.ranked[~self.ranked.reported]

    @cached_property
    def focus(self) -> list[str]:
        """The sources that the finding speaks of. Of those that share items, that is only the first."""
        if self.experiment.focus or len(self.experiment.data) < 2:
            return self.experiment.focus or list(self.experiment.data)
        firsts: dict[str, str] = {}
        data = self.results.data.values()
        later = {
            one.source
            for one in data
            if firsts.setdefault(self._families[one.name], one.source) != one.source
        }
        return [source for source in self.experiment.data if source not in later]

    @cached_property
    def focused(self) -> pd.DataFrame:
        """Those that the finding speaks of."""
        data = [data.name for data in self.results.data.values() if data.source in self.focus]
        return self.fitted[self.fitted.data.isin(data)] if len(self.fitted) else self.ranked

    def points(self, rows: pd.DataFrame) -> pd.Series:
        """For each row, the first of its data set's replicates."""
        firsts: dict[str, str] = {}
        names = {data: firsts.setdefault(self.label.point(data), data) for data in self.index.data.unique()}
        return rows.data.astype(str).map(names)

    @cached_property
    def means(self) -> pd.DataFrame:
        """Those of `rankings`, with no tests. The spread is over replicates, or else over repeats."""
        rows = self.fitted if len(self.fitted) else self.ranked
        scores = self.score(rows, [self.deciding_metric(rows)])
        by = ["point", "task", "features", "model", "metric"]
        scores["point"] = self.points(scores)
        averages = average(scores, by, ["features", "model"])
        spreads = averages.means.spread.where(averages.means["count"] > 1)
        means = averages.means.assign(
            spread=spreads.fillna(averages.cases.groupby(by).spread.first().reset_index(drop=True))
        )
        return (
            scores[by]
            .drop_duplicates()
            .merge(means)[[*by, "mean", "spread", "reason"]]
            .fillna({"reason": ""})
        )

    @cached_property
    def standings(self) -> pd.DataFrame:
        """`means` with labels, and the best first."""
        table = self.means.assign(
            **{
                axis: [self.label(axis, value) for value in self.means[axis]]
                for axis in ("point", "features", "model")
            }
        ).rename(columns={"point": "data"})
        merit = table["mean"] * [METRICS[name].sign for name in table.metric]
        return table.iloc[np.lexsort([-merit, table.groupby(["data", "task"], sort=False).ngroup()])]

    def _places(self, rows: pd.DataFrame) -> list[pd.DataFrame]:
        """By data set and task. Replicates stay together, and so do the data sets of reported scores."""
        by = ["reported", self.points(rows).mask(rows.reported, ""), "task"]
        return [place for _, place in rows.groupby(by, sort=False) if self.metrics_of(place)]

    @cached_property
    def rankings(self) -> list[Ranking]:
        return [self.rank(rows) for rows in self._places(self.ranked)]

    @cached_property
    def headline(self) -> Ranking | None:
        return self.rank(self.focused) if self._places(self.focused) else None

    @cached_property
    def headline_parts(self) -> list[Ranking]:
        """The rankings that the headline sums up, if there are several."""
        places = self._places(self.focused)
        return [self.rank(rows) for rows in places] if len(places) > 1 else []

    def every_ranking(self) -> Iterator[Ranking]:
        """In each metric: for each task, and over those that the finding speaks of."""
        subsets = self._places(self.ranked) + ([self.focused] if self.headline_parts else [])
        for rows in subsets:
            yield from (self.rank(rows, metric) for metric in self._exported_metrics(rows))

    def comparisons(self) -> Iterator[Ranking]:
        """Within each data set, task and size, and then the rankings over several of them."""
        defaults = self.index[(self.index.params == DEFAULTS) & ~self.index.reported]
        for _, rows in defaults.groupby(PLACE, sort=False):
            yield from (self.rank(rows, metric) for metric in self.experiment.metrics)
        yield from (ranking for ranking in self.every_ranking() if ranking.units > 1)

    def _exported_metrics(self, rows: pd.DataFrame) -> Sequence[str]:
        return self.metrics_of(rows) if rows.reported.any() else self.experiment.metrics

    def rank(self, rows: pd.DataFrame, metric: str | None = None) -> Ranking:
        """The rows are all computed, or all reported."""
        rows, metric = self.indexed(rows), metric or self.deciding_metric(rows)
        if (key := (metric, rows.index.to_numpy().tobytes())) not in self._rankings:
            averages = average(self.score(rows, [metric]), SETTING, SETTING)
            ranking = self._unplaced(rows, averages, metric)
            settings = [standing.setting for standing in ranking.standings if not standing.reason]
            self._rankings[key] = (
                placed(ranking, self._infer(ranking, settings, rows, averages)) if settings else ranking
            )
        return self._rankings[key]

    @cached_property
    def _rankings(self) -> dict[tuple[str, bytes], Ranking]:
        return {}

    def _unplaced(self, rows: pd.DataFrame, averages: Averages, metric: str) -> Ranking:
        standings, scored = [], averages.cases.dropna(subset="mean")
        for row in averages.means.fillna({"reason": ""}).itertuples():
            setting = Setting(row.features, row.model, row.params)
            names = self.label.setting_name(*setting), self.label.setting(*setting)
            standings.append(Standing(setting, *names, mean=row.mean, spread=row.spread, reason=row.reason))
        units = (scored if len(scored) else averages.cases)[PLACE].drop_duplicates()
        places = set(map(self.label.place, units.data, units.task))
        unit = _noun(units, len(places))
        return Ranking(
            title=places.pop() if len(places) == 1 else f"Mean over {counted(len(units), unit)}",
            data=units.data.iloc[0] if units.data.nunique() == 1 else "",
            task=units.task.iloc[0] if units.task.nunique() == 1 else "",
            size=int(units["size"].max()),
            metric=metric,
            metric_label=self.metric_label(metric, rows),
            reported=bool(rows.reported.any()),
            units=len(units),
            unit=f"{unit}s",
            gaps=_gaps(len(units), averages.left_out, standings, unit),
            spread=f"standard deviation over the {unit if len(units) > 1 else 'repeat'}s",
            standings=tuple(sorted(standings, key=lambda one: one.name)),  # The file's order decides nothing.
        )

    def _infer(
        self, ranking: Ranking, settings: list[Setting], rows: pd.DataFrame, averages: Averages
    ) -> Inference:
        if ranking.units > 1:
            values = averages.cases.dropna(subset="mean").pivot(index=PLACE, columns=SETTING, values="mean")
            known = {} if ranking.reported else self._families
            family = [known.get(data, data) for data in values.index.get_level_values("data")]
            return over_data_sets(
                values[settings].to_numpy(), np.unique(family, return_inverse=True)[1], ranking.unit
            )
        if ranking.reported:
            return Inference(description="No test applies to figures for one data set")
        rows = rows[
            (rows.data == ranking.data) & (rows.task == ranking.task) & (rows["size"] == ranking.size)
        ]
        positions: dict[int, dict[Setting, int]] = {}
        for repeat, position, *setting in zip(
            *(rows[name] for name in ("repeat", "position", *SETTING)), strict=True
        ):
            positions.setdefault(repeat, {})[Setting(*setting)] = position
        split = self.experiment.sources[self.results.data[ranking.data].source].split
        return Trial(
            repeats=[
                self.results.block([own[setting] for setting in settings]) for own in positions.values()
            ],
            metric=METRICS[ranking.metric],
            means=np.array([standing.mean for standing in ranking.standings if not standing.reason]),
            leave_one_out=split.method == "leave_one_out",
            seed=self.experiment.seed,
        ).infer()

    @cached_property
    def _families(self) -> dict[str, str]:
        return families(self.results, self.evidence)


def _noun(units: pd.DataFrame, places: int) -> str:
    """What the units differ in."""
    if units.duplicated(["data", "task"]).any():
        return "result"
    if units.duplicated("data").any():
        return "task"
    return "replicate" if places == 1 < len(units) else "data set"


def _gaps(units: int, left_out: int, standings: Sequence[Standing], unit: str) -> str:
    texts = []
    if left_out:
        every = counted(units + left_out, unit)
        texts.append(
            f"The ranking uses the {units:,} of {every} on which every ranked model has a score. "
            f"It leaves out the {left_out:,} with gaps, and fills in nothing."
        )
    if patchy := [standing.label for standing in standings if standing.reason == GAPS]:
        texts.append(f"Not ranked, for lack of a score on some of the {unit}s: {listing(patchy)}.")
    return " ".join(texts)
