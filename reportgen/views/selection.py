"""`where`, `best`, `average` and panels, which work alike in every view."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from reportgen.analysis.grid import summarised
from reportgen.analysis.metrics import METRICS
from reportgen.analysis.ranking import Ranking
from reportgen.analysis.report import Report
from reportgen.analysis.words import listing
from reportgen.results.records import AXES, DEFAULTS
from reportgen.spec.experiment import BASELINE
from reportgen.spec.view_axes import admits_place, place
from reportgen.spec.views import View
from reportgen.views import labels
from reportgen.views.labels import DATA, FEATURES, MODEL, REPLICATE, SETTING, SIZE
from reportgen.views.panels import panels, sentences
from reportgen.views.parts import Panel, Part

_ORDER = list(labels.HEADINGS.values())


@dataclass(frozen=True, eq=False)
class Selection:
    """Computed or reported figures, never both."""

    report: Report
    view: View
    rows: pd.DataFrame  # one for each setting, size and repeat, with label columns; indexed as stored
    named: Sequence[str]  # the axes that the view lays out itself
    reported: bool = False

    def narrowed(self, rows: pd.DataFrame) -> Self:
        return replace(self, rows=rows)

    def varying(self, axes: Sequence[str]) -> list[str]:
        return [axis for axis in axes if axis in self.rows and self.rows[axis].nunique() > 1]

    @property
    def axes(self) -> list[str]:
        return [axis for axis in dict.fromkeys([*_ORDER, *self.named]) if axis in self.rows]

    @property
    def averaged(self) -> list[str]:
        axes = dict.fromkeys([*labels.headings(self.view.average), REPLICATE])
        return [axis for axis in axes if axis not in self.named]

    @property
    def free(self) -> list[str]:
        """The axes that become panels."""
        return [axis for axis in self.axes if axis not in (*self.named, *self.averaged)]

    def split(self, axes: Sequence[str]) -> Iterator[tuple[str, Self]]:
        """A title and a selection for each combination of their values."""
        for title, rows in self.rows.groupby(labels.joined(self.rows, self.varying(axes))):
            yield title, self.narrowed(rows)

    def panels(self, draw: Callable[[Self], list[Part]]) -> list[Part]:
        return panels(list(self.split(self.free)), draw)

    def without_baseline(self) -> Self:
        """Unless `where` asks for it."""
        unwanted = not self.reported and BASELINE not in self.view.where.get("model", ())
        return self.narrowed(self.rows[self.rows["model"] != BASELINE]) if unwanted else self

    def labelled(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Those of `scores` that are selected, with the label columns."""
        return scores.join(self.rows.set_index(AXES)[self.axes], on=AXES, how="inner")

    def scores(self, metrics: Sequence[str]) -> pd.DataFrame:
        scores = self.report.reported if self.reported else self.report.scores
        wanted = scores["metric"].isin(metrics) & scores["model"].isin(self.rows["model"].unique())
        return self.labelled(scores[wanted & (scores["class"] == "") if self.reported else wanted])

    def metrics(self, default: Sequence[str]) -> list[str]:
        """The view's own or `default`; of reported figures, those that are there."""
        asked = list(dict.fromkeys(getattr(self.view, "metrics", ())))
        if not self.reported:
            return asked or list(default)
        given = list(self.scores(list(METRICS))["metric"].unique())
        return [metric for metric in asked or default if metric in given] or ([] if asked else given)

    def metric_label(self, metric: str) -> str:
        return METRICS[metric].label if self.reported else self.report.metric_label(metric, self.rows)

    def rank(self, metric: str) -> Ranking:
        return self.report.rank(self.scores([metric]) if self.reported else self.rows, metric)

    def merit(self, by: Sequence[str]) -> pd.Series:
        """The mean of the experiment's first metric, with its sign turned if lower is better."""
        metric = self.report.metric
        scores = self.scores([metric])
        scores = scores[scores["params"] == DEFAULTS] if not self.reported else scores
        means = summarised(scores, list(by))["mean"]
        return means if METRICS[metric].higher_is_better else -means

    def best(self, axes: Sequence[str], within: Sequence[str], count: int = 1) -> Self:
        """Keep the `count` best values of `axes`. Among equals, the first wins."""
        keys = [*within, *axes]
        merit = self.rows[keys].drop_duplicates().join(self.merit(keys).rename("merit"), on=keys)
        order = merit.sort_values(keys).sort_values("merit", ascending=False, kind="stable")
        winners = (order.groupby(list(within)) if within else order).head(count).set_index(keys).index
        return self.narrowed(self.rows[self.rows.set_index(keys).index.isin(winners)])

    def leaders(self, axes: Sequence[str], count: int) -> Self:
        """For a chart that has room for `count` series."""
        return self.best(axes, [], count) if axes and self.rows.groupby(list(axes)).ngroups > count else self

    def context(self) -> str:
        """What the view leaves unsaid: where its figures come from, and what `where` and `best` fixed."""
        narrowed = set(labels.headings([*self.view.where, *self.view.best]))
        if narrowed - set(self.axes):  # A generator's parameter is part of the data's label.
            narrowed.add(DATA)
        if not any(source.sizes for source in self.report.experiment.sources.values()):
            narrowed.discard(SIZE)
        fixed = [axis for axis in self.axes if axis in narrowed and not self.varying([axis])]
        subject = labels.phrase({axis: self.rows[axis].iloc[0] for axis in fixed})
        best = listing(labels.NOUNS[axis] for axis in labels.headings(self.view.best))
        metric = METRICS[self.report.metric].label
        return sentences(
            "Figures as reported elsewhere." * self.reported,
            f"For {subject}." * bool(subject),
            f"Only the best {best} is shown, picked by {metric} on these same test items." * bool(best),
        )


