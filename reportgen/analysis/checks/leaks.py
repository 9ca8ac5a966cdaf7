"""Ways in which the answer reaches a model."""

from collections.abc import Iterator
from typing import Any

from reportgen.analysis.checks.note import (
    Case,
    Fix,
    Note,
    flow,
    in_design,
    in_source,
    note,
    quoted,
    source_of,
)
from reportgen.analysis.inference.scoreboard import Scoreboard
from reportgen.analysis.prose.words import percent
from reportgen.columns import LeftOut

IDENTIFIERS = (LeftOut.ID, LeftOut.ROW_NUMBER)
NOTABLE = 0.02  # Fewer of the items than this move a score less than its noise does.


def found(board: Scoreboard, kind: str) -> list[Any]:
    return list(board.evidence[board.evidence.kind == kind].itertuples())


def twins(board: Scoreboard) -> Iterator[Note]:
    cases = (
        Case(
            row.data,
            row.task,
            f"{row.value:,.0f} of {row.reference:,.0f} test items have an identical row on the training side",
            _grouped(board, row.data, "COLUMN"),
        )
        for row in found(board, "twins")
        if row.value >= max(3, NOTABLE * row.reference)
    )
    meaning = (
        "A model gets these duplicates right by remembering them, so the scores are too high. "
        "Remove the copies, or group by a column that has the same value in all copies of an item."
    )
    return note(board, "The same items are in training and test rows", cases, meaning)


def conflicts(board: Scoreboard) -> Iterator[Note]:
    cases = (
        Case(
            row.data,
            row.task,
            f"{row.value:,.0f} of {row.reference:,.0f} items are identical to one of another class",
        )
        for row in found(board, "conflicts")
        if row.value >= NOTABLE / 2 * row.reference
    )
    meaning = (
        "No model can get all of them right. Check their labels; `classes` merges two names for one class."
    )
    return note(board, "Identical items have different labels", cases, meaning)


def giveaways(board: Scoreboard) -> Iterator[Note]:
    rows = found(board, "giveaway")
    cases = (
        Case(
            row.data,
            row.task,
            f"The column “{row.subject}” alone predicts the class of {percent(row.value)} of the items",
            _without(board, row.data, [other.subject for other in rows if other.data == row.data]),
        )
        for row in rows
    )
    meaning = (
        "If it is derived from the target, or known only afterwards, the scores say nothing about new items."
    )
    return note(board, "A column gives the target away", cases, meaning)


def named_identifiers(board: Scoreboard) -> Iterator[Note]:
    cases = []
    for data in board.results.data.values():
        named = named_columns(board, data.name)
        suspects = [one for one in data.columns if one.name in named and one.left_out in IDENTIFIERS]
        fix = _without(board, data.name, [column.name for column in suspects]) if suspects else None
        cases += [
            Case(data.name, "", f"The column {quoted([one.name])} {one.left_out}", fix) for one in suspects
        ]
    meaning = "A feature set names it. In a sorted file, it tells the class without describing the item."
    return note(board, "A row number or id is used as a feature", cases, meaning)


def confounded_slices(board: Scoreboard) -> Iterator[Note]:
    cases = (
        Case(
            row.data,
            row.task,
            f"The {row.reference:,.0f} values of “{row.subject}” fix the class of {percent(row.value)} "
            "of the items, and the same values are in training and test rows",
            _grouped(board, row.data, row.subject),
        )
        for row in found(board, "confounded")
    )
    meaning = (
        "A model may have learnt these values instead of the classes. Test it on values it has not seen."
    )
    return note(board, "A slice nearly fixes the class", cases, meaning)


def named_columns(board: Scoreboard, data: str) -> dict[str, str]:
    """Each with a feature set that names it."""
    sets = board.experiment.feature_sets(board.results.data[data].source)
    return {column: name for name, features in sets.items() for column in features.named}


def _grouped(board: Scoreboard, data: str, column: str) -> Fix | None:
    """Groups can't mend a split that the data fixes, so that one is replaced, where a key can do so."""
    source = source_of(board, data)
    if source.split.method == "column":
        return in_source(board, data, "split", {"groups": column})
    return None if source.test else in_design(board, data, "split", groups=column)


def _without(board: Scoreboard, data: str, columns: list[str]) -> Fix | None:
    name = named_columns(board, data).get(columns[0])
    if name is None:
        return in_source(board, data, "drop", list(dict.fromkeys([*source_of(board, data).drop, *columns])))
    rest = [column for column in board.experiment.features[name].columns if column not in columns]
    return Fix("columns", rest, f"features, in {flow(name)}") if rest else None
