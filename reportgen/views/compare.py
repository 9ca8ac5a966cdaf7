"""The `compare` view."""

import math
from functools import partial
from typing import Any, Literal

import altair as alt
import numpy as np
import pandas as pd

from reportgen.analysis.inference.ranking import Pair, Ranking, Standing
from reportgen.analysis.prose.words import sentences
from reportgen.analysis.report import Report
from reportgen.spec.base import Many
from reportgen.spec.views import MetricView
from reportgen.views.kit import charts
from reportgen.views.kit.labels import DATA, REPLICATE, SETTING, SIZE, TASK
from reportgen.views.kit.parts import (
    BLANK,
    Cell,
    Figure,
    Panel,
    Paragraph,
    Part,
    Table,
    count_cell,
    gain_cell,
    p_cell,
    panels,
)
from reportgen.views.kit.selection import Selection, scored_panels
from reportgen.views.kit.series import model_colour

MOST_NAMED = 7  # columns of the matrix of wins; more are numbered
MOST_OPEN = 30  # pairs in a table that is not folded
MOST_SEPARATE = 12  # data sets whose own tests are listed

Record = tuple[int, int, int]  # wins, ties and losses

MOST_CLASSIC = 12  # With more models the lines can't be traced, so each gets a row instead.
WIDTH = 400
BAR_STEP = 8  # pixels
ROW_STEP = 18
NO_BARS = "There are no bars, since there is too little data to tell any two models apart."


class CompareView(MetricView):
    """Pairwise tests, wins and losses, and a critical-difference diagram."""

    heading = "Pairwise comparison"
    usual_page = "Comparison"
    shows_reported = True
    sets_settings_apart = True

    show: Many[Literal["diagram", "wins", "tests"]] = ["diagram", "wins", "tests"]
    """The parts to show. The diagram needs several data sets."""

    def draw(self, report: Report) -> list[Part]:
        # Data sets are what it counts over, so they make no panels.
        return scored_panels(report, self, [SETTING, [DATA]], partial(_parts, self))


def _parts(view: CompareView, selection: Selection) -> list[Part]:
    parts: list[Part] = []
    for metric in selection.metrics([selection.report.metric]):
        ranking = selection.rank(metric)
        if len(ranking.ranked) < 2:
            continue
        context = sentences(selection.context(), ranking.gaps)
        if "diagram" in view.show and ranking.friedman:
            parts.append(_diagram(selection.report, ranking, context))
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
        names = ([Cell(str(place), place)] if numbered else []) + [Cell(standing.label)]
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
        _test_row(first, second, pair, ranking)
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
        *(["Wins", "Ties", "Losses"] if has_counts else []),
    ]
    counts = f"Wins, ties and losses count {_unit(ranking)}." if has_counts else ""
    title = f"Pairwise tests of {ranking.metric_label}"
    table = Table(title, sentences(ranking.method, counts, context), header, rows, row_headers=2)
    return [table if len(rows) <= MOST_OPEN else Panel(title, [table], folded=True)]


