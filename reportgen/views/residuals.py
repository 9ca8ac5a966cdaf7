"""The `residuals` view."""

import math
from dataclasses import dataclass
from typing import Any, Literal, Self

import altair as alt
import numpy as np
import pandas as pd

from reportgen.analysis.prose.words import counted, decimals_for, listing, sentences
from reportgen.analysis.report import Report
from reportgen.spec.base import Many
from reportgen.spec.views import View
from reportgen.views.kit import charts, labels
from reportgen.views.kit.labels import SETTING
from reportgen.views.kit.parts import (
    Cell,
    Columns,
    Figure,
    Paragraph,
    Part,
    by_columns,
    gain_cell,
    score_cell,
)
from reportgen.views.kit.selection import Selection, select
from reportgen.views.kit.series import model_colour

MOST_PLOTS = 6
BINS = 30  # along an axis, roughly
MOST_POINTS = 3_000  # in a plot of single items


class ResidualsView(View):
    """Predicted against true numbers, and the errors. Items are binned, unless `publish` allows them."""

    heading = "Residuals"
    usual_page = "Errors"
    accepts = "regression"
    useless_keys = ("average",)

    show: Many[Literal["predicted", "errors", "table"]] = ["predicted", "errors", "table"]
    """Predicted against true values, the distribution of the errors, and a table of them."""

    def draw(self, report: Report) -> list[Part]:
        return select(report, self, SETTING).without_baseline().panels(self._parts)

    def _parts(self, everything: Selection) -> list[Part]:
        failed = everything.rows.groupby(SETTING)["failed"].transform("max") > 0
        if failed.all():
            return [Paragraph("Some fits failed, so there are no residuals.")]
        sound = everything.narrowed(everything.rows[~failed])
        selection = sound.leaders(SETTING, MOST_PLOTS)
        note = sentences(
            selection.context(),
            "All repeats are pooled." if selection.rows["repeat"].nunique() > 1 else "",
            f"These are the {MOST_PLOTS} best models." if len(selection.rows) < len(sound.rows) else "",
            "Models with a failed fit are left out." if failed.any() else "",
        )
        draw = {"predicted": _against_truth, "errors": _histogram, "table": _table}
        residuals = _Residuals.of(selection)
        return [draw[name](residuals, note) for name in dict.fromkeys(self.show)]


@dataclass(frozen=True, eq=False)
class _Residuals:
    rows: pd.DataFrame  # a row for each prediction: panel, colour, item, truth, predicted and error
    titles: list[str]  # of the panels
    target: str
    are_public: bool

    @classmethod
    def of(cls, selection: Selection) -> Self:
        report, frames, titles = selection.report, [], []
        for panel, (title, rows) in enumerate(selection.rows.groupby(labels.joined(selection.rows, SETTING))):
            shared = {"panel": panel, "colour": model_colour(report, rows["model"].iloc[0])}
            for block in report.blocks(rows):
                values = {
                    "item": block.task.items[block.rows],
                    "truth": block.truth,
                    "predicted": block.predicted[0],
                }
                frames.append(pd.DataFrame(shared | values))
            titles.append(title)
        rows = pd.concat(frames, ignore_index=True)
        target = report.results.data[selection.rows["data"].iloc[0]].target
        return cls(
            rows.assign(error=rows["predicted"] - rows["truth"]),
            titles,
            target,
            report.experiment.publish.items,
        )

    def multiples(self, layers: list[Any], ratio: float) -> Any:
        columns = 2 if len(self.titles) in (2, 4) else 3
        chart = charts.multiples(layers, [[title] for title in self.titles], columns, ratio=ratio)
        return chart.resolve_axis(x="independent") if any(self.titles) else chart


