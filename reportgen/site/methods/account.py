"""The paragraph that states what ran. Counts come from the results, not from what the file asked for."""

from collections.abc import Iterable, Iterator, Sequence

from reportgen.analysis.prose.words import counted, kept_together, listing, span
from reportgen.analysis.report import Report
from reportgen.results.records import Task
from reportgen.spec.experiment import AUTOMATIC, BASELINE, NO_FEATURES
from reportgen.spec.models import INNER_FOLDS, Features
from reportgen.spec.source import WHOLE, Source

TESTS = {
    "corrected_t": "Nadeau and Bengio’s corrected resampled t-test",
    "mcnemar": "McNemar’s exact test",
    "permutation": "a paired permutation test",
    "bootstrap_t": "a t-test on the bootstrap variance over the test items plus the variance over repeats",
    "wilcoxon": "Wilcoxon’s signed-rank test",
}
AUTOMATIC_STEPS = "gaps filled, categories one-hot encoded, dates as numbers, text as tf-idf"
MOST_NAMES = 10


def account(report: Report) -> str:
    computed = [_compared, _tasks, _evaluated, _sizes, _searches, _scored] if report.results.tasks else []
    return " ".join(sentence for part in [*computed, _reported, _tested, _made] for sentence in part(report))


def _names(report: Report, axis: str, values: Iterable[object]) -> str:
    return listing(list(dict.fromkeys(report.label(axis, value) for value in values)), most=MOST_NAMES)


def _some(report: Report, noun: str, axis: str, values: Sequence[str]) -> str:
    names = _names(report, axis, values)
    return f"{counted(len(values), noun)} ({names})" if len(values) > 1 else f"one {noun} ({names})"


def _compared(report: Report) -> Iterator[str]:
    index, data = report.results.index, report.results.data.values()
    ran = set(index["model"].unique())
    models = [name for name in report.experiment.models if name in ran]
    plain = [task for task in report.results.tasks.values() if not _source(report, task).tasks]
    items = {one.name: one.items for one in data} | {task.data: len(task.items) for task in plain}
    classes = (
        report.target.words.extent.format(span(len(task.target.classes) for task in plain)) if plain else ""
    )
    compared = _some(report, report.target.words.model, "model", models)
    yield (
        f"We compared {compared} and {report.target.words.baseline} on "
        f"{_some(report, 'data set', 'source', [one.source for one in data])} of "
        f"{span(items.values())} items{classes}."
    )
    if any(unused := [one.items + sum(one.left_out.values()) - items[one.name] for one in data]):
        rows = f"{span(unused)} {'row was' if set(unused) == {1} else 'rows were'}"
        yield f"Another {rows} left out of each." if len(data) > 1 else f"Another {rows} left out."
    features = [name for name in index["features"].unique() if name != NO_FEATURES]
    if features == [AUTOMATIC] and report.experiment.features[AUTOMATIC] == Features():
        yield f"Features were made automatically ({AUTOMATIC_STEPS})."
    elif features:
        yield f"We used {_some(report, 'feature set', 'features', features)}."
    if dropped := dict.fromkeys(f"“{name}”" for s in report.experiment.sources.values() for name in s.drop):
        yield f"We dropped the {'columns' if len(dropped) > 1 else 'column'} {listing(dropped, MOST_NAMES)}."


def _tasks(report: Report) -> Iterator[str]:
    tasks = report.results.tasks.values()
    tagged = [task for task in tasks if _source(report, task).tasks]
    if positive := dict.fromkeys(f"“{s.positive}”" for s in report.experiment.sources.values() if s.positive):
        yield f"The positive class was {' or '.join(positive)}."
    if tagged:
        posed = _some(report, "one-against-the-rest task", "task", [*dict.fromkeys(t.name for t in tagged)])
        yield f"We posed {posed} of {span(len(task.items) for task in tagged)} items."
    designs = filter(None, (source.tasks for source in report.experiment.sources.values()))
    if ratios := sorted({ratio for one in designs for ratio in one.negatives_per_positive}):
        yield f"Negatives were sampled at {listing(map('{:g}'.format, ratios), MOST_NAMES)} per positive."


def _source(report: Report, task: Task) -> Source:
    return report.experiment.sources[report.results.data[task.data].source]


def _design(report: Report, task: Task) -> str:
    """How a task was split, with the folds and repeats that ran."""
    source = _source(report, task)
    split, repeats = source.split, len({repeat for _, repeat in task.rounds})
    folds = span(map(len, task.rounds.values()))
    is_grouped = task.groups is not None
    stratified = "" if is_grouped else report.target.words.stratified
    shares = (round(100 * len(one.test) / len(task.items)) for one in task.splits)
    held_out = f"{span(shares)}%" if is_grouped else f"{100 * split.test_size:.3g}%"
    method = {
        "kfold": f"{stratified}{folds}-fold cross-validation",
        "holdout": f"a {stratified}random split that holds out {held_out} of the items",
        "leave_one_out": f"leave-one-{'group-out' if is_grouped else 'out'} cross-validation",
        "time": f"{folds} folds forward in time by “{split.column}”, each trained on the earlier items"
        + (f" before a gap of {split.gap}" if split.gap else ""),
        "column": f"the fixed split in the column “{split.column}”"
        if split.test
        else f"holding out each value of “{split.column}” in turn ({folds} folds)",
    }[split.method]
    if source.test:
        method = "a fixed test set"
    elif split.groups:
        method += f", grouped by “{split.groups}”"
    elif clause := kept_together(report.results.data[task.data]):
        method += f" ({clause})"
    return f"{method}, repeated {repeats:,} times" if repeats > 1 else method