def _test_row(first: Standing, second: Standing, pair: Pair, ranking: Ranking) -> list[Cell]:
    difference = pair.difference if pair.a == first.name else -pair.difference
    verdict = "differs" if pair.differs else "no difference found" if ranking.decisive else "too little data"
    verdict += f", in favour of {second.label}" if pair.contrary else ""
    return [
        Cell(first.label),
        Cell(second.label),
        gain_cell(difference, decimals=ranking.decimals),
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


def _diagram(report: Report, ranking: Ranking, context: str) -> Figure:
    standings = sorted(ranking.ranked, key=lambda standing: standing.mean_rank)
    rows = pd.DataFrame(
        {"name": s.name, "label": s.label, "rank": s.mean_rank, "mean": ranking.number(s.mean)}
        | {"colour": model_colour(report, s.setting.model), "row": row}
        for row, s in enumerate(standings)
    ).set_index("name")
    caption = sentences(
        f"Mean ranks over {ranking.units} {ranking.unit}; 1 is best.",
        "A thick bar joins models among which no difference was found." if ranking.decisive else NO_BARS,
        ranking.method,
        context,
    )
    alt_text = f"Critical-difference diagram, from {standings[0].label} to {standings[-1].label}."
    spec = (_classic if len(rows) <= MOST_CLASSIC else _in_rows)(rows, ranking)
    return Figure(f"Mean ranks in {ranking.metric_label}", caption, alt_text, spec)


def _bars(ranking: Ranking, places: pd.Series, room: float) -> pd.DataFrame:
    """Each clique takes the first level that has room for it."""
    ends: list[float] = []
    bars = []
    for low, high in sorted((places[clique[0]], places[clique[-1]]) for clique in ranking.cliques):
        level = next((level for level, end in enumerate(ends) if low - end > room), len(ends))
        ends[level : level + 1] = [high]
        bars.append((low, high, BAR_STEP * level + 12))
    return pd.DataFrame(bars, columns=["low", "high", "offset"])


def _x(field: str, count: int) -> alt.X:
    ticks = [rank for rank in range(1, count + 1) if count <= 15 or rank == 1 or rank % 5 == 0]
    axis = alt.Axis(orient="top", values=ticks, format="d", grid=count > MOST_CLASSIC, labelFlush=False)
    scale = alt.Scale(domain=[1, count], nice=False, zero=False)
    return alt.X(f"{field}:Q", scale=scale, axis=axis, title="Mean rank")


def _layers() -> tuple[Any, Any, alt.Color]:
    """The models, the bars and the models' colour."""
    tips = charts.tooltips(Model="label:N", Mean_rank="rank:Q", Mean="mean:N")
    return (
        alt.Chart(charts.DATA).encode(tooltip=tips),
        alt.Chart(alt.NamedData("bars")),
        alt.Color("colour:N", scale=None),
    )


def _classic(rows: pd.DataFrame, ranking: Ranking) -> dict[str, Any]:
    count, half = len(rows), math.ceil(len(rows) / 2)
    bars, left = _bars(ranking, rows["rank"], 0.04 * count), rows["row"] < half
    top, ranks = max([0, *bars["offset"]]) + 18, rows["rank"].map("({:.2f})".format)
    rows = rows.assign(
        edge=np.where(left, 1, count),
        y=top + ROW_STEP * rows["row"].where(left, count - 1 - rows["row"]),
        text=(rows["label"] + " " + ranks).where(left, ranks + " " + rows["label"]),
    )
    (models, cliques, colour), y = _layers(), alt.Y("y:Q", scale=None)
    elbows = models.mark_rule(strokeWidth=1.4, strokeCap="square").encode(
        x=_x("rank", count), y=y, color=colour
    )
    texts = models.encode(x=_x("edge", count), y=y, text="text:N")
    chart = alt.layer(
        elbows.encode(y2=alt.value(0)),
        elbows.encode(x2="edge:Q"),
        texts.transform_filter("datum.edge == 1").mark_text(align="right", dx=-6),
        texts.transform_filter("datum.edge > 1").mark_text(align="left", dx=6),
        cliques.mark_rule(strokeWidth=4, strokeCap="round", xOffset=-2, x2Offset=2).encode(
            x=_x("low", count), x2="high:Q", y=alt.Y("offset:Q", scale=None)
        ),
    )
    return charts.spec(
        chart.properties(width=WIDTH, height=int(top + ROW_STEP * (half - 0.5))), rows=rows, bars=bars
    )


def _in_rows(rows: pd.DataFrame, ranking: Ranking) -> dict[str, Any]:
    rows = rows.assign(y=ROW_STEP * (rows["row"] + 0.5), text=rows["rank"].map("{:.2f}".format))
    bars = _bars(ranking, rows["y"], 0)
    models, cliques, colour = _layers()
    models, across = models.encode(y=alt.Y("y:Q", scale=None)), WIDTH + 50
    chart = alt.layer(
        models.mark_rule(opacity=0.16, x=0, x2=WIDTH),
        models.mark_circle(size=70, opacity=1).encode(x=_x("rank", len(rows)), color=colour),
        models.mark_text(align="right", x=-8).encode(text="label:N"),
        models.mark_text(align="right", x=across - 8).encode(text="text:N"),
        cliques.mark_rule(
            strokeWidth=4, strokeCap="round", yOffset=-2, y2Offset=2, xOffset=across - 6
        ).encode(x=alt.X("offset:Q", scale=None), y=alt.Y("low:Q", scale=None), y2="high:Q"),
    )
    return charts.spec(chart.properties(width=WIDTH, height=ROW_STEP * len(rows)), rows=rows, bars=bars)
