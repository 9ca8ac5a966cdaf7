"""Ways in which the answer reaches a model."""

from collections.abc import Iterator
from typing import Any

from reportgen.analysis.checks.note import Case, Fix, check, flow, in_design, in_source, source_of
from reportgen.analysis.inference.scoreboard import Scoreboard
from reportgen.analysis.prose.words import percent
from reportgen.columns import LeftOut

IDENTIFIERS = (LeftOut.ID, LeftOut.ROW_NUMBER)
NOTABLE = 0.02  # Fewer of the items than this move a score less than its noise does.


def found(board: Scoreboard, kind: str) -> list[Any]:
    return list(board.evidence[board.evidence.kind == kind].itertuples())


@check(
    "The same items are in training and test rows",
    "A model gets these duplicates right by remembering them, so the scores are too high. "
    "Remove the copies, or group by a column that has the same value in all copies of an item.",
)
def twins(board: Scoreboard) -> Iterator[Case]:
    for row in found(board, "twins"):
        if row.value >= max(3, NOTABLE * row.reference):
            sentence = f"{_part(row)} test items have an identical row on the training side"
            yield Case(row.data, row.task, sentence, _grouped(board, row.data, "COLUMN"))


@check(
    "Identical items have different labels",
    "No model can get all of them right. Check their labels; `classes` merges two names for one class.",
    "classification",
)
def conflicts(board: Scoreboard) -> Iterator[Case]:
    for row in found(board, "conflicts"):
        if row.value >= NOTABLE / 2 * row.reference:
            yield Case(row.data, row.task, f"{_part(row)} items are identical to one of another class")


@check(
    "A column gives the target away",
    "If it is derived from the target, or known only afterwards, the scores say nothing about new items.",
)
def giveaways(board: Scoreboard) -> Iterator[Case]:
    for row in (rows := found(board, "giveaway")):
        explained = board.target.words.explained.format(percent(row.value))
        sentence = f"The column “{row.subject}” alone predicts {explained}"
        fix = _without(board, row.data, [other.subject for other in rows if other.data == row.data])
        yield Case(row.data, row.task, sentence, fix)


@check(
    "A row number or id is used as a feature",
    "A feature set names it. In a sorted file, it tells the target without describing the item.",
)
def named_identifiers(board: Scoreboard) -> Iterator[Case]:
    for data in board.results.data.values():
        named = named_columns(board, data.name)
        suspects = {c.name: c.left_out for c in data.columns if c.name in named and c.left_out in IDENTIFIERS}
        for name, looks in suspects.items():
            yield Case(data.name, "", f"The column “{name}” {looks}", _without(board, data.name, [*suspects]))


@check(
    "A slice nearly fixes the class",
    "A model may have learnt these values instead of the classes. Test it on values it has not seen.",
)
def confounded_slices(board: Scoreboard) -> Iterator[Case]:
    for row in found(board, "confounded"):
        sentence = (
            f"The {row.reference:,.0f} values of “{row.subject}” fix the class of {percent(row.value)} "
            "of the items, and the same values are in training and test rows"
        )
        yield Case(row.data, row.task, sentence, _grouped(board, row.data, row.subject))


def _part(row: Any) -> str:
    return f"{row.value:,.0f} of {row.reference:,.0f}"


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
