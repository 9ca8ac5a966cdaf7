"""Parameters that were searched too narrowly, or chosen on the test rows."""

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from reportgen.analysis.checks.fixes import Fix, in_model, model_of
from reportgen.analysis.checks.note import Case, Note, note
from reportgen.analysis.grid import summarised
from reportgen.analysis.metrics import METRICS
from reportgen.analysis.words import number
from reportgen.results.records import DEFAULTS
from reportgen.spec.models import Model

if TYPE_CHECKING:
    from reportgen.analysis.report import Report

SHARES = ("ratio", "fraction", "sample", "samples", "features", "_df", "shrinkage")  # These end at 1.


def grid_edges(report: "Report") -> Iterator[Note]:
    cases, tuned = [], report.ranked[report.ranked.chosen != ""]
    for (data, task, name), rows in tuned.groupby(["data", "task", "model"], observed=True, sort=False):
        model = model_of(report, data, name)
        choices = [choice for chosen in rows.chosen for choice in json.loads(chosen) if choice]
        for parameter, values in model.tune.items():
            for edge, beyond in _open_edges(parameter, values).items():
                if (count := sum(choice[parameter] == edge for choice in choices)) > len(choices) / 2:
                    sentence = (
                        f"{report.label('model', name)} chose {parameter} = {edge:g}, the "
                        f"{'largest' if beyond > edge else 'smallest'} value, in {count:,} of {len(choices):,} fits"
                    )
                    fix = in_model(name, model, tune=model.tune | {parameter: sorted([*values, beyond])})
                    cases.append(Case(data, task, sentence, fix))
    return note(
        report, "A tuned parameter is at the edge of its grid", cases, "A better value may lie beyond it."
    )


def _open_edges(parameter: str, values: Sequence[Any]) -> dict[float, float]:
    """The ends of a numeric grid, each with a next value if it has one. With two values, both are ends."""
    if not all(type(value) in (int, float) for value in values) or len(grid := sorted(set(values))) < 3:
        return {}
    whole, edges = all(type(value) is int for value in grid), {}
    for edge, inner in ((grid[0], grid[1]), (grid[-1], grid[-2])):
        beyond = float(f"{edge**2 / inner if edge * inner > 0 else 2 * edge - inner:.2g}")
        beyond = (
            max(round(beyond), 1) if whole else min(beyond, 1.0) if parameter.endswith(SHARES) else beyond
        )
        if edge > 0 and not grid[0] <= beyond <= grid[-1]:
            edges[edge] = beyond
    return edges


def tempting_sweeps(report: "Report") -> Iterator[Note]:
    """Fires where a tried setting beats the ranked one, unless the same steps are also tuned."""
    models = (report.experiment.models or {}).items()
    tuned = [model.steps for _, model in models if model.tune]
    names = [name for name, model in models if (model.sweep or model.sample) and model.steps not in tuned]
    index, cases = report.results.index, []
    if names:
        rows = index[index.model.isin(names)].merge(report.ranked[["data", "task", "size"]].drop_duplicates())
        means = summarised(
            report.score(rows, [report.metric]), ["data", "task", "features", "model", "params"]
        )["mean"].dropna()
        pick = "idxmax" if METRICS[report.metric].higher_is_better else "idxmin"
        for *place, params in means.groupby(means.index.names[:-1], observed=True, sort=False).agg(pick):
            (data, task, features, name), best = place, means[(*place, params)]
            if (default := means.get((*place, DEFAULTS))) is not None and best != default:
                sentence = (
                    f"{report.setting_label(features, name)} scores {number(best)} with "
                    f"{report.label('params', params)}, and {number(default)} at its defaults"
                )
                cases.append(
                    Case(data, task, sentence, _tuned(name, model_of(report, data, name), json.loads(params)))
                )
    meaning = (
        "That setting was picked on the test rows, so its score is too high for new items, and it is not ranked. "
        "A model with `tune` picks inside each training set."
    )
    return note(report, "The best setting of a sweep has no test score", cases, meaning)


def _tuned(name: str, model: Model, parameters: Sequence[str]) -> Fix | None:
    drawn = model.sample.params if model.sample else {}
    quartiles = {key: source.choice or [source.at(q / 6) for q in (1, 3, 5)] for key, source in drawn.items()}
    grid = {key: (quartiles | model.sweep)[key] for key in parameters}
    return in_model(f"{name}_tuned", model, label=None, sweep={}, sample=None, tune=grid)
