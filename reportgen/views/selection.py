"""The results that a view shows. `average` and panels work on it alike in every view."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from reportgen.analysis.grid import summarised
from reportgen.analysis.metrics import METRICS
from reportgen.analysis.ranking import Ranking
from reportgen.analysis.report import Report
from reportgen.results.records import AXES, DEFAULTS
from reportgen.spec.experiment import BASELINE
from reportgen.spec.views import View
from reportgen.views import labels
from reportgen.views.labels import DATA, REPLICATE, SIZE
from reportgen.views.panels import panels, sentences
from reportgen.views.parts import Part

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
    reported: bool = False
    picked: str = ""  # what `best` chose among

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
        unwanted = not self.reported and BASELINE not in self.view.where.get("model", ())
        return self.narrowed(self.rows[self.rows["model"] != BASELINE]) if unwanted else self

    def labelled(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Those of `scores` that are selected, with the label columns."""
        return matched(scores, self.rows[[*AXES, *self.axes]], AXES)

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

    @cached_property
    def deciding_metric(self) -> str:
        """The experiment's first, or the first that reported figures have."""
        given = list(self.scores(list(METRICS))["metric"].unique()) if self.reported else []
        return self.report.metric if not given or self.report.metric in given else str(given[0])

    def _merits(self, by: list[str]) -> pd.DataFrame:
        """`merit` is the mean score, higher if better, and `scored` how many scores it has."""
        scores = self.scores([self.deciding_metric])
        scores = scores if self.reported else scores[scores["params"] == DEFAULTS]
        means = summarised(scores, by)["mean"]
        scored = (
            scores.dropna(subset="value").drop_duplicates([*by, "data", "task", "size"]).groupby(by).size()
        )
        sign = METRICS[self.deciding_metric].sign
        return pd.DataFrame(
            {"merit": sign * means, "scored": scored.reindex(means.index).where(means.notna())}
        )

    def best(self, axes: Sequence[str], within: Sequence[str], count: int = 1) -> Self:
        """Keep the `count` best values of `axes`. Skipping a hard data set wins nothing."""
        keys = [*within, *axes]
        entrants = self.rows[keys].drop_duplicates().merge(self._merits(keys).reset_index(), how="left")
        order = entrants.sort_values(
            ["scored", "merit", *keys], ascending=[False, False, *[True] * len(keys)]
        )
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
        metric = METRICS[self.deciding_metric].label if self.picked else ""
        return sentences(
            "Figures as reported elsewhere." * self.reported,
            f"Shown: {subject}." * bool(subject),
            f"The best {self.picked} was picked by {metric}, on the same test items." * bool(self.picked),
        )
