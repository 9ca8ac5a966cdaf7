"""A row of the `evidence` table, which `run` makes from the data for the method checks."""

from typing import Literal, NamedTuple


class Evidence(NamedTuple):
    """By kind:

    sketch      `subject` is a summary of all rows, alike for data sets that share many
    scale       the column `subject` of `features` spreads `value` times as far as the typical one
    twins       `value` of `reference` test items have an identical row on the training side
    conflicts   `value` of `reference` items have an identical row with another class
    giveaway    the column `subject` alone predicts the class of the share `value`
    confounded  the `reference` values of the slice `subject` fix the class of the share `value`
    """

    kind: Literal["sketch", "scale", "twins", "conflicts", "giveaway", "confounded"]
    task: str = ""
    features: str = ""
    subject: str = ""
    value: float = 0
    reference: float = 0