def computed(
    report: Report, view: View, *sides: Sequence[str], rows: pd.DataFrame | None = None
) -> Selection:
    """`sides` are the groups of axes that the view lays out, such as its rows and its columns.

    Without `rows`, it selects from each model's defaults or `tune`.
    """
    if rows is None:
        rows = report.results.index[report.results.index["params"] == DEFAULTS]
    selection = _selected(Selection(report, view, rows, [axis for side in sides for axis in side]))
    if "model" in rows and (MODEL not in selection.named or view.best):
        selection = selection.without_baseline()
    elif MODEL in selection.named and not any({*SETTING} <= {*side} for side in sides):
        selection = _baseline_for_each_feature_set(selection)
    return _best(selection)


def reported(report: Report, view: View, *sides: Sequence[str]) -> Selection:
    rows = report.reported[AXES].drop_duplicates()
    return _best(_selected(Selection(report, view, rows, [a for side in sides for a in side], reported=True)))


def _selected(selection: Selection) -> Selection:
    report, view, rows = selection.report, selection.view, selection.rows
    places = labels.place_columns(report, view, _places(selection), [*selection.named, *selection.averaged])
    rows = rows.join(places.set_index(["data", "task"]), on=["data", "task"], how="inner").sort_index()
    if "size" in rows:
        rows = _sizes(rows, view.where.get("size"))
    if "model" in view.where:
        rows = rows[rows["model"].isin(view.where["model"])]
    if "features" in view.where:
        rows = rows[rows["features"].isin(view.where["features"]) | (rows.get("model") == BASELINE)]
    return selection.narrowed(labels.setting_columns(report, view, rows, selection.reported))


def _places(selection: Selection) -> pd.DataFrame:
    """The tasks that `where` admits, in the order of the file."""
    report = selection.report
    if selection.reported:
        pairs = selection.rows[["data", "task"]].drop_duplicates().itertuples(index=False)
        found = [(data, task, {"data": data, "task": task, "reported": True}) for data, task in pairs]
    else:
        known = report.results.data
        found = [
            (data, task, place(report.experiment, known[data], task)) for data, task in report.results.tasks
        ]
    admitted = [(data, task, at) for data, task, at in found if admits_place(selection.view, at, data, task)]
    return pd.DataFrame(admitted, columns=["data", "task", "place"])


def _sizes(rows: pd.DataFrame, wanted: Sequence[str] | None) -> pd.DataFrame:
    names = {size: labels.size_label(size) for size in sorted(rows["size"].unique())}
    rows = rows.assign(**{SIZE: labels.column(rows["size"], names)})
    if wanted is None:
        return rows
    keep = rows[SIZE].isin([labels.size_label(int(text)) if text.isdecimal() else text for text in wanted])
    text = rows[SIZE].astype(object)
    for word, end in (("smallest", "min"), ("largest", "max")):
        if word in wanted:
            at_end = rows["size"] == rows.groupby(["data", "task"])["size"].transform(end)
            keep |= at_end
            # Tasks end at different counts, and only the word lets them share a table.
            text = text.mask(at_end & (rows["size"][at_end].nunique() > 1), word)
    return rows.assign(**{SIZE: pd.Categorical(text, ["smallest", *names.values(), "largest"], True)})[keep]


def _baseline_for_each_feature_set(selection: Selection) -> Selection:
    """The baseline has no features, so it would make a row or a panel of its own."""
    rows = selection.rows
    is_baseline = rows["model"] == BASELINE
    if FEATURES in selection.averaged or is_baseline.all():
        return selection
    sets = rows.loc[~is_baseline, ["data", FEATURES]].drop_duplicates().set_index("data")
    copies = rows[is_baseline].drop(columns=FEATURES).join(sets, on="data", how="inner")
    return selection.narrowed(pd.concat([rows[~is_baseline], copies]))


def _best(selection: Selection) -> Selection:
    view = selection.view
    if not view.best or selection.rows.empty:
        return selection
    axes = labels.headings(dict.fromkeys(view.best))
    # One winner holds along a curve, and at both ends of a gap.
    along = [labels.HEADINGS.get(getattr(view, key, "")) for key in ("x", "gap")]
    return selection.best(axes, [a for a in selection.axes if a not in (*axes, *selection.averaged, *along)])


def both(
    report: Report, view: View, sides: Sequence[Sequence[str]], draw: Callable[[Selection], list[Part]]
) -> list[Part]:
    """The panels of the computed figures, then those of the reported ones."""
    ours = computed(report, view, *sides).panels(draw) if report.experiment.data else []
    theirs = reported(report, view, *sides).panels(draw) if len(report.reported) else []
    return [*ours, Panel("As reported", theirs)] if ours and theirs else ours or theirs
