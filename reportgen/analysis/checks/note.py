"""What a check says, and the pieces that its evidence is made of."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from reportgen.analysis.checks.fixes import Fix
from reportgen.analysis.words import counted, listing
from reportgen.spec.experiment import ALL

if TYPE_CHECKING:
    from reportgen.analysis.report import Report

SHOWN = 2  # cases in one note; the others are counted


@dataclass(frozen=True)
class Note:
    title: str
    evidence: str
    fix: str = ""  # YAML; a comment says where a line goes, unless that is the top level


class Case(NamedTuple):
    """One place where a check fires."""

    data: str
    task: str  # empty if it holds for the whole data set
    sentence: str  # without its full stop
    fix: Fix | None = None


def note(report: "Report", title: str, cases: Iterable[Case], meaning: str) -> Iterator[Note]:
    """One note for all cases, if there are any. `meaning` says why they matter."""
    alike: dict[str, list[Case]] = {}
    for case in cases:
        alike.setdefault(case.sentence, []).append(case)
    if shown := list(alike.values())[:SHOWN]:
        sentences = [f"{same[0].sentence}{_where(report, same)}." for same in shown]
        sentences += [f"And {counted(len(alike) - SHOWN, 'more case')}."] * (len(alike) > SHOWN)
        fixes: dict[tuple[str, str], str] = {}  # Two lines for one key would undo each other.
        for fix in (case.fix for same in shown for case in same[:SHOWN] if case.fix):
            fixes.setdefault((fix.under, fix.key), str(fix))
        yield Note(title, " ".join([*sentences, meaning]), "\n".join(fixes.values()))


def by_point(report: "Report", rows: pd.DataFrame) -> pd.DataFrame:
    """Replicates under the name of the first, so that they make one case."""
    firsts: dict[str, str] = {}
    names = {data: firsts.setdefault(report.label.point(data), data) for data in report.results.data}
    return rows.assign(data=rows.data.map(names))


def _where(report: "Report", cases: Sequence[Case]) -> str:
    places = dict.fromkeys(report.label.place(case.data, case.task or ALL) for case in cases)
    return f" ({listing(places, 3)})" if len(report.results.tasks) > 1 else ""


def quoted(names: Iterable[str], most: int = 4) -> str:
    return listing((f"“{name}”" for name in dict.fromkeys(names)), most)