def _evaluated(report: Report) -> Iterator[str]:
    designs: dict[str, list[str]] = {}
    for task in report.results.tasks.values():
        designs.setdefault(_design(report, task), []).append(report.results.data[task.data].source)
    ways = [
        f"{text} ({_names(report, 'source', sources)})" if len(designs) > 1 else text
        for text, sources in designs.items()
    ]
    if len(ways) > MOST_NAMES:
        ways[MOST_NAMES - 1 :] = [f"{len(ways) - MOST_NAMES + 1:,} other designs"]
    yield f"Models were evaluated by {'; by '.join(ways)}."
    models = report.experiment.models
    if elsewhere := [name for name, model in models.items() if model.predictions]:
        yield f"Predictions of {_names(report, 'model', elsewhere)} were made elsewhere, on these splits."
    if len(elsewhere) < len(models):
        which = "The other models" if elsewhere else "All models"
        yield f"{which} shared these splits, and every step that learns was fitted on training items only."


def _sizes(report: Report) -> Iterator[str]:
    curves = [task for task in report.results.tasks.values() if {size for size, _ in task.rounds} != {WHOLE}]
    if not curves:
        return
    sizes = [split.train_size for task in curves for split in task.splits]
    balance = {_balanced(_source(report, task)) for task in curves}
    shares = " or".join(
        " with equal class shares" if equal else report.target.words.drawn for equal in sorted(balance)
    )
    sources = dict.fromkeys(report.results.data[task.data].source for task in curves)
    some = f" for {_names(report, 'source', sources)}" if len(sources) < len(report.experiment.data) else ""
    yield (
        f"Training sets of {span(sizes)} items were drawn{some} as nested subsets{shares}, "
        "while the test items stayed fixed; rankings use the largest size."
    )


def _balanced(source: Source) -> bool:
    return source.sizes is not None and source.sizes.balance


def _searches(report: Report) -> Iterator[str]:
    models = report.experiment.models
    if tuned := [name for name, model in models.items() if model.tune]:
        yield (
            f"Parameters of {_names(report, 'model', tuned)} were chosen on "
            f"{report.metric_label(report.metric)} by a grid search, "
            f"with up to {INNER_FOLDS} folds inside each training set."
        )
    if swept := [name for name, model in models.items() if model.sweep]:
        yield f"We varied one parameter at a time for {_names(report, 'model', swept)}."
    if draws := {name: model.sample.draws for name, model in models.items() if model.sample}:
        yield f"We drew {span(draws.values())} random settings for {_names(report, 'model', draws)}."
    if swept or draws:
        yield "Those settings were scored on the test items, and so take no part in rankings or tests."


def _scored(report: Report) -> Iterator[str]:
    first, *others = (report.metric_label(metric) for metric in report.experiment.metrics)
    also = f", and also report {listing(others, most=len(others))}" if others else ""
    yield f"We ranked the models by {first}{also}."
    index = report.results.index[report.results.index["model"] != BASELINE]
    if failed := int(index["failed"].sum()):
        yield f"Of {int(index['fits'].sum()):,} fits, {failed:,} failed; no score is given where one did."


def _reported(report: Report) -> Iterator[str]:
    if len(figures := report.imported):
        apart = " They were neither pooled with computed scores nor tested against them."
        yield (
            f"Figures for {counted(figures['model'].nunique(), 'model')} on "
            f"{counted(figures['data'].nunique(), 'data set')} were taken from elsewhere, and are shown as "
            f"reported.{apart if report.results.tasks else ''}"
        )


def _tested(report: Report) -> Iterator[str]:
    rankings = [*report.rankings, *filter(None, [report.headline])]
    within = dict.fromkeys(TESTS[one.test] for one in rankings if one.test and one.units == 1)
    across = [one for one in rankings if one.test and one.units > 1]
    if within:
        yield f"Within a data set, pairs of models were compared with {' or '.join(within)}."
    if across:
        units = listing(dict.fromkeys(one.unit for one in across))
        omnibus = "Friedman’s test, and pairs with " if any(one.friedman for one in across) else ""
        yield f"Across {units}, models were compared with {omnibus}{TESTS[across[0].test]}."
    if within or across:
        yield (
            "Which models could be the best was decided by multiple comparisons with the best (Hsu 1984), "
            "one-sided at 5% over each model’s rivals. Tests of all pairs were two-sided at 5%, with "
            "Holm’s correction. The baseline was compared apart."
        )
    else:
        yield "No significance test applied."
    if kinds := dict.fromkeys(one.interval for one in rankings if one.interval):
        yield f"Uncertainty is given as a {'; or as a '.join(kinds)}."


def _made(report: Report) -> Iterator[str]:
    versions = report.results.manifest.versions
    shown = [f"{name} {versions[name]}" for name in versions if name.lower() in ("reportgen", "scikit-learn")]
    if report.results.tasks:
        yield f"The experiment ran with {listing(shown)}, from seed {report.experiment.seed}."
