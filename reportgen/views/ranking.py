"""The rankings on the Summary."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import altair as alt
import pandas as pd

from reportgen.analysis.inference.ranking import Ranking, Standing
from reportgen.analysis.prose.words import capital, sentences
from reportgen.analysis.report import Report
from reportgen.spec.experiment import ALL
from reportgen.views.kit import charts
from reportgen.views.kit.parts import (
    BLANK,
    Cell,
    Figure,
    Part,
    Section,
    Table,
    by_columns,
    difference_cell,
    legend,
    panels,
    score_cell,
)
from reportgen.views.kit.series import model_colour

MOST_CHARTS = 4  # Further rankings than these get a table only.
FEW = 3
ON_A_CARD = 8  # standings in the chart on the home page


def ranking_sections(report: Report) -> tuple[list[Section], list[Section]]:
    """What opens the Summary, and what follows its views."""
    first = report.headline
    titled = [(_title(ranking), ranking) for ranking in report.rankings]
    others = [(text, one) for text, one in titled if len(one.standings) > 1 and one is not first]
    folds = panels(others, partial(_parts, report, chart=len(others) <= MOST_CHARTS), folded=True)
    opening = [Section("Ranking", "Summary", _parts(report, first))] if first else []
    return opening, [Section("Separate rankings", "Summary", folds)] if folds else []


def headline_figure(report: Report) -> Figure | None:
    ranking = report.headline
    if ranking is None or not ranking.ranked:
        return None
    shown = [s for i, s in enumerate(ranking.ranked) if i < ON_A_CARD or s.setting.is_baseline]
    figure = _figure(report, ranking, shown)
    cut = f"The first {ON_A_CARD} of {len(ranking.ranked)}." if len(shown) < len(ranking.ranked) else ""
    return replace(figure, caption=sentences(cut, figure.caption))


def _title(ranking: Ranking) -> str:
    task = ranking.task if ranking.task != ALL and ranking.task not in ranking.title else ""
    return ", ".join(filter(None, [ranking.title, task, "as reported" if ranking.reported else ""]))


def _heading(ranking: Ranking) -> str:
    return f"{capital(ranking.metric_label)}: {_title(ranking)}"


def _parts(report: Report, ranking: Ranking, chart: bool = True) -> list[Part]:
    """A chart of a few dots without intervals would add nothing to the table."""
    ranked = ranking.ranked
    if not chart or (len(ranked) <= FEW and all(math.isnan(standing.low) for standing in ranked)):
        return [_table(ranking)]
    return [
        _table(ranking),
        replace(_figure(report, ranking, ranked), title=f"Ranking by {ranking.metric_label}"),
    ]


def _table(ranking: Ranking) -> Table:
    standings = ranking.standings
    columns = {
        "Rank": [Cell(str(s.place or ""), s.place) for s in standings],
        "Model": [Cell(s.label) for s in standings],
        capital(ranking.metric_label): [
            score_cell(s.mean, s.spread, s.reason, s.mark, ranking.decimals) for s in standings
        ],
    }
    has_interval = any(not math.isnan(s.low) for s in standings)
    if has_interval:
        columns["Interval"] = [_interval(ranking, standing) for standing in standings]
    if any(not math.isnan(s.mean_rank) for s in standings):
        columns["Mean rank"] = [
            BLANK if math.isnan(s.mean_rank) else Cell(f"{s.mean_rank:.2f}", s.mean_rank) for s in standings
        ]
    if ranking.candidates:
        verdicts = {True: "yes", False: "no", None: ""}
        columns["Could be the best"] = [Cell(verdicts[standing.among_best]) for standing in standings]
    if any(not math.isnan(pair.low) for pair in ranking.pairs):
        first, *others = ranking.ranked
        pairs = {standing.name: ranking.pair(standing, first) for standing in others}
        columns["Against the first"] = [
            difference_cell(ranking, pairs[s.name]) if s.name in pairs else BLANK for s in standings
        ]
    caption = sentences(
        f"± is the {ranking.spread}." if any(not math.isnan(s.spread) for s in standings) else "",
        f"The interval is a {ranking.interval}; that of a difference is in brackets." if has_interval else "",
        legend(standing.mark for standing in standings),
        ranking.method,
        ranking.gaps,
    )
    return by_columns(_heading(ranking), caption, columns, row_headers=2)


def _interval(ranking: Ranking, standing: Standing) -> Cell:
    if math.isnan(standing.low):
        return BLANK
    low, high = float(standing.low), float(standing.high)
    return Cell(f"{ranking.number(low)} to {ranking.number(high)}", further=(("from", low), ("to", high)))


def _figure(report: Report, ranking: Ranking, standings: Sequence[Standing]) -> Figure:
    rows = pd.DataFrame(
        {"label": s.label, "mean": s.mean, "low": s.low, "high": s.high, "text": ranking.number(s.mean)}
        | {
            "row": row,
            "colour": model_colour(report, s.setting.model),
            "open": s.among_best is False,
        }
        for row, s in enumerate(standings)
    )
    scale = charts.score_scale(rows[["mean", "low", "high"]].stack(), ranking.metric)
    x = alt.X("mean:Q", title=capital(ranking.metric_label), scale=scale, axis=alt.Axis(tickCount=6))
    room = 20 + 7 * max(map(len, rows["text"]))  # for the means, which stand between labels and plot
    y = alt.Y(
        "row:O",
        title=None,
        axis=charts.label_axis(rows["label"], domain=False, labelFontSize=12, offset=room),
    )
    colour = alt.Color("colour:N", scale=None)
    tips = charts.tooltips(ranking.decimals, Model="label:N", Mean="mean:Q", From="low:Q", To="high:Q")
    base = alt.Chart().encode(y=y, tooltip=tips)
    width, step = 400, 24 if len(rows) <= 20 else 17
    dots = base.encode(x=x, color=colour)
    chart = alt.layer(
        base.mark_rule(strokeWidth=2, opacity=0.6).encode(
            x=alt.X("low:Q", scale=scale), x2="high:Q", color=colour
        ),
        dots.transform_filter("datum.open").mark_point(size=60, opacity=1, filled=False),
        dots.transform_filter("!datum.open").mark_point(size=100, opacity=1, filled=True),
        base.mark_text(align="right", x=-14).encode(text="text:N"),
        data=charts.DATA,
    ).properties(width=width, height=step * len(rows), usermeta=charts.ELASTIC)
    caption = sentences(
        "Dots are means, with the best at the top.",
        f"A line is a {ranking.interval}." if rows["low"].notna().any() else "",
        "An open dot can't be the best." if rows["open"].any() else "",
    )
    ends = [
        f"{standing.label} at {ranking.number(standing.mean)}" for standing in (standings[0], standings[-1])
    ]
    alt_text = f"Dot plot of {ranking.metric_label}, from {ends[0]} to {ends[1]}."
    return Figure(_heading(ranking), caption, alt_text, charts.spec(chart, rows=rows))
