"""The scores of an experiment. Those reported from elsewhere are rows like any other, with a flag."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.analysis.prose.labels import Labels
from reportgen.analysis.scores.averages import NO_FIGURE
from reportgen.analysis.scores.metrics import METRICS
from reportgen.results.read import Results
from reportgen.results.records import AXES, Block, Evidence, Predictions, Setting, partition
from reportgen.spec.experiment import BASELINE, NO_FEATURES, Experiment
from reportgen.targets.registry import TARGETS

SCORE = ["metric", "value", "reason"]
TEXT_AXES = ["data", "task", "features", "model", "params"]
KEY = [*AXES, "reported"]


@dataclass(frozen=True, eq=False)
class Scored:
    """Scores of a block, which can be let go."""

    axes: dict[str, Any]  # those that its settings share
    settings: Sequence[Setting]
    columns: dict[str, Any]  # each broadcasts to `value`, which has a row for each setting

    def flat(self, column: str) -> NDArray[Any]:
        return np.broadcast_to(self.columns[column], self.columns["value"].shape).ravel()


def overall(block: Block, predictions: Predictions, metrics: Sequence[str], **columns: Any) -> Scored:
    values = [METRICS[name].values(predictions) for name in metrics]
    reasons = [METRICS[name].reasons(predictions, row) for name, row in zip(metrics, values, strict=True)]
    columns |= {"metric": _texts(metrics), "value": np.transpose(values), "reason": np.transpose(reasons)}
    return scored(block, columns)


def by_class(
    block: Block, predictions: Predictions, metrics: Sequence[str], **columns: Any
) -> Iterator[Scored]:
    classes = block.target.classes
    for metric in (METRICS[name] for name in metrics if METRICS[name].per_class):
        values = metric.values(predictions, by_class=True)
        own = {
            "metric": _texts([metric.name]),
            "value": values,
            "reason": metric.reasons(predictions, values),
        }
        own |= {"class": _texts(classes), "items": np.bincount(predictions.truth, minlength=len(classes))}
        yield scored(block, columns | own)


def by_slice(block: Block, values: pd.Series, metrics: Sequence[str]) -> Iterator[Scored]:
    """`values` holds the slice of each item."""
    codes, names = pd.factorize(values.reindex(block.task.items[block.rows], fill_value=""), sort=True)
    for name, part in zip(names, partition(codes), strict=True):
        yield overall(block, block.take(part), metrics, slice=_texts([name]), items=len(part))


def _texts(texts: Sequence[str]) -> NDArray[np.object_]:
    """As objects, so that a million rows share a few strings."""
    return np.array(texts, dtype=object)


def scored(block: Block, columns: dict[str, Any]) -> Scored:
    axes = {"data": block.task.data, "task": block.task.name, "size": block.size, "repeat": block.repeat}
    return Scored(axes, block.settings, columns)


def frame(scores: Iterable[Scored], names: Sequence[str] = SCORE) -> pd.DataFrame:
    """The axes and the named columns. Text is categorical."""
    scores = list(scores)
    if not scores:
        return pd.DataFrame(columns=[*AXES, *names]).astype({"size": int, "repeat": int, "value": float})
    heights, widths = np.transpose([one.columns["value"].shape for one in scores])
    settings = zip(*(setting for one in scores for setting in one.settings), strict=True)
    columns = {
        axis: _column(values).repeat(widths.repeat(heights))
        for axis, values in zip(Setting._fields, settings, strict=True)
    }
    columns |= {
        axis: _column([one.axes[axis] for one in scores]).repeat(heights * widths) for axis in scores[0].axes
    }
    columns |= {name: _column(np.concatenate([one.flat(name) for one in scores])) for name in names}
    return pd.DataFrame({name: columns[name] for name in (*AXES, *names)}, copy=False)


def _column(values: Any) -> Any:
    array = np.asarray(values, dtype=object if len(values) and isinstance(values[0], str) else None)
    return pd.Categorical(array) if array.dtype == object else array


class Scores:
    """Wherever a method takes `rows`, any frame with the columns `KEY` serves, such as part of `scores`."""

    def __init__(self, experiment: Experiment, results: Results) -> None:
        self.experiment, self.results = experiment.resolved(results.manifest.defaults), results
        self.target = TARGETS[results.manifest.defaults.problem]
        self.metric: str = self.experiment.metrics[0]

    @cached_property
    def imported(self) -> pd.DataFrame:
        """The table that `scores` names."""
        table = self.results.table("reported").reindex(columns=[*AXES, "metric", "class", "value"])
        return table.assign(reason=np.where(table.value.isna(), NO_FIGURE, ""), reported=True)

    @cached_property
    def index(self) -> pd.DataFrame:
        """A row for each setting, size and repeat. Those of `results.index` come first."""
        index = _stacked(self.results.index.assign(reported=False), self.imported[KEY].drop_duplicates())
        return index.assign(position=index.index)

    @cached_property
    def label(self) -> Labels:
        sets = self.index[self.index.features != NO_FEATURES].groupby("reported").features.nunique()
        return Labels(self.experiment, self.results, with_features=bool((sets > 1).any()))

    def metric_label(self, metric: str, rows: pd.DataFrame | None = None) -> str:
        tasks = (
            self.results.tasks
            if rows is None
            else self._computed(rows)[["data", "task"]].itertuples(index=False)
        )
        return self.label.metric(metric, set(tasks))

    def levels(self, axis: str, reported: bool) -> list[str]:
        """The feature sets or models, in the order of the file that names them."""
        if reported:
            return list(self.imported[axis].unique())
        return list(self.experiment.features) if axis == "features" else [*self.experiment.models, BASELINE]

    @cached_property
    def evidence(self) -> pd.DataFrame:
        return self.results.table("evidence").reindex(columns=["data", *Evidence._fields])

    @cached_property
    def scores(self) -> pd.DataFrame:
        reported = self.imported[self.imported["class"] == ""].drop(columns="class")
        return _stacked(self.score(self.index[~self.index.reported], self.experiment.all_metrics), reported)

    def blocks(self, rows: pd.DataFrame) -> Iterator[Block]:
        return self.results.blocks(self.indexed(self._computed(rows)))

    def metrics_of(self, rows: pd.DataFrame) -> list[str]:
        """Those in which these rows can be scored."""
        if not rows.reported.any():
            return list(METRICS)
        return list(self._reported(rows).query("`class` == ''").metric.unique())

    def deciding_metric(self, rows: pd.DataFrame) -> str:
        """The experiment's first, or else the first that these rows have."""
        metrics = self.metrics_of(rows)
        return metrics[0] if metrics and self.metric not in metrics else self.metric

    def score(self, rows: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
        computed = frame(overall(block, block, metrics) for block in self.blocks(rows))
        return self._with_reported(computed, rows, metrics, by_class=False)

    def class_scores(self, rows: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
        scores = (one for block in self.blocks(rows) for one in by_class(block, block, metrics))
        computed = frame(scores, ["class", "items", *SCORE])
        return self._with_reported(computed, rows, metrics, by_class=True)

    def slice_scores(self, rows: pd.DataFrame, column: str, metrics: Sequence[str]) -> pd.DataFrame:
        table = self.results.table("slices").reindex(columns=["data", "column", "item", "value"])
        values = {
            data: own.set_index("item").value for data, own in table[table.column == column].groupby("data")
        }
        blocks = self.blocks(rows[rows.data.isin(values)])
        scores = (one for block in blocks for one in by_slice(block, values[block.task.data], metrics))
        return frame(scores, ["slice", "items", *SCORE]).assign(reported=False)

    def indexed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The same rows as `index` has them."""
        found = (
            rows["position"]
            if "position" in rows
            else self._keys.get_indexer(pd.MultiIndex.from_frame(rows[KEY]))
        )
        positions = np.unique(found)
        return self.index.iloc[positions[positions >= 0]]

    @cached_property
    def _keys(self) -> pd.MultiIndex:
        return pd.MultiIndex.from_frame(self.index[KEY])

    def _computed(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows[~rows.reported]

    def _reported(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.imported.merge(rows[KEY].drop_duplicates())

    def _with_reported(
        self, computed: pd.DataFrame, rows: pd.DataFrame, metrics: Sequence[str], by_class: bool
    ) -> pd.DataFrame:
        computed = computed.assign(reported=False)
        if not rows.reported.any():
            return computed
        reported = self._reported(rows)
        reported = reported[reported.metric.isin(metrics) & ((reported["class"] != "") == by_class)]
        return _stacked(computed, reported.reindex(columns=computed.columns))


def _stacked(computed: pd.DataFrame, reported: pd.DataFrame) -> pd.DataFrame:
    if reported.empty:
        return computed
    both = pd.concat(
        [computed, reported] if len(computed) else [reported.reindex(columns=computed.columns)],
        ignore_index=True,
    )
    return both.astype({axis: pd.CategoricalDtype(both[axis].unique()) for axis in TEXT_AXES})


def is_baseline(rows: pd.DataFrame) -> pd.Series:
    return (rows["model"] == BASELINE) & (rows["features"] == NO_FEATURES)
