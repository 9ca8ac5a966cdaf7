"""The one object that prose, tables and charts all come from. Nothing is computed until it is asked for."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.analysis import scoring
from reportgen.analysis.checks.note import Note
from reportgen.analysis.checks.registry import notes
from reportgen.analysis.evidence import Evidence
from reportgen.analysis.findings import Finding, finding
from reportgen.analysis.grid import NO_FIGURE, summarised
from reportgen.analysis.labels import Labels
from reportgen.analysis.metrics import METRICS
from reportgen.analysis.predictions import Predictions
from reportgen.analysis.ranker import Ranker
from reportgen.analysis.ranking import Ranking
from reportgen.results.records import AXES, DEFAULTS, Block
from reportgen.results.store import Results
from reportgen.spec.experiment import NO_FEATURES, Experiment


class Report:
    """Wherever a method takes `rows`, any frame with the axes serves, such as a subset of `scores`."""

    def __init__(self, experiment: Experiment, results: Results) -> None:
        self.experiment, self.results = experiment, results
        self.metric: str = experiment.main_metrics[0]
        self._rankings: dict[tuple[str, bytes], Ranking] = {}

    @cached_property
    def label(self) -> Labels:
        sets = (set(rows.features.unique()) - {NO_FEATURES} for rows in (self.results.index, self.reported))
        return Labels(self.experiment, self.results, with_features=max(map(len, sets)) > 1)

    def metric_label(self, metric: str, rows: pd.DataFrame | None = None) -> str:
        tasks = self.results.tasks if rows is None else zip(rows.data, rows.task, strict=True)
        return self.label.metric(metric, set(tasks))

    def setting_label(self, features: str, model: str, params: str = DEFAULTS) -> str:
        return self.label.setting(features, model, params)

    @cached_property
    def evidence(self) -> pd.DataFrame:
        """What `run` found in the data, for the method checks."""
        return self.results.table("evidence").reindex(columns=["data", *Evidence._fields])

    # Scores

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self.score(self.results.index, self.experiment.all_metrics)

    @cached_property
    def reported(self) -> pd.DataFrame:
        table = self.results.table("reported").reindex(columns=[*AXES, "metric", "class", "value"])
        return table.assign(reason=np.where(table.value.isna(), NO_FIGURE, ""))

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """The rows of the index that rankings use."""
        return _rankable(self.results.index)

    def blocks(self, rows: pd.DataFrame) -> Iterator[Block]:
        return self.results.blocks(self._indexed(rows))

    def score(self, rows: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
        return scoring.frame(
            scoring.overall(block, Predictions.of(block), metrics) for block in self.blocks(rows)
        )

    def class_scores(self, rows: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
        blocks = self.blocks(rows)
        scores = (one for block in blocks for one in scoring.by_class(block, Predictions.of(block), metrics))
        return scoring.frame(scores, ["class", "items", *scoring.SCORE])

    def slice_scores(self, rows: pd.DataFrame, column: str, metrics: Sequence[str]) -> pd.DataFrame:
        table = self.results.table("slices").reindex(columns=["data", "column", "item", "value"])
        values = {
            data: part.set_index("item").value for data, part in table[table.column == column].groupby("data")
        }
        blocks = self.blocks(rows[rows.data.isin(values)])
        scores = (
            one for block in blocks for one in scoring.by_slice(block, values[block.task.data], metrics)
        )
        return scoring.frame(scores, ["slice", "items", *scoring.SCORE])

    @cached_property
    def _axes(self) -> pd.MultiIndex:
        return pd.MultiIndex.from_frame(self.results.index[AXES])

    def _indexed(self, rows: pd.DataFrame) -> pd.DataFrame:
        positions = np.unique(self._axes.get_indexer(pd.MultiIndex.from_frame(rows[AXES])))
        return self.results.index.iloc[positions[positions >= 0]]

    # Rankings

    @cached_property
    def ranked_scores(self) -> pd.DataFrame:
        """The first metric of `ranked`, or else of the reported figures."""
        return self.score(self.ranked, [self.metric]) if len(self.ranked) else self._reported_scores

    @cached_property
    def _reported_scores(self) -> pd.DataFrame:
        overall = self.reported[self.reported["class"] == ""]
        metric = next((name for name in [self.metric, *overall.metric] if (overall.metric == name).any()), "")
        return _rankable(overall[overall.metric == metric])

    @cached_property
    def standings(self) -> pd.DataFrame:
        """Labels and means, with no tests. The spread is over the replicates, or else over the repeats."""
        columns = ["data", "task", "features", "model", "metric"]
        cells = summarised(self.ranked_scores, columns).reset_index()
        cells["data"] = [self.label.point(data) for data in cells.data]
        table = summarised(cells.rename(columns={"mean": "value"}), columns)
        table["spread"] = table.spread.fillna(cells.groupby(columns, observed=True, sort=False).spread.mean())
        table = table.reset_index()
        for axis in ("features", "model"):
            table[axis] = [self.label(axis, value) for value in table[axis]]
        merit = table["mean"] * [METRICS[name].sign for name in table.metric]
        place = table.groupby(["data", "task"], observed=True, sort=False).ngroup()
        return table.iloc[np.lexsort([-merit, place])].reset_index(drop=True)

    def rank(self, rows: pd.DataFrame, metric: str) -> Ranking:
        """Rows of `reported` are known by their `class` column, and are ranked among themselves."""
        if "class" in rows:
            rows = rows[(rows.metric == metric) & (rows["class"] == "")]
            return self._ranker.reported(rows, metric)
        rows = self._indexed(rows)
        if (key := (metric, rows.index.to_numpy().tobytes())) not in self._rankings:
            self._rankings[key] = self._ranker.computed(rows, metric)
        return self._rankings[key]

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self.experiment, self.results, self.label, self.evidence)

    @cached_property
    def _places(self) -> list[pd.DataFrame]:
        """`ranked`, by data set and task. Replicates stay together."""
        points = np.array([self.label.point(data) for data in self.ranked.data])
        return [part for _, part in self.ranked.groupby([points, "task"], observed=True, sort=False)]

    @cached_property
    def focused(self) -> pd.DataFrame:
        """The rows of `ranked` that the finding speaks of."""
        focus = self.experiment.focus or self.experiment.data
        return self.ranked[
            self.ranked.data.isin([d.name for d in self.results.data.values() if d.source in focus])
        ]

    @cached_property
    def _focused_places(self) -> list[pd.DataFrame]:
        return [part for part in self._places if part.index[0] in self.focused.index]

    @cached_property
    def headline_parts(self) -> list[Ranking]:
        """The rankings that the headline sums up, if there are several."""
        return [self.rank(part, self.metric) for part in self._focused_places] if self.overall else []

    @cached_property
    def rankings(self) -> list[Ranking]:
        return [self.rank(part, self.metric) for part in self._places]

    @cached_property
    def overall(self) -> Ranking | None:
        return self.rank(self.focused, self.metric) if len(self._focused_places) > 1 else None

    @cached_property
    def reported_rankings(self) -> list[Ranking]:
        parts = self._reported_scores.groupby("task", observed=True, sort=False)
        return [self.rank(part, part.metric.iloc[0]) for _, part in parts]

    @cached_property
    def headline(self) -> Ranking | None:
        if len(self.ranked):
            return self.rank(self.focused, self.metric)
        scores = self._reported_scores
        return self.rank(scores, scores.metric.iloc[0]) if len(scores) else None

    def comparisons(self) -> Iterator[Ranking]:
        """Within each data set, task and size, then across data sets, then of the reported figures."""
        defaults = self.results.index[self.results.index.params == DEFAULTS]
        subsets = [part for _, part in defaults.groupby(["data", "task", "size"], observed=True, sort=False)]
        subsets += [part for part in self._places if part.data.nunique() > 1]
        subsets += [self.focused] * (len(self._focused_places) > 1)
        yield from (self.rank(rows, metric) for rows in subsets for metric in self.experiment.main_metrics)
        reported = _rankable(self.reported[self.reported["class"] == ""])
        for (metric, _), rows in reported.groupby(["metric", "task"], observed=True, sort=False):
            yield self.rank(rows, metric)

    # Words

    @cached_property
    def finding(self) -> Finding:
        return finding(self)

    @cached_property
    def notes(self) -> list[Note]:
        return notes(self)


def _rankable(rows: pd.DataFrame) -> pd.DataFrame:
    """Defaults at each task's largest size. The best of a sweep was chosen on the test rows."""
    rows = rows[rows.params == DEFAULTS]
    return rows[rows["size"] == rows.groupby(["data", "task"], observed=True)["size"].transform("max")]
