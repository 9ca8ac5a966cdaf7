"""Classes that are too small or too large, and what was left out."""

from collections.abc import Iterator

import numpy as np

from reportgen.analysis.checks.leaks import IDENTIFIERS, named_columns
from reportgen.analysis.checks.note import Case, Fix, Note, in_design, in_source, note, quoted, source_of
from reportgen.analysis.inference.scoreboard import Scoreboard
from reportgen.analysis.prose.words import counted, listing, percent
from reportgen.columns import LeftOut
from reportgen.results.records import TOO_FEW_NEGATIVES, Data, Ints, Task

IMBALANCED = 0.8  # the largest class's share


def imbalance(board: Scoreboard) -> Iterator[Note]:
    metrics = list(dict.fromkeys(["balanced_accuracy", *board.experiment.metrics]))
    cases = []
    for task in board.results.tasks.values() if board.metric == "accuracy" else ():
        counts = np.bincount(task.truth)
        if (share := counts.max() / counts.sum()) >= IMBALANCED:
            largest = task.target.classes[counts.argmax()]
            sentence = f"The class “{largest}” has {percent(share)} of the items"
            cases.append(Case(task.data, task.name, sentence, Fix("metrics", metrics)))
    meaning = "Always predicting it gets that accuracy, so the ranking says little about the smaller classes."
    return note(board, "Accuracy ranks an imbalanced task", cases, meaning)


def small_classes(board: Scoreboard) -> Iterator[Note]:
    cases = []
    for task in board.results.tasks.values():
        counts, folds = np.bincount(task.truth), len(task.folds)
        small = np.flatnonzero((counts > 0) & (counts < folds))
        if len(small) and source_of(board, task.data).split.method == "kfold":
            sizes = listing(
                f"{quoted([task.target.classes[i]])} has {counted(counts[i], 'item')}" for i in small
            )
            fewest = int(counts[small].min())
            fix = (
                in_design(board, task.data, "split", folds=fewest)
                if fewest > 1
                else _without(board, task, small)
            )
            cases.append(Case(task.data, task.name, f"There are {folds} folds, but {sizes}", fix))
    meaning = "Some folds test none of such a class, and its scores rest on very few items."
    return note(board, "A class has fewer items than folds", cases, meaning)


def unseen_classes(board: Scoreboard) -> Iterator[Note]:
    cases = []
    for task in board.results.tasks.values():
        if len(unseen := _unseen(task)):
            sentence = f"A training set has no item of {quoted(task.target.classes[i] for i in unseen)}"
            cases.append(Case(task.data, task.name, sentence, _without(board, task, unseen)))
    meaning = "No model can predict a class that it has not seen, so those test items count as missed."
    return note(board, "A class is missing from a training set", cases, meaning)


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


def rows_left_out(board: Scoreboard) -> Iterator[Note]:
    """What `where` and `require` leave out was asked for, and is only counted on the Methods page."""
    cases = []
    for data in board.results.data.values():
        required = source_of(board, data.name).require
        if (count := data.left_out.get("no label")) and data.target not in required:
            fix = in_source(board, data.name, "require", [*required, data.target])
            cases.append(Case(data.name, "", f"{counted(count, 'row')} had no label", fix))
    meaning = "The scores are those of the other rows. Fill in the labels, or confirm with `require`."
    return note(board, "Rows were left out", cases, meaning)


def columns_left_out(board: Scoreboard) -> Iterator[Note]:
    cases = []
    for data in board.results.data.values():
        if skipped := _skipped(board, data):
            fix = in_source(board, data.name, "drop", [*source_of(board, data.name).drop, *skipped])
            sentence = listing((f"{quoted([name])} {reason}" for name, reason in skipped.items()), 8)
            cases.append(Case(data.name, "", sentence, fix))
    meaning = (
        "Automatic features skip such columns. Name one in a feature set to use it, or confirm with `drop`."
    )
    return note(board, "Columns were left out", cases, meaning)


def _skipped(board: Scoreboard, data: Data) -> dict[str, str]:
    experiment = board.experiment
    if not any(features.is_automatic for features in experiment.feature_sets(data.source).values()):
        return {}
    used = {
        *named_columns(board, data.name),
        *experiment.sources[data.source].slices,
        *experiment.publish.columns,
    }
    unasked = (*IDENTIFIERS, LeftOut.EMPTY, LeftOut.CONSTANT)
    return {c.name: c.left_out for c in data.columns if c.left_out in unasked and c.name not in used}


def sampled_positives(board: Scoreboard) -> Iterator[Note]:
    cases = []
    for task in board.results.tasks.values():
        if count := task.left_out.get(TOO_FEW_NEGATIVES):
            negatives, kept = np.bincount(task.truth, minlength=2).tolist()
            fix = in_design(board, task.data, "tasks", negatives_per_positive=[])
            sentence = f"Only {kept:,} of {kept + count:,} positives face {counted(negatives, 'negative')}"
            cases.append(Case(task.data, task.name, sentence, fix))
    meaning = "There are too few negatives for the ratio that `negatives_per_positive` asks for."
    return note(board, "Positives were sampled down", cases, meaning)
