"""Classes that are too small or too large, and what was left out."""

from collections.abc import Iterator

import numpy as np

from reportgen.analysis.checks.leaks import IDENTIFIERS, named_columns
from reportgen.analysis.checks.note import Case, Fix, check, in_design, in_source, quoted, source_of
from reportgen.analysis.inference.scoreboard import Scoreboard
from reportgen.analysis.prose.words import counted, listing, percent
from reportgen.columns import LeftOut
from reportgen.results.records import TOO_FEW_NEGATIVES, Ints, Task

IMBALANCED = 0.8  # the largest class's share


@check(
    "Accuracy ranks an imbalanced task",
    "Always predicting it gets that accuracy, so the ranking says little about the smaller classes.",
)
def imbalance(board: Scoreboard) -> Iterator[Case]:
    fix = Fix("metrics", list(dict.fromkeys(["balanced_accuracy", *board.experiment.metrics])))
    for task in board.results.tasks.values() if board.metric == "accuracy" else ():
        shares = np.bincount(task.truth) / len(task.truth)
        if shares.max() >= IMBALANCED:
            name, share = task.target.classes[shares.argmax()], percent(shares.max())
            yield Case(task.data, task.name, f"The class “{name}” has {share} of the items", fix)


@check(
    "A class has fewer items than folds",
    "Some folds test none of such a class, and its scores rest on very few items.",
    "classification",
)
def small_classes(board: Scoreboard) -> Iterator[Case]:
    for task in board.results.tasks.values():
        counts, folds = np.bincount(task.truth), len(task.folds)
        small = np.flatnonzero((counts > 0) & (counts < folds))
        if len(small) and source_of(board, task.data).split.method == "kfold":
            sizes = listing(f"“{task.target.classes[i]}” has {counted(counts[i], 'item')}" for i in small)
            fewer = in_design(board, task.data, "split", folds=int(counts[small].min()))
            fix = fewer if counts[small].min() > 1 else _without(board, task, small)
            yield Case(task.data, task.name, f"There are {folds} folds, but {sizes}", fix)


@check(
    "A class is missing from a training set",
    "No model can predict a class that it has not seen, so those test items count as missed.",
    "classification",
)
def unseen_classes(board: Scoreboard) -> Iterator[Case]:
    for task in board.results.tasks.values():
        if len(unseen := _unseen(task)):
            sentence = f"A training set has no item of {quoted(task.target.classes[i] for i in unseen)}"
            yield Case(task.data, task.name, sentence, _without(board, task, unseen))


def _unseen(task: Task) -> Ints:
    """A training set of any size has each class of the available rows."""
    counts = np.bincount(task.truth)
    apart = (task.truth[split.apart] for split in task.splits if split.size == task.splits[0].size)
    return np.flatnonzero(
        sum(np.bincount(truth, minlength=len(counts)) == counts for truth in apart) * counts
    )


def _without(board: Scoreboard, task: Task, classes: Ints) -> Fix | None:
    """Keep the other classes, under their names in the data."""
    source = source_of(board, task.data)
    kept = [name for code, name in enumerate(task.target.classes) if code not in classes]
    if source.tasks or source.generate or not 2 <= len(kept) <= 30:
        return None
    renamed = [old for old, new in source.classes.items() if new in kept]
    names = [name for name in kept if name not in source.classes.values()] + renamed
    return in_source(board, task.data, "where", source.where | {board.results.data[task.data].target: names})


@check(
    "Rows were left out", "The scores are of the other rows. Fill in the labels, or confirm with `require`."
)
def rows_left_out(board: Scoreboard) -> Iterator[Case]:
    """What `where` and `require` leave out was asked for, and is only counted on the Methods page."""
    for data in board.results.data.values():
        required = source_of(board, data.name).require
        if (count := data.left_out.get("no label")) and data.target not in required:
            fix = in_source(board, data.name, "require", [*required, data.target])
            yield Case(data.name, "", f"{counted(count, 'row')} had no label", fix)


@check(
    "Columns were left out",
    "Automatic features skip such columns. Name one in a feature set to use it, or confirm with `drop`.",
)
def columns_left_out(board: Scoreboard) -> Iterator[Case]:
    experiment, unasked = board.experiment, (*IDENTIFIERS, LeftOut.EMPTY, LeftOut.CONSTANT)
    for data in board.results.data.values():
        source = experiment.sources[data.source]
        used = {*named_columns(board, data.name), *source.slices, *experiment.publish.columns}
        skipped = {c.name: c.left_out for c in data.columns if c.left_out in unasked and c.name not in used}
        if skipped and any(one.is_automatic for one in experiment.feature_sets(data.source).values()):
            sentence = listing((f"“{name}” {reason}" for name, reason in skipped.items()), 8)
            yield Case(data.name, "", sentence, in_source(board, data.name, "drop", [*source.drop, *skipped]))


@check(
    "Positives were sampled down", "There are too few negatives for the ratio in `negatives_per_positive`."
)
def sampled_positives(board: Scoreboard) -> Iterator[Case]:
    for task in board.results.tasks.values():
        if count := task.left_out.get(TOO_FEW_NEGATIVES):
            negatives, kept = np.bincount(task.truth, minlength=2).tolist()
            fix = in_design(board, task.data, "tasks", negatives_per_positive=[])
            sentence = f"Only {kept:,} of {kept + count:,} positives face {counted(negatives, 'negative')}"
            yield Case(task.data, task.name, sentence, fix)
