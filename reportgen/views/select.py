"""From a view's `where` and `best` to its selection."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from reportgen.analysis.report import Report
from reportgen.analysis.words import listing
from reportgen.results.records import AXES, DEFAULTS
from reportgen.spec.experiment import BASELINE
from reportgen.spec.source import WHOLE
from reportgen.spec.view_axes import admits_place, place
from reportgen.spec.views import View
from reportgen.views import labels
from reportgen.views.labels import FEATURES, MODEL, SETTING, SIZE
from reportgen.views.parts import Panel, Part
from reportgen.views.selection import Selection, matched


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
    rows = matched(rows, places, ["data", "task"])
    if "size" in rows:
        rows = _sizes(rows, view.where.get("size"), {} if selection.reported else _shares(report))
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
    is_baseline = rows["model"] == BASELINE
    if is_baseline.all():
        return selection
    sets = rows.loc[~is_baseline, ["data", FEATURES]].drop_duplicates()
    copies = matched(rows[is_baseline].drop(columns=FEATURES), sets, ["data"])
    return selection.narrowed(pd.concat([rows[~is_baseline], copies]))


def _best(selection: Selection) -> Selection:
    view = selection.view
    if not view.best or selection.rows.empty:
        return selection
    axes = labels.headings(dict.fromkeys(view.best))
    # One winner holds along a curve, and at both ends of a gap.
    along = [labels.HEADINGS.get(getattr(view, key, "")) for key in ("x", "gap")]
    within = [axis for axis in selection.axes if axis not in (*axes, *selection.averaged, *along)]
    winners = selection.best(axes, within)
    picked = listing(labels.NOUNS[axis] for axis in selection.varying(axes))
    each = [labels.NOUNS[axis] for axis in selection.varying(SETTING) if axis in within and picked]
    return replace(winners, picked=" of each ".join([picked, *each]))


def both(
    report: Report, view: View, sides: Sequence[Sequence[str]], draw: Callable[[Selection], list[Part]]
) -> list[Part]:
    """The panels of the computed figures, then those of the reported ones."""
    ours = computed(report, view, *sides).panels(draw) if report.experiment.data else []
    theirs = reported(report, view, *sides).panels(draw) if len(report.reported) else []
    return [*ours, Panel("As reported", theirs)] if ours and theirs else ours or theirs
