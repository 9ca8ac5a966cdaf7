"""The results that a view shows. `where`, `best`, `average` and panels work alike in every view."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from reportgen.analysis.inference.ranking import Ranking
from reportgen.analysis.prose.words import listing, sentences
from reportgen.analysis.report import Report
from reportgen.analysis.scores.averages import average
from reportgen.analysis.scores.metrics import METRICS
from reportgen.analysis.scores.scores import KEY, is_baseline
from reportgen.results.records import DEFAULTS
from reportgen.spec.experiment import BASELINE, NO_FEATURES
from reportgen.spec.source import WHOLE
from reportgen.spec.views import View
from reportgen.views.kit import labels
from reportgen.views.kit.labels import DATA, FEATURES, MODEL, REPLICATE, SETTING, SIZE
from reportgen.views.kit.parts import Panel, Part, panels

_ORDER = list(labels.HEADINGS.values())


def matched(rows: pd.DataFrame, other: pd.DataFrame, on: Sequence[str]) -> pd.DataFrame:
    """An inner join that keeps the index of `rows`, by which `Report` knows them."""
    return rows.reset_index(names="row").merge(other, on=list(on)).set_index("row").rename_axis(None)


@dataclass(frozen=True, eq=False)
class Selection:
    """Computed or reported figures, never both."""

    report: Report
    view: View
    rows: pd.DataFrame  # one for each setting, size and repeat, with label columns; indexed as stored
    named: Sequence[str]  # the axes that the view lays out itself
    picked: str = ""  # what `best` chose among

    @property
    def reported(self) -> bool:
        return bool(self.rows["reported"].any())

    def narrowed(self, rows: pd.DataFrame) -> Self:
        return replace(self, rows=rows)

    def varying(self, axes: Iterable[str]) -> list[str]:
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
        return (
            self
            if BASELINE in self.view.where.get("model", ())
            else self.narrowed(self.rows[~is_baseline(self.rows)])
        )

    def labelled(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Those of `scores` that are selected, with the label columns."""
        return matched(scores, self.rows[[*KEY, *self.axes]], KEY)

    def scores(self, metrics: Sequence[str]) -> pd.DataFrame:
        scores = self.report.scores
        return self.labelled(
            scores[scores["metric"].isin(metrics) & scores["model"].isin(self.rows["model"].unique())]
        )

    def metrics(self, default: Sequence[str]) -> list[str]:
        """The view's own or `default`, as far as the rows have them."""
        asked, given = dict.fromkeys(getattr(self.view, "metrics", ())), self.report.metrics_of(self.rows)
        return [metric for metric in asked or default if metric in given] or ([] if asked else given)

    def metric_label(self, metric: str) -> str:
        return self.report.metric_label(metric, self.rows)

    def rank(self, metric: str) -> Ranking:
        return self.report.rank(self.rows, metric)

    def best(self, axes: Sequence[str], within: Sequence[str], count: int = 1) -> Self:
        """Keep the `count` best values of `axes`."""
        keys, metric = [*within, *axes], self.report.deciding_metric(self.rows)
        scores = self.scores([metric])
        is_default = scores["params"] == DEFAULTS
        means = average(scores[is_default] if is_default.any() else scores, keys, axes).means
        entrants = self.rows[keys].drop_duplicates().merge(means[[*keys, "mean"]], how="left")
        order = entrants.assign(loss=-METRICS[metric].sign * entrants["mean"]).sort_values(["loss", *keys])
        winners = (order.groupby(list(within)) if within else order).head(count)
        return self.narrowed(matched(self.rows, winners[keys], keys))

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
        metric = METRICS[self.report.deciding_metric(self.rows)].label if self.picked else ""
        return sentences(
            "Figures as reported elsewhere." if self.reported else "",
            f"Shown: {subject}." if subject else "",
            f"The best {self.picked} was picked by {metric}, on the same test items." if self.picked else "",
        )


def select(report: Report, view: View, *sides: Sequence[str], rows: pd.DataFrame | None = None) -> Selection:
    """`sides` are the groups of axes that the view lays out, such as its rows and its columns.

    Without `rows`, it selects from the predictions of each model's defaults or `tune`.
    """
    if rows is None:
        rows = report.index[(report.index["params"] == DEFAULTS) & ~report.index["reported"]]
    selection = _where(Selection(report, view, rows, [axis for side in sides for axis in side]))
    if "model" in rows and (MODEL not in selection.named or view.best):
        selection = selection.without_baseline()
    elif MODEL in selection.named and not any({*SETTING} <= {*side} for side in sides):
        selection = _baseline_for_each_feature_set(selection)
    return _best(selection)


def selections(report: Report, view: View, *sides: Sequence[str]) -> list[Selection]:
    """For a view that scores are enough for: the computed ones, and apart from them the reported ones."""
    rows = report.index[(report.index["params"] == DEFAULTS) | report.index["reported"]]
    return [select(report, view, *sides, rows=own) for _, own in rows.groupby("reported")]


