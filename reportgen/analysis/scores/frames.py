"""Blocks of predictions to long frames of scores."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.analysis.scores.metrics import METRICS
from reportgen.results.records import AXES, Block, Predictions, Setting, partition

SCORE = ["metric", "value", "reason"]
TEXT_AXES = ["data", "task", "features", "model", "params"]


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
    settings = pd.DataFrame([setting for one in scores for setting in one.settings])
    heights, widths = np.transpose([one.columns["value"].shape for one in scores])
    shared = pd.DataFrame([one.axes for one in scores]).take(np.arange(len(scores)).repeat(heights))
    axes = shared.reset_index(drop=True).join(settings)[AXES].astype(dict.fromkeys(TEXT_AXES, "category"))
    rows = axes.take(np.arange(len(axes)).repeat(widths.repeat(heights))).reset_index(drop=True)
    for name in names:
        column = np.concatenate([one.flat(name) for one in scores])
        rows[name] = pd.Categorical(column) if column.dtype == object else column
    return rows
