"""The `compare` view."""

from functools import partial

from reportgen.analysis.ranking import Pair, Ranking, Standing
from reportgen.analysis.report import Report
from reportgen.spec.views import CompareView
from reportgen.views.cells import BLANK, count_cell, gain_cell, p_cell
from reportgen.views.critical_difference import diagram
from reportgen.views.labels import DATA, REPLICATE, SETTING, SIZE, TASK
from reportgen.views.panels import panels, sentences
from reportgen.views.parts import Cell, Panel, Paragraph, Part, Table
from reportgen.views.select import both
from reportgen.views.selection import Selection

MOST_NAMED = 7  # columns of the matrix of wins; more are numbered
MOST_OPEN = 30  # pairs in a table that is not folded
MOST_SEPARATE = 12  # data sets whose own tests are listed

Record = tuple[int, int, int]  # wins, ties and losses


def compare(report: Report, view: CompareView) -> list[Part]:
    """Data sets are what it counts over, so they make no panels."""
    return both(report, view, [SETTING, [DATA]], partial(_parts, view))


def _parts(view: CompareView, selection: Selection) -> list[Part]:
    parts: list[Part] = []
    for metric in selection.metrics([selection.report.metric]):
        ranking = selection.rank(metric)
        if len(ranking.ranked) < 2:
            continue
        context = sentences(selection.context(), ranking.gaps)
        if "diagram" in view.show and ranking.friedman:
            parts.append(diagram(selection.report, ranking, context))
        if "wins" in view.show:
            parts += _wins(ranking, context)
        if "tests" in view.show:
            parts += _tests(ranking, context) + _separate_tests(selection, ranking)
    return parts


def _records(ranking: Ranking) -> dict[tuple[str, str], Record]:
    ahead = {(pair.a, pair.b): (pair.wins, pair.ties, pair.losses) for pair in ranking.pairs}
    return ahead | {(b, a): (losses, ties, wins) for (a, b), (wins, ties, losses) in ahead.items()}


def _unit(ranking: Ranking) -> str:
    return ranking.unit if ranking.units > 1 else "test folds"


def _wins(ranking: Ranking, context: str) -> list[Part]:
    records, standings = _records(ranking), ranking.ranked
    if not any(map(sum, records.values())):
        return []
    numbered = len(standings) > MOST_NAMED
    rows = []
    for place, standing in enumerate(standings, start=1):
        own = [records.get((standing.name, other.name)) for other in standings]
        totals = [count_cell(sum(record[i] for record in own if record)) for i in range(3)]
        names = [Cell(str(place), place)] * numbered + [Cell(standing.label)]
        rows.append([*names, *map(_win_cell, own), *totals])
    against = [str(place) if numbered else s.label for place, s in enumerate(standings, start=1)]
    lead = ["No.", "Model"] if numbered else ["Model"]
    groups = [""] * len(lead) + ["Wins against"] * len(against) + ["In all"] * 3
    reading = (
        f"On how many {_unit(ranking)} the row has a better {ranking.metric_label} than the column. "
        "These are plain counts, not tests."
    )
    header = [*lead, *against, "Wins", "Ties", "Losses"]
    return [
        Table(f"Wins in {ranking.metric_label}", sentences(reading, context), header, rows, groups, len(lead))
    ]


def _win_cell(record: Record | None) -> Cell:
    return Cell(str(record[0]), record[0], shade=record[0] / max(sum(record), 1)) if record else BLANK


def _tests(ranking: Ranking, context: str) -> list[Part]:
    if not ranking.test:
        return [Paragraph(ranking.method)]
    pairs = {frozenset((pair.a, pair.b)): pair for pair in ranking.pairs}
    records, standings = _records(ranking), ranking.ranked
    has_counts = any(map(sum, records.values()))
    rows = [
        _test_row(first, second, pair, ranking.decisive)
        + [count_cell(count) for count in records[first.name, second.name] if has_counts]
        for place, first in enumerate(standings)
        for second in standings[place + 1 :]
        if (pair := pairs.get(frozenset((first.name, second.name))))
    ]
    header = [
        "Model",
        "Against",
        "Difference",
        "p",
        "Adjusted p",
        "Verdict",
        *["Wins", "Ties", "Losses"] * has_counts,
    ]
    counts = f"Wins, ties and losses count {_unit(ranking)}." * has_counts
    title = f"Pairwise tests of {ranking.metric_label}"
    table = Table(title, sentences(ranking.method, counts, context), header, rows, row_headers=2)
    return [table if len(rows) <= MOST_OPEN else Panel(title, [table], folded=True)]


def _test_row(first: Standing, second: Standing, pair: Pair, decisive: bool) -> list[Cell]:
    difference = pair.difference if pair.a == first.name else -pair.difference
    verdict = "differs" if pair.differs else "no difference found" if decisive else "too little data"
    verdict += f", in favour of {second.label}" * pair.contrary
    return [
        Cell(first.label),
        Cell(second.label),
        gain_cell(difference),
        p_cell(pair.p),
        p_cell(pair.p_adjusted),
        Cell(verdict),
    ]


def _separate_tests(selection: Selection, overall: Ranking) -> list[Part]:
    """The tests within each data set, besides those over them."""
    parts = list(selection.split([DATA, REPLICATE, TASK, SIZE]))
    if (
        selection.reported
        or not 1 < len(parts) <= MOST_SEPARATE
        or (selection.varying([REPLICATE]) and overall.test)
    ):
        return []

    def draw(part: Selection) -> list[Part]:
        tests = _tests(part.rank(overall.metric), "")
        return tests[0].parts if isinstance(tests[0], Panel) else tests

    return panels([(f"Tests within {title}", part) for title, part in parts], draw, folded=bool(overall.test))
