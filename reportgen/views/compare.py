"""The `compare` view."""

import math
from functools import partial
from itertools import combinations
from typing import Any, Literal

import altair as alt
import numpy as np
import pandas as pd

from reportgen.analysis.inference.ranking import Pair, Ranking, Standing
from reportgen.analysis.prose.words import listing, sentences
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
    difference_cell,
    p_cell,
    panels,
)
from reportgen.views.kit.selection import Selection, scored_panels
from reportgen.views.kit.series import model_colour

MOST_NAMED = 7  # columns of the matrix of wins; more are numbered
MOST_OPEN = 30  # pairs in a table that is not folded
MOST_SEPARATE = 12  # data sets whose own tests are listed


MOST_CLASSIC = 12  # With more models the lines can't be traced, so each gets a row instead.
WIDTH = 400
BAR_STEP = 8  # pixels
ROW_STEP = 18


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
        if "diagram" in view.show and ranking.units > 1 and ranking.test and len(ranking.models) > 1:
            parts.append(_diagram(selection.report, ranking, context))
        if "wins" in view.show:
            parts += _wins(ranking, context)
        if "tests" in view.show:
            parts += _tests(ranking, context) + _separate_tests(selection, ranking)
    return parts


def _unit(ranking: Ranking) -> str:
    return ranking.unit if ranking.units > 1 else "test folds"


def _wins(ranking: Ranking, context: str) -> list[Part]:
    standings = ranking.ranked
    if not _has_counts(ranking):
        return []
    numbered = len(standings) > MOST_NAMED
    rows = []
    for place, standing in enumerate(standings, start=1):
        own = [None if other is standing else ranking.pair(standing, other) for other in standings]
        totals = [count_cell(sum(counts)) for counts in zip(*map(_record, filter(None, own)), strict=True)]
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


def _record(pair: Pair) -> tuple[int, int, int]:
    return pair.wins, pair.ties, pair.losses


def _has_counts(ranking: Ranking) -> bool:
    return any(_record(ranking.pairs[0]))


def _win_cell(pair: Pair | None) -> Cell:
    return Cell(str(pair.wins), pair.wins, shade=pair.wins / sum(_record(pair))) if pair else BLANK


def _tests(ranking: Ranking, context: str) -> list[Part]:
    if not ranking.test:
        return [Paragraph(ranking.pairs_method)] if ranking.pairs else []
    rows = [_test_row(ranking, *standings) for standings in combinations(ranking.ranked, 2)]
    caption = sentences(
        "This asks which pairs differ. The Summary asks which models could be the best, an easier question.",
        ranking.pairs_method,
        "Pairs with the baseline are not corrected." if ranking.baseline and len(ranking.models) > 2 else "",
        f"The verdicts are those {ranking.scope}." if ranking.scope else "",
        "The 95% interval is in brackets." if any(row[2].detail for row in rows) else "",
        context,
    )
    title = f"Pairwise tests of {ranking.metric_label}"
    table = Table(
        title, caption, ["Model", "Against", "Difference", "p", "Adjusted p", "Verdict"], rows, row_headers=2
    )
    return [table if len(rows) <= MOST_OPEN else Panel(title, [table], folded=True)]


def _test_row(ranking: Ranking, first: Standing, second: Standing) -> list[Cell]:
    pair = ranking.pair(first, second)
    verdict = {True: "differs", False: "no difference found", None: "too little data"}[pair.differs]
    if pair.differs and pair.favoured == second.name:
        verdict += f", in favour of {second.label}"
    numbers = [difference_cell(ranking, pair), p_cell(pair.p), p_cell(pair.p_adjusted)]
    return [Cell(first.label), Cell(second.label), *numbers, Cell(verdict)]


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
        return tests[0].parts if tests and isinstance(tests[0], Panel) else tests

    return panels([(f"Tests within {title}", part) for title, part in parts], draw, folded=bool(overall.test))


def _diagram(report: Report, ranking: Ranking, context: str) -> Figure:
    standings = sorted(ranking.models, key=lambda standing: standing.mean_rank)
    rows = pd.DataFrame(
        {"name": s.name, "label": s.label, "rank": s.mean_rank, "mean": ranking.number(s.mean)}
        | {"colour": model_colour(report, s.setting.model), "row": row}
        for row, s in enumerate(standings)
    ).set_index("name")
    caption = sentences(
        f"Mean ranks over {ranking.units} {ranking.unit}; 1 is best.",
        "Two models differ significantly if no thick bar joins them.",
        _within_bars(ranking),
        ranking.pairs_method,
        context,
    )
    alt_text = f"Critical-difference diagram, from {standings[0].label} to {standings[-1].label}."
    spec = (_classic if len(rows) <= MOST_CLASSIC else _in_rows)(rows, ranking)
    return Figure(f"Mean ranks in {ranking.metric_label}", caption, alt_text, spec)


def _within_bars(ranking: Ranking) -> str:
    """A bar between two models that don't differ also covers those in between."""
    by_name = {standing.name: standing for standing in ranking.models}
    pairs = {
        pair: None for clique in ranking.cliques for pair in combinations(map(by_name.__getitem__, clique), 2)
    }
    names = [
        f"{first.label} from {second.label}" for first, second in pairs if ranking.pair(first, second).differs
    ]
    return f"Within a bar, the test still sets apart {listing(names)}." if names else ""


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
