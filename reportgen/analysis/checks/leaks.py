"""Ways in which the answer reaches a model."""

from collections.abc import Iterator
from typing import Any

from reportgen.analysis.checks.note import Case, Fix, check, flow, in_design, in_source, source_of
from reportgen.analysis.inference.scoreboard import Scoreboard
from reportgen.analysis.prose.words import capital, percent
from reportgen.columns import LeftOut
from reportgen.results.records import NOTABLE
from reportgen.spec.experiment import ALL

IDENTIFIERS = (LeftOut.ID, LeftOut.ROW_NUMBER)


def found(board: Scoreboard, kind: str) -> list[Any]:
    return list(board.evidence[board.evidence.kind == kind].itertuples())


@check(
    "The same items are in training and test rows",
    "A model gets copies right by remembering them, so the scores are too high. "
    "Remove them, or let the split choose its groups.",
)
def twins(board: Scoreboard) -> Iterator[Case]:
    for row in found(board, "twins"):
        if row.value >= max(3, NOTABLE * row.reference):
            sentence = f"{_part(row)} test items have a copy on the training side"
            caveat = (
                f"{percent(row.value / row.reference)} of the test items have a copy among the training items"
            )
            yield Case(row.data, row.task, sentence, _grouped(board, row.data, None), caveat)


@check(
    "The same subjects are in training and test rows",
    "A model can recognise them, so the scores say little about new ones.",
)
def parted_subjects(board: Scoreboard) -> Iterator[Case]:
    for row in found(board, "subjects"):
        if row.value >= max(3, NOTABLE * row.reference):
            shared = f"test items share their “{row.subject}” with a training item"
            caveat = f"{percent(row.value / row.reference)} of the {shared}"
            fix = _grouped(board, row.data, row.subject)
            yield Case(row.data, row.task, f"{_part(row)} {shared}", fix, caveat)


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
    for row in (rows := found(board, "giveaway") + found(board, "gap")):
        what = (
            f"whether “{row.subject}” is empty" if row.kind == "gap" else f"the column “{row.subject}” alone"
        )
        clause = f"{what} predicts {board.target.words.explained.format(percent(row.value))}"
        fix = _without(board, row.data, [other.subject for other in rows if other.data == row.data])
        yield Case(row.data, row.task, capital(clause), fix, f"{clause}, which may give the target away")


@check(
    "A row number or id is used as a feature",
    "A feature set names it. In a sorted file, it tells the target without describing the item.",
)
def named_identifiers(board: Scoreboard) -> Iterator[Case]:
    for data in board.results.data.values():
        named = named_columns(board, data.name)
        suspects = {c.name: c.left_out for c in data.columns if c.name in named and c.left_out in IDENTIFIERS}
        for name, looks in suspects.items():
            fix = _without(board, data.name, [*suspects])
            yield Case(data.name, "", f"The column “{name}” {looks}", fix, f"the feature “{name}” {looks}")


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
        caveat = f"“{row.subject}” nearly fixes the class, and is the same in training and test items"
        yield Case(row.data, row.task, sentence, _grouped(board, row.data, row.subject), caveat)


def _part(row: Any) -> str:
    return f"{row.value:,.0f} of {row.reference:,.0f}"


def named_columns(board: Scoreboard, data: str) -> dict[str, str]:
    """Each with a feature set that names it."""
    sets = board.experiment.feature_sets(board.results.data[data].source)
    return {column: name for name, features in sets.items() for column in features.named}


def _grouped(board: Scoreboard, data: str, column: str | None) -> Fix | None:
    """Without a column, the split chooses its groups. One that a column fixes is replaced."""
    source = source_of(board, data)
    if source.split.method == "column":
        return in_source(board, data, "split", {"groups": column or True})
    return (
        None
        if source.test or not (column or source.is_drawn)
        else in_design(board, data, "split", groups=column or True)
    )


def _without(board: Scoreboard, data: str, columns: list[str]) -> Fix | None:
    name = named_columns(board, data).get(columns[0])
    if name is None:
        return in_source(board, data, "drop", list(dict.fromkeys([*source_of(board, data).drop, *columns])))
    rest = [column for column in board.experiment.features[name].columns if column not in columns]
    return Fix("columns", rest, f"features, in {flow(name)}") if rest else None


def caveats(board: Scoreboard) -> list[str]:
    """What inflates the scores that the finding speaks of, as clauses."""
    data = set(board.focused.data)
    leaks = (twins, parted_subjects, giveaways, named_identifiers, confounded_slices)
    firsts = (next((case for case in leak.cases(board) if case.data in data), None) for leak in leaks)
    is_one = len(board.focused.drop_duplicates(["data", "task"])) == 1
    return [
        case.caveat if is_one else f"in {board.label.place(case.data, case.task or ALL)}, {case.caveat}"
        for case in firsts
        if case
    ]
