"""The one object that prose, tables and charts all come from."""

from functools import cached_property

from reportgen.analysis.checks import fits, items, leaks, parameters
from reportgen.analysis.checks.note import Note
from reportgen.analysis.inference.scoreboard import Scoreboard
from reportgen.analysis.prose.findings import Finding, finding

CHECKS = [  # the gravest first
    fits.failures,
    leaks.twins,
    leaks.parted_subjects,
    leaks.giveaways,
    leaks.named_identifiers,
    leaks.confounded_slices,
    leaks.conflicts,
    fits.no_better_than_baseline,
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


class Report(Scoreboard):
    @cached_property
    def finding(self) -> Finding:
        return finding(self)

    @cached_property
    def notes(self) -> list[Note]:
        return [note for check in CHECKS if (note := check.note(self))]
