"""The column that says whose rows these are: a patient's, a speaker's, a document's."""

import re
from collections.abc import Iterator
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.columns import Column, LeftOut
from reportgen.data.dataset import Dataset
from reportgen.data.typing.kinds import name_words
from reportgen.results.records import NOTABLE
from reportgen.targets.base import neighbours
from reportgen.targets.registry import TARGETS

_WHO = (
    "patient|subject|subj|participant|respondent|person|individual|speaker|author|writer|user|customer|client"
    "|student|donor|animal|mouse|doc|document"
)
_WHO_WITH_ID = "pat|family|household|case|session|recording|account"
_NUMBER = "id|uid|uuid|no|nr|num|number|code|name|key"
SUBJECT_NAME = re.compile(
    rf"({_WHO}) ?({_NUMBER})?|(.* )?({_WHO}|{_WHO_WITH_ID}) ?(id|uid|uuid)"
    rf"|id (of )?({_WHO})|[psu]?id|uuid|usubjid"
)
FEW, MANY = 4, 15  # values. Words name subjects for sure only where they are many.


def subject_columns(dataset: Dataset, rows: NDArray[np.intp]) -> tuple[list[str], bool]:
    """The columns that may name a subject, and whether the first surely does. `rows` leaves out copies."""
    frame, skipped = dataset.frame, (LeftOut.SPLITS_ROWS, LeftOut.ROW_NUMBER, LeftOut.AMONG_SPARSE)
    columns = [
        one for one in dataset.columns if one.kind in ("category", "number") and one.left_out not in skipped
    ]
    by_name = [
        one.name
        for one in columns
        if SUBJECT_NAME.fullmatch(name_words(one.name)) and _repeats(frame[one.name])
    ]
    by_name = by_name or [
        one.name for one in columns if one.left_out == LeftOut.ID and _repeats(frame[one.name])
    ]
    found = {name: _is_sure_by_name(frame[name]) for name in by_name}
    found = found or dict(_with_one_target_each(dataset, columns, rows))
    counts = {name: frame[name].nunique() for name in found}
    ordered = sorted(found, key=lambda name: (not found[name], counts[name]))
    # Where documents lie within authors, keeping the authors together serves for both.
    are_nested = all(frame.groupby(name)[ordered[0]].nunique().max() <= 1 for name in ordered if found[name])
    return ordered, bool(ordered) and found[ordered[0]] and are_nested


def _repeats(values: pd.Series) -> bool:
    is_code = values.dtype.kind != "f" or (values.dropna() % 1 == 0).all()
    return bool(is_code and FEW <= values.nunique() <= values.count() - max(3, NOTABLE * len(values)))


def _is_sure_by_name(values: pd.Series) -> bool:
    """A `subject` that is maths or physics is a feature."""
    return bool(values.nunique() >= MANY or values.dropna().astype(str).str.contains(r"\d").all())


def _with_one_target_each(
    dataset: Dataset, columns: list[Column], rows: NDArray[np.intp]
) -> Iterator[tuple[str, bool]]:
    """Columns of many values that each have one target, with whether they are surely no measurement."""
    frame, truth = dataset.frame.iloc[rows], pd.factorize(dataset.truth.iloc[rows])[0]
    numbers = frame[[one.name for one in columns if one.kind == "number" and not one.gaps]]
    whole = numbers.loc[:, (numbers.to_numpy() % 1 == 0).all(axis=0)]
    categories = {
        one.name: subject_codes(frame[one.name])
        for one in columns
        if one.kind == "category" and one.gaps < len(frame) / 10
    }
    values = np.vstack([whole.to_numpy().T, *categories.values()])
    sorted_truth, is_new = neighbours(values, truth)
    repeats, conflicts = (~is_new).sum(axis=1), ((np.diff(sorted_truth) != 0) & ~is_new).sum(axis=1)
    by_chance = repeats * (1 - np.sum((np.bincount(truth) / len(truth)) ** 2))
    target = TARGETS[dataset.problem]
    are_many = len(rows) - repeats >= max(MANY, 2 * len(np.unique(target.strata(dataset.truth))))
    is_telling = (repeats >= len(rows) / 10) & (by_chance >= 12 + np.log2(len(values) + 1))
    is_pure = conflicts <= by_chance / 20
    for name in compress([*whole, *categories], are_many & is_telling & is_pure):
        if frame[name].value_counts().max() > len(frame) / 4:
            continue  # One value is the rule, such as "none" among reasons for leaving.
        if name in categories:
            yield name, True
            continue
        # Neighbouring values of a measurement have like targets. Those of a serial number needn't.
        firsts = frame[name].reset_index(drop=True).drop_duplicates().sort_values()
        is_scattered = target.likeness(dataset.truth.iloc[rows[firsts.index]]) < 0.5
        is_serial = np.ptp(firsts) < 2 * len(firsts)
        counts_blocks = (
            is_serial and firsts.min() in (0, 1) and np.count_nonzero(np.diff(frame[name])) < len(firsts)
        )
        if is_scattered or counts_blocks:
            yield name, is_scattered and is_serial


def subject_codes(values: pd.Series) -> NDArray[np.intp]:
    """Each gap is a value of its own."""
    codes = pd.factorize(values)[0]
    return np.where(codes < 0, -1 - np.arange(len(codes)), codes)
