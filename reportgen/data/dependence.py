"""Rows that are not independent, and so inflate a score if a split parts them at random."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.random import RandomState
from numpy.typing import NDArray
from scipy import sparse

from reportgen.columns import LeftOut
from reportgen.data.copies import RowHashes
from reportgen.data.dataset import Dataset
from reportgen.data.subjects import subject_codes, subject_columns
from reportgen.data.typing.dates import as_times
from reportgen.data.typing.kinds import name_words
from reportgen.errors import DataError
from reportgen.spec.source import Source
from reportgen.targets.registry import TARGETS

TIME_NAME = re.compile(r"(.* )?(date|time ?stamp|date ?time)|year|quarter|month|week|day|time|period|t|yr")
FEWEST_TIMES = 20
ALIKE = 0.6  # the likeness of neighbours in time, from which a random split is in doubt


def with_groups(dataset: Dataset, source: Source) -> Dataset:
    """With the subject of its rows and, where the split is drawn and names none, with its groups."""
    split = source.split
    if split.groups is False or source.generate:
        return dataset
    chooses_groups = split.groups is None and source.is_drawn
    features = [column for column in dataset.columns if not column.left_out]
    copies = RowHashes(dataset, features).copies(pd.factorize(dataset.truth)[0]) if chooses_groups else None
    rows = np.arange(len(dataset.truth)) if copies is None else _firsts(copies)
    candidates, is_sure = subject_columns(dataset, rows)
    if candidates and not is_sure and chooses_groups:
        raise DataError(
            f"Rows with the same {' or '.join(map(repr, candidates[:3]))} may be of one subject, whom a "
            f"model could recognise. Keep them on one side with `split: {{groups: {candidates[0]!r}}}`, "
            "or say that the rows are independent with `split: {groups: false}`.",
            ("split",),
        )
    subject = candidates[0] if is_sure else ""
    columns = (
        replace(one, left_out=LeftOut.SUBJECT) if one.name == subject else one for one in dataset.columns
    )
    dataset = replace(dataset, subject=subject, columns=tuple(columns))
    if not chooses_groups:
        return dataset
    subjects = subject_codes(dataset.frame[subject]) if subject else None
    ties = [codes for codes in (subjects, copies) if codes is not None]
    groups = _joined(ties) if ties else None
    if "method" not in split.model_fields_set:
        _check_drift(dataset, rows if groups is None else _firsts(groups))
    # Where copies lie within their subjects, the subjects say it all.
    is_by_subject = subjects is not None and len(np.unique(subjects)) == len(np.unique(_joined(ties)))
    return replace(dataset, groups=groups, keeps_copies=copies is not None and not is_by_subject)


def _firsts(codes: NDArray[np.intp]) -> NDArray[np.intp]:
    return np.sort(np.unique(codes, return_index=True)[1])


def _joined(ties: list[NDArray[np.intp]]) -> NDArray[np.intp]:
    """Rows that share a value in any of these are in one group."""
    from scipy.sparse.csgraph import connected_components

    rows = len(ties[0])
    firsts = [_firsts(codes)[codes] for codes in (pd.factorize(tie)[0] for tie in ties)]
    links = sparse.coo_matrix(
        (np.ones(rows * len(ties)), (np.tile(np.arange(rows), len(ties)), np.hstack(firsts))), (rows, rows)
    )
    return np.asarray(connected_components(links, directed=False)[1], np.intp)


def _check_drift(dataset: Dataset, rows: NDArray[np.intp]) -> None:
    """`rows` has one of each group."""
    target = TARGETS[dataset.problem]
    shuffled = RandomState(0).permutation(rows)  # The file's order must not decide among equal times.
    for column in dataset.columns:
        is_named = column.kind in ("number", "category") and TIME_NAME.fullmatch(name_words(column.name))
        times = as_times(dataset.frame[column.name]) if column.kind == "date" or is_named else None
        if times is None:
            continue
        times = times.iloc[shuffled].dropna().sort_values(kind="stable")
        if times.nunique() >= FEWEST_TIMES and target.likeness(dataset.truth[times.index]) >= ALIKE:
            raise DataError(
                f"Rows that are neighbours in {column.name!r} have much the same target, so random folds "
                "let a model look it up. To test on later rows, add "
                f"`split: {{method: time, column: {column.name!r}}}`. "
                "If the order does not matter, add `split: {method: kfold}`.",
                ("split",),
            )
