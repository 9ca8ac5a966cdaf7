"""Classes that are too small or too large, and what was left out."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from reportgen.analysis.checks.fixes import Fix, in_design, in_source, source_of
from reportgen.analysis.checks.leaks import feature_sets, named_columns
from reportgen.analysis.checks.note import Case, Note, note, quoted
from reportgen.analysis.words import counted, listing, percent
from reportgen.columns import AMONG_SPARSE, NEEDS_STEPS, NOT_THE_TEXT, SPLITS_ROWS
from reportgen.results.records import Data, Ints, Task

if TYPE_CHECKING:
    from reportgen.analysis.report import Report

IMBALANCED = 0.8  # the largest class's share


def imbalance(report: "Report") -> Iterator[Note]:
    metrics = list(dict.fromkeys(["balanced_accuracy", *report.experiment.main_metrics]))
    cases = []
    for task in report.results.tasks.values() if report.metric == "accuracy" else ():
        counts = np.bincount(task.truth)
        if (share := counts.max() / counts.sum()) >= IMBALANCED:
            sentence = (
                f"The class {quoted([task.classes[counts.argmax()]])} has {percent(share)} of the items"
            )
            cases.append(Case(task.data, task.name, sentence, Fix("metrics", metrics)))
    meaning = "Always predicting it gets that accuracy, so the ranking says little about the smaller classes."
    return note(report, "Accuracy ranks an imbalanced task", cases, meaning)


def small_classes(report: "Report") -> Iterator[Note]:
    cases = []
    for task in report.results.tasks.values():
        counts, folds = np.bincount(task.truth), len(next(iter(task.rounds.values())))
        small = np.flatnonzero((counts > 0) & (counts < folds))
        if len(small) and source_of(report, task.data).split.method == "kfold":
            sizes = listing(f"{quoted([task.classes[i]])} has {counted(counts[i], 'item')}" for i in small)
            fewest = int(counts[small].min())
            fix = (
                in_design(report, task.data, "split", folds=fewest)
                if fewest > 1
                else _without(report, task, small)
            )
            cases.append(Case(task.data, task.name, f"There are {folds} folds, but {sizes}", fix))
    meaning = "Some folds test none of such a class, and its scores rest on very few items."
    return note(report, "A class has fewer items than folds", cases, meaning)


def unseen_classes(report: "Report") -> Iterator[Note]:
    cases = []
    for task in report.results.tasks.values():
        if len(unseen := _unseen(task)):
            sentence = f"A training set has no item of {quoted(task.classes[i] for i in unseen)}"
            cases.append(Case(task.data, task.name, sentence, _without(report, task, unseen)))
    meaning = "No model can predict a class that it has not seen, so those test items count as missed."
    return note(report, "A class is missing from a training set", cases, meaning)


def _unseen(task: Task) -> Ints:
    """A training set of any size has each class of the rows that are not tested."""
    counts = np.bincount(task.truth)
    tests = (task.truth[split.test] for split in task.splits if split.size == task.splits[0].size)
    return np.flatnonzero(sum(np.bincount(test, minlength=len(counts)) == counts for test in tests) * counts)


def _without(report: "Report", task: Task, classes: Ints) -> Fix | None:
    """Keep the other classes, under their names in the data."""
    source, kept = (
        source_of(report, task.data),
        np.delete(np.array(task.classes, dtype=object), classes).tolist(),
    )
    if source.tasks or source.generate or not 2 <= len(kept) <= 30:
        return None
    renamed = [old for old, new in source.classes.items() if new in kept]
    names = [name for name in kept if name not in source.classes.values()] + renamed
    return in_source(
        report, task.data, "where", source.where | {report.results.data[task.data].target: names}
    )


def rows_left_out(report: "Report") -> Iterator[Note]:
    """What `where` and `require` leave out was asked for, and is only counted on the Methods page."""
    cases = []
    for data in report.results.data.values():
        required = source_of(report, data.name).require
        if (count := data.left_out.get("no label")) and data.target not in required:
            fix = in_source(report, data.name, "require", [*required, data.target])
            cases.append(Case(data.name, "", f"{counted(count, 'row')} had no label", fix))
    meaning = "The scores are those of the other rows. Fill in the labels, or confirm with `require`."
    return note(report, "Rows were left out", cases, meaning)


def columns_left_out(report: "Report") -> Iterator[Note]:
    cases = []
    for data in report.results.data.values():
        if skipped := _skipped(report, data):
            fix = in_source(report, data.name, "drop", [*source_of(report, data.name).drop, *skipped])
            sentence = listing((f"{quoted([name])} {reason}" for name, reason in skipped.items()), 8)
            cases.append(Case(data.name, "", sentence, fix))
    meaning = (
        "Automatic features skip such columns. Name one in a feature set to use it, or confirm with `drop`."
    )
    return note(report, "Columns were left out", cases, meaning)


def _skipped(report: "Report", data: Data) -> dict[str, str]:
    if all(one.column or one.columns or one.union for one in feature_sets(report, data.name).values()):
        return {}
    used = {
        *named_columns(report, data.name),
        *source_of(report, data.name).slices,
        *report.experiment.publish.columns,
    }
    expected = ("", SPLITS_ROWS, NOT_THE_TEXT, AMONG_SPARSE, NEEDS_STEPS)
    return {c.name: c.left_out for c in data.columns if c.left_out not in expected and c.name not in used}


def sampled_positives(report: "Report") -> Iterator[Note]:
    cases = []
    for task in report.results.tasks.values():
        for count in (count for reason, count in task.left_out.items() if reason.startswith("positives")):
            negatives, kept = np.bincount(task.truth, minlength=2).tolist()
            fix = in_design(report, task.data, "tasks", negatives_per_positive=[])
            sentence = f"Only {kept:,} of {kept + count:,} positives face {counted(negatives, 'negative')}"
            cases.append(Case(task.data, task.name, sentence, fix))
    meaning = "There are too few negatives for the ratio that `negatives_per_positive` asks for."
    return note(report, "Positives were sampled down", cases, meaning)
