"""Ways in which the answer reaches a model."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from reportgen.analysis.checks.fixes import Fix, flow, in_design, in_source, source_of
from reportgen.analysis.checks.note import Case, Note, note, quoted
from reportgen.analysis.words import percent
from reportgen.spec.models import Features

if TYPE_CHECKING:
    from reportgen.analysis.report import Report

NOTABLE = 0.02  # Fewer of the items than this move a score less than its noise does.


def found(report: "Report", kind: str) -> list[Any]:
    return list(report.evidence[report.evidence.kind == kind].itertuples())


def twins(report: "Report") -> Iterator[Note]:
    cases = (
        Case(
            row.data,
            row.task,
            f"{row.value:,.0f} of {row.reference:,.0f} test items have an identical row on the training side",
            _grouped(report, row.data, "COLUMN"),
        )
        for row in found(report, "twins")
        if row.value >= max(3, NOTABLE * row.reference)
    )
    meaning = (
        "A model gets these duplicates right by remembering them, so the scores are too high. "
        "Remove the copies, or group by a column that has the same value in all copies of an item."
    )
    return note(report, "The same items are in training and test rows", cases, meaning)


def conflicts(report: "Report") -> Iterator[Note]:
    cases = (
        Case(
            row.data,
            row.task,
            f"{row.value:,.0f} of {row.reference:,.0f} items are identical to one of another class",
        )
        for row in found(report, "conflicts")
        if row.value >= NOTABLE / 2 * row.reference
    )
    meaning = (
        "No model can get all of them right. Check their labels; `classes` merges two names for one class."
    )
    return note(report, "Identical items have different labels", cases, meaning)


def giveaways(report: "Report") -> Iterator[Note]:
    rows = found(report, "giveaway")
    cases = (
        Case(
            row.data,
            row.task,
            f"The column “{row.subject}” alone predicts the class of {percent(row.value)} of the items",
            _without(report, row.data, [other.subject for other in rows if other.data == row.data]),
        )
        for row in rows
    )
    meaning = (
        "If it is derived from the target, or known only afterwards, the scores say nothing about new items."
    )
    return note(report, "A column gives the target away", cases, meaning)


def named_identifiers(report: "Report") -> Iterator[Note]:
    cases = []
    for data in report.results.data.values():
        named = named_columns(report, data.name)
        suspects = [
            one for one in data.columns if one.name in named and one.left_out.startswith("looks like")
        ]
        fix = _without(report, data.name, [column.name for column in suspects]) if suspects else None
        cases += [
            Case(data.name, "", f"The column {quoted([one.name])} {one.left_out}", fix) for one in suspects
        ]
    meaning = "A feature set names it. In a sorted file, it tells the class without describing the item."
    return note(report, "A row number or id is used as a feature", cases, meaning)


def confounded_slices(report: "Report") -> Iterator[Note]:
    cases = (
        Case(
            row.data,
            row.task,
            f"The {row.reference:,.0f} values of “{row.subject}” fix the class of {percent(row.value)} "
            "of the items, and the same values are in training and test rows",
            _grouped(report, row.data, row.subject),
        )
        for row in found(report, "confounded")
    )
    meaning = (
        "A model may have learnt these values instead of the classes. Test it on values it has not seen."
    )
    return note(report, "A slice nearly fixes the class", cases, meaning)


def feature_sets(report: "Report", data: str) -> dict[str, Features]:
    source = report.results.data[data].source
    return {
        name: features for name, features in report.experiment.features.items() if features.serves(source)
    }


def named_columns(report: "Report", data: str) -> dict[str, str]:
    """Each with a feature set that names it."""
    sets = feature_sets(report, data).items()
    return {column: name for name, one in sets for column in one.columns or filter(None, [one.column])}


def _grouped(report: "Report", data: str, column: str) -> Fix | None:
    """Groups can't mend a split that the data fixes, so that one is replaced, where a key can do so."""
    source = source_of(report, data)
    if source.split.method == "column":
        return in_source(report, data, "split", {"groups": column})
    return None if source.test else in_design(report, data, "split", groups=column)


def _without(report: "Report", data: str, columns: list[str]) -> Fix | None:
    name = named_columns(report, data).get(columns[0])
    if name is None:
        return in_source(report, data, "drop", list(dict.fromkeys([*source_of(report, data).drop, *columns])))
    rest = [column for column in report.experiment.features[name].columns if column not in columns]
    return Fix("columns", rest, f"features, in {flow(name)}") if rest else None
