"""What the Methods page says about feature sets, models and their fits."""

from collections.abc import Container, Iterator
from typing import Any

from reportgen.analysis.prose.words import listing
from reportgen.analysis.report import Report
from reportgen.results.records import DEFAULTS
from reportgen.site.methods.account import AUTOMATIC_STEPS
from reportgen.spec.document import inline
from reportgen.spec.experiment import BASELINE
from reportgen.spec.models import Chain, Features, Model, Params, Step, argument
from reportgen.spec.private import redacted
from reportgen.views.kit.parts import Cell, Panel, Part, Row, Table, facts


def model_parts(report: Report) -> Iterator[Part]:
    features = _features(report)
    yield from facts(
        "Feature sets",
        "Steps in order, each fitted on training items only.",
        ["Features", "Input", "Steps"],
        [
            (label, _input(report, one), _steps(report, one) or AUTOMATIC_STEPS if not one.union else "")
            for label, one in features
        ],
    )
    models = list(_models(report))
    yield from facts(
        "Models",
        f"Steps in order, with their given arguments. The baseline {report.target.words.baseline_rule}.",
        ["Model", "Steps", "Search"],
        [
            (label, _steps(report, model) or "predictions made elsewhere", _search(model))
            for label, model in models
        ],
    )
    chains: list[tuple[str, Chain]] = [*features, *models]
    if settings := [row for label, chain in chains for row in _settings(report, label, chain)]:
        caption = "The experiment file’s arguments over the defaults of the version that ran."
        table = Table("All settings", caption, ["Used in", "Estimator", "Settings"], settings)
        yield Panel(table.title, [table], folded=True)


def _features(report: Report) -> list[tuple[str, Features]]:
    """Those that ran, on their own or in a union."""
    sets, used = report.experiment.features, list(report.results.index["features"].unique())
    for name in used:
        used += [part for part in sets.get(name, Features()).union if part not in used]
    return [(report.label("features", name), one) for name, one in sets.items() if name in used]


def _models(report: Report) -> Iterator[tuple[str, Model]]:
    """The default models have other steps on sparse data, so each may stand twice."""
    experiment = report.experiment
    for name, usual in experiment.models.items():
        variants = [experiment.models_on(source)[name] for source in experiment.sources]
        yield report.label("model", name), usual if usual in variants else variants[0]
        if usual in variants and (other := next((one for one in variants if one != usual), None)):
            yield f"{report.label('model', name)}, on sparse data", other


def _input(report: Report, features: Features) -> str:
    if features.union:
        return " + ".join(report.label("features", part) for part in features.union)
    return listing(features.named, most=len(features.named)) or "all columns that are not left out"


def _arguments(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={inline(value)}" for name, value in redacted(values).items())


def _steps(report: Report, chain: Chain) -> str:
    calls = (f"{step.name}({_arguments(_as_run(report, step))})" for step in chain.steps)
    return " → ".join(call.removesuffix("()") for call in calls)


def _as_run(report: Report, step: Step) -> Params:
    """A step's arguments. Those of a feature set may be tuned by only some of the models that use it."""
    experiment, users, tuners = report.experiment, set[str](), dict[str, set[str]]()
    for features, name in report.fitted[["features", "model"]].drop_duplicates().itertuples(index=False):
        model = experiment.models.get(name)
        if model and any(one is step for one in experiment.steps(features, model)):
            users.add(name)
            for key in (key for key in model.tune if step in experiment.reached(features, model, key)):
                tuners.setdefault(argument(key), set()).add(name)
    args, usual = dict(step.args), report.results.manifest.arguments.get(step.name, {}) | step.args
    for name, models in tuners.items():
        labels = listing(report.label("model", model) for model in sorted(models))
        args[name] = (
            "tuned"
            if models == users
            else f"{inline(redacted(usual.get(name), name))} but tuned for {labels}"
        )
    return args


def _search(model: Model) -> str:
    searches: dict[str, Params] = {"Tuned": model.tune, "Swept": model.sweep}
    if sample := model.sample:
        ranges = {
            name: one.choice or one.model_dump(exclude_none=True) for name, one in sample.params.items()
        }
        searches[f"Drawn {sample.draws:,} times"] = ranges
    searches["Varied only on"] = model.vary_on
    return " ".join(f"{kind}: {_arguments(values)}." for kind, values in searches.items() if values)


def _settings(report: Report, label: str, chain: Chain) -> Iterator[list[Cell]]:
    defaults = report.results.manifest.arguments
    for step in chain.steps:
        own = _as_run(report, step)
        for name, args in [(step.name, own), *_nested(list(step.args.values()), defaults)]:
            settings = defaults.get(name, {}) | args
            if settings.get("random_state", 0) is None:
                settings["random_state"] = "seed + repeat"
            yield [Cell(label), Cell(name), Cell(_arguments(settings))]


def _nested(value: Any, known: Container[str]) -> Iterator[tuple[str, Params]]:
    """The estimators among a step's arguments, each with its own arguments."""
    if isinstance(value, list):
        for item in value:
            yield from _nested(item, known)
    elif isinstance(value, str | dict):
        for name, args in ({value: {}} if isinstance(value, str) else value).items():
            if name in known:
                yield name, args or {}
            yield from _nested(args, known)


def fit_parts(report: Report) -> Iterator[Part]:
    index = report.results.index[report.results.index["model"] != BASELINE]
    totals = index.groupby(["features", "model"], sort=False, observed=True)[
        ["fits", "seconds", "unconverged", "failed"]
    ].sum()
    yield from facts(
        "Time per fit",
        "Mean time to fit and predict, over all data sets, sizes and settings. Work that fits share "
        "is counted once, so a fit on its own can take longer.",
        ["Model", "Fits", "Milliseconds per fit", "Not converged", "Failed"],
        [
            (report.label.setting(*setting), fits, _time(seconds / fits), unconverged or "", failed or "")
            for setting, fits, seconds, unconverged, failed in totals.itertuples()
        ],
    )
    yield from facts(
        "Failed fits",
        "The step and the kind of error. Its text stays in the terminal, since it can quote the data.",
        ["Model", "Data", "Settings", "Error", "Fits"],
        _failures(report),
    )


def _time(seconds: float) -> Cell:
    return Cell(f"{1000 * seconds:,.1f}", 1000 * seconds)


def _failures(report: Report) -> Iterator[Row]:
    failed = report.results.index.query("failed > 0")
    by = ["features", "model", failed["params"] == DEFAULTS, "failure"]
    for (features, model, ranked, failure), rows in failed.groupby(by, sort=False, observed=True):
        sets = [report.results.data[name] for name in rows["data"].unique()]
        data = listing(dict.fromkeys(report.label("source", one.source) for one in sets))
        data += f" ({len(sets):,} data sets)" if len(sets) > 1 else ""
        settings = "as ranked" if ranked else f"{rows['params'].nunique():,} swept or drawn"
        yield report.label.setting(features, model), data, settings, failure, int(rows["failed"].sum())
