"""All checks, the gravest first."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from reportgen.analysis.checks.note import Note

if TYPE_CHECKING:
    from reportgen.analysis.report import Report

CHECKS: list[Callable[["Report"], Iterable[Note]]] = []


def notes(report: "Report") -> list[Note]:
    return [note for check in CHECKS for note in check(report)]
