"""The exported tables, in pieces of bounded size, and the one way to write CSV."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from reportgen.analysis.inference.ranking import Ranking
from reportgen.analysis.report import Report
from reportgen.analysis.scores.scores import Scored, by_class, frame, overall, scored
from reportgen.results.records import AXES, Block, Predictions
from reportgen.spec.source import WHOLE

PIECE = 200_000  # rows, roughly
# A spreadsheet runs text that starts with a sign, unless that is all or a number follows.
FORMULA = re.compile(r"(?![-+]((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)?\Z)(\s*[-+=@]|[\t\r])")


def export(report: Report, table: str) -> Iterator[pd.DataFrame]:
    """The first piece is there even if it is empty, for its header."""
    pieces, columns = TABLES[table]
    batches = _batched(pieces(report), len)
    for batch in chain([next(batches, [pd.DataFrame(columns=columns)])], batches):
        piece = pd.concat(batch, ignore_index=True)[columns]
        types = dict.fromkeys(piece.select_dtypes("category"), "str")
        sizes = {"size": piece["size"].astype("Int64").replace(WHOLE, pd.NA)} if "size" in piece else {}
        yield piece.astype(types).assign(**sizes)


def csv_text(table: pd.DataFrame, header: bool = True) -> str:
    """Text that a spreadsheet would run gets an apostrophe in front."""
    safe = pd.DataFrame(
        {i: _inert(column) for i, (_, column) in enumerate(table.reset_index(drop=True).items())}
    )
    names = list(_inert(pd.Series(table.columns, dtype=object))) if header else False
    write = partial(safe.to_csv, index=False, header=names, lineterminator="\n")
    text: str = write()
    # Python 3.11 does not quote a carriage return, which would start a new row.
    return write(quoting=csv.QUOTE_ALL) if "\r" in text else text


def _inert(column: pd.Series) -> pd.Series:
    if column.dtype == "boolean":
        return column.map({True: "true", False: "false"}, na_action="ignore")
    if column.dtype.kind != "O":
        return column
    risky = [value for value in column.unique() if isinstance(value, str) and FORMULA.match(value)]
    return column.astype(object).replace({value: f"'{value}" for value in risky}) if risky else column


def _splits(report: Report) -> Iterator[pd.DataFrame]:
    for task in report.results.tasks.values():
        for splits in _batched(task.splits, lambda split: split.train_size + len(split.test)):
            parts = [rows for split in splits for rows in (split.train, split.test)]
            lengths = list(map(len, parts))
            keys = [(s.size, s.repeat, s.fold, role) for s in splits for role in ("train", "test")]
            rows = pd.DataFrame(keys, columns=["size", "repeat", "fold", "role"]).take(
                np.arange(len(keys)).repeat(lengths)
            )
            yield rows.reset_index(drop=True).assign(
                data=task.data, task=task.name, item=task.items[np.concatenate(parts)]
            )


def _predictions(report: Report) -> Iterator[pd.DataFrame]:
    pieces = _frames(map(_predicted, report.results.blocks()), ["fold", "item", "truth", "predicted"])
    return (piece.rename(columns={"value": "score"}) for piece in pieces)


def _predicted(block: Block) -> Scored:
    """A failed fit has its rows, with nothing predicted."""
    score = np.broadcast_to(block.outputs.get("score", np.nan), block.predicted.shape)
    values = {"truth": block.target.decode(block.truth), "predicted": block.target.decode(block.predicted)}
    return scored(block, values | {"fold": block.fold, "item": block.task.items[block.rows], "value": score})


def _scores(report: Report) -> Iterator[pd.DataFrame]:
    scores = (one for block in report.results.blocks() for one in _scored(report, block, block))
    yield from _frames(scores, ["metric", "class"])
    if len(report.imported):
        yield report.imported


def _fold_scores(report: Report) -> Iterator[pd.DataFrame]:
    folds = ((block, fold) for block in report.results.blocks() for fold in block.folds())
    scores = (one for block, fold in folds for one in _scored(report, block, fold, fold=fold.fold[0]))
    return _frames(scores, ["fold", "metric", "class"])


def _scored(report: Report, block: Block, predictions: Predictions, **columns: Any) -> Iterator[Scored]:
    metrics = report.experiment.all_metrics
    yield overall(block, predictions, metrics, **columns, **{"class": np.array("", dtype=object)})
    yield from by_class(block, predictions, metrics, **columns)


def _frames(scores: Iterable[Scored], names: list[str]) -> Iterator[pd.DataFrame]:
    return (
        frame(batch, [*names, "value"]) for batch in _batched(scores, lambda one: one.columns["value"].size)
    )


def _rankings(report: Report) -> Iterator[pd.DataFrame]:
    for ranking in report.every_ranking():
        rows = pd.DataFrame(vars(standing) | standing.setting._asdict() for standing in ranking.standings)
        yield rows.assign(**_where(report, ranking)).astype({"among_best": "boolean"})


def _comparisons(report: Report) -> Iterator[pd.DataFrame]:
    for ranking in report.comparisons():
        if ranking.test:
            yield pd.DataFrame(map(vars, ranking.pairs)).assign(**_where(report, ranking), test=ranking.test)


def _where(report: Report, ranking: Ranking) -> dict[str, Any]:
    """Replicates are named by their point if there are several, which would otherwise look alike."""
    is_point = ranking.unit == "replicates" and ranking is not report.rank(report.focused, ranking.metric)
    data = ranking.title if is_point else ranking.data
    return {"data": data, "task": ranking.task, "size": ranking.size, "metric": ranking.metric}


def _batched(things: Iterable[Any], rows: Callable[..., int]) -> Iterator[list[Any]]:
    batch, total = [], 0
    for thing in things:
        batch.append(thing)
        total += rows(thing)
        if total >= PIECE:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


TABLES: dict[str, tuple[Callable[[Report], Iterator[pd.DataFrame]], list[str]]] = {
    "splits": (_splits, ["data", "task", "size", "repeat", "fold", "item", "role"]),
    "predictions": (_predictions, [*AXES, "fold", "item", "truth", "predicted", "score"]),
    "scores": (_scores, [*AXES, "metric", "class", "value"]),
    "fold_scores": (_fold_scores, [*AXES, "fold", "metric", "class", "value"]),
    "comparisons": (
        _comparisons,
        [
            "data",
            "task",
            "size",
            "metric",
            "a",
            "b",
            "test",
            "statistic",
            "p",
            "p_adjusted",
            "difference",
            "low",
            "high",
        ],
    ),
    "ranking": (
        _rankings,
        ["data", "task", "metric", "features", "model", "mean", "low", "high", "among_best"],
    ),
}