def _against_truth(residuals: _Residuals, note: str) -> Part:
    """Both axes cover the true values. A prediction far beyond them is drawn at the edge."""
    rows, truth = residuals.rows, residuals.rows["truth"]
    step = charts.round_step((np.ptp(truth) or 1) / BINS)
    low, high = step * (math.floor(truth.min() / step) - 1), step * (math.floor(truth.max() / step) + 2)
    beyond = int((~rows["predicted"].between(low, high)).sum())
    rows = rows.assign(x=truth, y=rows["predicted"].clip(low, high - step / 1000))
    scale = alt.Scale(domain=[low, high], nice=False, zero=False)
    axis = _axis(high)
    x = alt.X("x:Q", title="True", scale=scale, axis=axis)
    y = alt.Y("y:Q", title="Predicted", scale=scale, axis=axis)
    marks = charts.layer("items").encode(x=x, y=y, color=alt.Color("colour:N", scale=None))
    if residuals.are_public:
        drawn = rows.sample(frac=1, random_state=0).groupby("panel").head(MOST_POINTS)
        tips = charts.tooltips(
            decimals_for([truth.std()]), Item="item:N", True_value="x:Q", Predicted="predicted:Q"
        )
        marks = marks.mark_circle(size=14, opacity=0.45).encode(tooltip=tips)
        drawn = drawn.drop(columns=["truth", "error"])
        reading = f"Each dot is a test item, up to {MOST_POINTS:,} in a plot."
    else:
        corners = rows.assign(x=step * (rows["x"] // step), y=step * (rows["y"] // step))
        drawn = corners.groupby(["panel", "colour", "x", "y"]).size().reset_index(name="count")
        drawn = drawn.assign(x2=drawn["x"] + step, y2=drawn["y"] + step)
        shade = alt.Opacity(
            "count:Q",
            scale=alt.Scale(type="sqrt", domain=[0, int(drawn["count"].max())], range=[0.08, 1]),
            legend=None,
        )
        marks = marks.mark_rect().encode(
            x2="x2:Q", y2="y2:Q", opacity=shade, tooltip=charts.tooltips(Items="count:N")
        )
        reading = "The stronger a square's colour, the more test items it holds."
    ends = pd.DataFrame(
        {"panel": panel, "x": end, "y": end} for panel in range(len(residuals.titles)) for end in (low, high)
    )
    diagonal = (
        charts.layer("end").mark_line(color=charts.INK, strokeWidth=1, strokeDash=[4, 4]).encode(x=x, y=y)
    )
    caption = sentences(
        reading,
        "Exact predictions lie on the dashed diagonal.",
        f"{counted(beyond, 'prediction')} beyond the axes went to the edge." if beyond else "",
        note,
    )
    title = f"Predicted against true {residuals.target}"
    spec = charts.spec(
        residuals.multiples([marks, diagonal], ratio=1), rows=charts.kinds(items=drawn, end=ends)
    )
    return Figure(title, caption, f"{title}, for {listing(residuals.titles, MOST_PLOTS)}.", spec)


def _histogram(residuals: _Residuals, note: str) -> Part:
    rows = residuals.rows
    step = charts.round_step(2 * (rows["error"].abs().quantile(0.99) or 1) / BINS)
    bins = (rows["error"] // step).clip(-BINS // 2, BINS // 2 - 1)
    shares = (
        bins.groupby([rows["panel"], rows["colour"]]).value_counts(normalize=True).reset_index(name="share")
    )
    shares = shares.assign(x=step * shares["error"], x2=step * (shares["error"] + 1)).drop(columns="error")
    reach = float(max(-shares["x"].min(), shares["x2"].max()))
    axis = _axis(reach, grid=False)
    x = alt.X(
        "x:Q", title="Predicted minus true", scale=alt.Scale(domain=[-reach, reach], nice=False), axis=axis
    )
    y = alt.Y("share:Q", title="Share of the items", axis=alt.Axis(format=".0%", tickCount=4))
    bars = charts.layer("bin").mark_rect(xOffset=0.25, x2Offset=-0.25)
    tips = charts.tooltips(From="x:N", To="x2:N", Share="share:Q")
    zero = (
        charts.layer("bin").transform_aggregate(bins="count()").mark_rule(strokeDash=[4, 3], strokeWidth=1.2)
    )
    layers = [
        bars.encode(
            x=x, x2="x2:Q", y=y, y2=alt.datum(0), color=alt.Color("colour:N", scale=None), tooltip=tips
        ),
        zero.encode(x=alt.datum(0)),
    ]
    is_clipped = (bins != rows["error"] // step).any()
    caption = sentences(
        "Predictions to the right of the dashed line are too high.",
        "The outermost bars also hold all larger errors." if is_clipped else "",
        note,
    )
    spec = charts.spec(residuals.multiples(layers, ratio=0.65), rows=charts.kinds(bin=shares))
    return Figure(
        "Distribution of the errors",
        caption,
        f"Histograms of the errors of {listing(residuals.titles, MOST_PLOTS)}.",
        spec,
    )


def _axis(largest: float, **options: Any) -> alt.Axis:
    """Large numbers are shortened, as in 200k."""
    text = f"datum.value ? format(datum.value, '{'~s' if abs(largest) >= 10_000 else '~g'}') : 0"
    return alt.Axis(tickCount=4, labelExpr=text, **options)


def _table(residuals: _Residuals, note: str) -> Part:
    errors = residuals.rows.groupby("panel")["error"]
    sizes = residuals.rows["error"].abs().groupby(residuals.rows["panel"])
    decimals = decimals_for(errors.std())
    columns: Columns = {
        "Model": list(map(Cell, residuals.titles)),
        "Mean error": [gain_cell(mean, decimals=decimals) for mean in errors.mean()],
        "Standard deviation": [score_cell(spread, decimals=decimals) for spread in errors.std()],
        "Half are within": [score_cell(size, decimals=decimals) for size in sizes.median()],
        "90% are within": [score_cell(size, decimals=decimals) for size in sizes.quantile(0.9)],
    }
    caption = "An error is the predicted minus the true value, so a positive mean is a bias upwards."
    return by_columns("Size of the errors", sentences(caption, note), columns)
