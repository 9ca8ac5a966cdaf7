"""All checks, the gravest first."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from reportgen.analysis.checks import baseline, fits, items, leaks, parameters
from reportgen.analysis.checks.note import Note

if TYPE_CHECKING:
    from reportgen.analysis.report import Report

CHECKS: list[Callable[["Report"], Iterable[Note]]] = [
    fits.failures,
    leaks.twins,
    leaks.giveaways,
    leaks.named_identifiers,
    leaks.confounded_slices,
    leaks.conflicts,
    baseline.no_better_than_baseline,
    items.imbalance,
    items.unseen_classes,
    items.small_classes,
    fits.unrankable,
    fits.uneven_scales,
    fits.convergence,
    parameters.grid_edges,
    parameters.tempting_sweeps,
    items.sampled_positives,
    items.rows_left_out,
    items.columns_left_out,
]


def notes(report: "Report") -> list[Note]:
    return [note for check in CHECKS for note in check(report)]