def scored_panels(
    report: Report, view: View, sides: Sequence[Sequence[str]], draw: Callable[[Selection], list[Part]]
) -> list[Part]:
    parts: list[Part] = []
    for selection in selections(report, view, *sides):
        if drawn := selection.panels(draw):
            parts += [Panel("As reported", drawn)] if parts else drawn
    return parts


def _where(selection: Selection) -> Selection:
    report, view, rows = selection.report, selection.view, selection.rows
    places = labels.place_columns(report, view, _places(selection), [*selection.named, *selection.averaged])
    rows = matched(rows, places, ["data", "task"])
    if "size" in rows:
        rows = _sizes(rows, view.where.get("size"), _shares(report))
    if "model" in view.where:
        rows = rows[rows["model"].isin(view.where["model"])]
    if "features" in view.where:
        rows = rows[
            rows["features"].isin(view.where["features"])
            | (rows["features"] == NO_FEATURES) & (rows.get("model") == BASELINE)
        ]
    return selection.narrowed(labels.setting_columns(report, view, rows))


def _places(selection: Selection) -> pd.DataFrame:
    """The tasks that `where` admits, in the order of the file."""
    report, admitted = selection.report, []
    known = {} if selection.reported else report.results.data
    for data, task in selection.rows[["data", "task"]].drop_duplicates().itertuples(index=False):
        place = known[data].place(report.experiment, task) if data in known else {"data": data, "task": task}
        if selection.view.admits(place, data, task):
            admitted.append((data, task, place))
    return pd.DataFrame(admitted, columns=["data", "task", "place"])


def _shares(report: Report) -> dict[tuple[str, str, int], float]:
    """The share of its training set that a size stands for, by data, task and size."""
    shares: dict[tuple[str, str, int], float] = {}
    for (data, name), task in report.results.tasks.items():
        if sizes := report.experiment.sources[report.results.data[data].source].sizes:
            asked = sorted({size for size in sizes.train if size < 1})
            counts = sorted({size for size, _ in task.rounds} - {*sizes.train, WHOLE})
            if len(asked) == len(counts):  # Otherwise two of them came to the same count.
                shares |= {(data, name, count): share for count, share in zip(counts, asked, strict=True)}
    return shares


def _sizes(
    rows: pd.DataFrame, wanted: Sequence[str] | None, shares: Mapping[tuple[str, str, int], float]
) -> pd.DataFrame:
    """A share that comes to different counts keeps its own name, so that tasks can be averaged at it."""
    counts = rows["size"].map({size: labels.size_label(size) for size in rows["size"].unique()})
    text = counts.astype(object)
    if shares:
        keys = zip(rows["data"], rows["task"], rows["size"], strict=True)
        share = pd.Series(map(shares.get, keys), rows.index, dtype=float)
        differs = rows["size"].groupby(share).transform("nunique") > 1
        text = text.mask(differs, (100 * share[differs]).map("{:g}%".format))
    order = list(rows["size"].groupby(text).mean().sort_values().index)
    if wanted is None:
        return rows.assign(**{SIZE: pd.Categorical(text, order, True)})
    keep = counts.isin([labels.size_label(int(word)) if word.isdecimal() else word for word in wanted])
    for word, end in (("smallest", "min"), ("largest", "max")):
        if word in wanted:
            at_end = rows["size"] == rows.groupby(["data", "task"])["size"].transform(end)
            keep |= at_end
            # Tasks end at different counts, and only the word lets them share a table.
            text = text.mask(at_end & (rows["size"][at_end].nunique() > 1), word)
    return rows.assign(**{SIZE: pd.Categorical(text, ["smallest", *order, "largest"], True)})[keep]


def _baseline_for_each_feature_set(selection: Selection) -> Selection:
    """The baseline has no features, so it would make a row or a panel of its own, or miss an average."""
    rows = selection.rows
    baseline = is_baseline(rows)
    if baseline.all() or not baseline.any():
        return selection
    sets = rows.loc[~baseline, ["data", FEATURES]].drop_duplicates()
    copies = matched(rows[baseline].drop(columns=FEATURES), sets, ["data"])
    return selection.narrowed(pd.concat([rows[~baseline], copies]))


def _best(selection: Selection) -> Selection:
    view = selection.view
    if not view.best or selection.rows.empty:
        return selection
    axes = labels.headings(dict.fromkeys(view.best))
    # One winner holds along a curve, and at both ends of a gap.
    along = labels.HEADINGS.get(view.along or "")
    within = [axis for axis in selection.axes if axis not in (*axes, *selection.averaged, along)]
    winners = selection.best(axes, within)
    picked = listing(labels.NOUNS[axis] for axis in selection.varying(axes))
    each = [labels.NOUNS[axis] for axis in selection.varying(SETTING) if axis in within and picked]
    return replace(winners, picked=" of each ".join([picked, *each]))
