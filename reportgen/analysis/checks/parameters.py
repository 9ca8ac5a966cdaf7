"""Parameters that were searched too narrowly, or chosen on the test rows."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from reportgen.analysis.checks.note import Case, Fix, check, in_model, model_of, new_model
from reportgen.analysis.inference.scoreboard import Scoreboard
from reportgen.analysis.prose.words import number
from reportgen.analysis.scores.averages import average
from reportgen.analysis.scores.metrics import METRICS
from reportgen.results.records import CHOSEN, DEFAULTS
from reportgen.spec.models import Model

SHARES = ("ratio", "fraction", "sample", "samples", "features", "_df", "shrinkage")  # These end at 1.


@check("A tuned parameter is at the edge of its grid", "A better value may lie beyond it.")
def grid_edges(board: Scoreboard) -> Iterator[Case]:
    models = board.experiment.models
    tuned = board.fitted[board.fitted.model.isin([name for name in models if models[name].tune])]
    for (data, task, name), rows in tuned.groupby([board.points(tuned), "task", "model"], sort=False):
        model, choices = models[name], board.results.values(CHOSEN, rows)
        for parameter, values in model.tune.items():
            for edge, beyond in _open_edges(parameter, values).items():
                if (count := sum(choice[parameter] == edge for choice in choices)) > len(choices) / 2:
                    chosen = f"{parameter} = {edge:g}, the {'largest' if beyond > edge else 'smallest'} value"
                    sentence = (
                        f"{board.label('model', name)} chose {chosen}, in {count:,} of {len(choices):,} fits"
                    )
                    wider = model.tune | {parameter: sorted([*values, beyond])}
                    yield Case(data, task, sentence, in_model(name, model, "tune", wider))


def _open_edges(parameter: str, values: Sequence[Any]) -> dict[float, float]:
    """The ends of a numeric grid, each with a next value if it has one. With two values, both are ends."""
    if not all(type(value) in (int, float) for value in values) or len(grid := sorted(set(values))) < 3:
        return {}
    if len(grid) < len(set(map(repr, values))):  # With 1 and 1.0, counts and shares are mixed.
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


@check(
    "The best score of a sweep is not a test score",
    "That setting was picked on the test rows, so its score is too good for new items, "
    "and it is not ranked. A model with `tune` picks inside each training set.",
)
def tempting_sweeps(board: Scoreboard) -> Iterator[Case]:
    """Where a tried setting beats the ranked one, unless the same steps are also tuned."""
    tuned = [model.steps for model in board.experiment.models.values() if model.tune]
    models = [n for n, m in board.experiment.models.items() if (m.sweep or m.sample) and m.steps not in tuned]
    if not models:
        return
    index, place = board.index, ["point", "task", "features", "model"]
    rows = index[index.model.isin(models)].merge(
        board.fitted[["reported", "data", "task", "size"]].drop_duplicates()
    )
    scores, by = board.score(rows, [board.metric]), [*place, "params"]
    scores["point"] = board.points(scores)
    means = scores[by].drop_duplicates().merge(average(scores, by).means)[[*by, "mean"]].dropna()
    ordered = means.sort_values("mean", ascending=not METRICS[board.metric].higher_is_better, kind="stable")
    defaults, best = means[means.params == DEFAULTS], ordered.drop_duplicates(place)
    for row in defaults.merge(best, on=place, suffixes=("_default", "")).itertuples():
        shown = partial(number, decimals=METRICS[board.metric].decimals([row.mean_default]))
        if shown(row.mean) != shown(row.mean_default):
            sentence = (
                f"{board.label.setting(row.features, row.model)} scores {shown(row.mean)} with "
                f"{board.label('params', row.params)}, and {shown(row.mean_default)} at its defaults"
            )
            fix = _tuned(row.model, model_of(board, row.point, row.model), json.loads(row.params))
            yield Case(row.point, row.task, sentence, fix)


def _tuned(name: str, model: Model, parameters: Sequence[str]) -> Fix | None:
    drawn = model.sample.params if model.sample else {}
    thirds = {key: source.choice or [source.at(q / 6) for q in (1, 3, 5)] for key, source in drawn.items()}
    grid = {key: (thirds | model.sweep)[key] for key in parameters}
    return new_model(f"{name}_tuned", model.steps, features=model.features, data=model.data, tune=grid)
