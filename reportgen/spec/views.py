"""What all views in `report` have in common, and the axes that they name."""

from collections.abc import Iterator
from pkgutil import resolve_name
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, TypeAdapter

from reportgen.errors import Key, suggest
from reportgen.spec.base import Entry, Many, Problem, Text, same
from reportgen.spec.source import Source

MetricName = Literal[
    "accuracy", "balanced_accuracy", "precision", "recall", "sensitivity", "specificity", "f1", "mcc",
    "kappa", "roc_auc", "average_precision", "break_even", "log_loss",
    "rmse", "mae", "r2", "pearson", "spearman",
]  # fmt: skip
Page = Literal[
    "Summary", "Data", "Per class", "Errors", "Training size", "Parameters", "Comparison", "Methods"
]


RATIO = "negatives_per_positive"
GENERATOR_AXES = ("classes", "per_class", "dimensions", "separation", "factors")
PLACE_AXES = ("data", *GENERATOR_AXES, "replicate", "task", RATIO)
VIEW_AXES = (*PLACE_AXES, "features", "model", "size")
Place = dict[str, Any]  # where a task lies: a value for each axis that applies

# A view's module is imported only once a file names it, since drawing needs Altair.
VIEWS = {
    "table": "reportgen.views.table.TableView",
    "per_class": "reportgen.views.breakdown.PerClassView",
    "confusion": "reportgen.views.confusion.ConfusionView",
    "curve": "reportgen.views.curve.CurveView",
    "compare": "reportgen.views.compare.CompareView",
    "tuning": "reportgen.views.tuning.view.TuningView",
    "slices": "reportgen.views.breakdown.SlicesView",
    "roc": "reportgen.views.roc.RocView",
    "residuals": "reportgen.views.residuals.ResidualsView",
    "projection": "reportgen.views.projection.ProjectionView",
    "errors": "reportgen.views.errors.ErrorsView",
    "text": "reportgen.views.text.TextView",
}
Mistakes = Iterator[tuple[Key, str]]  # each with its key within the view


class View(Entry):
    """Keys that every view takes."""

    heading: ClassVar[str] = ""
    usual_page: ClassVar[Page | None] = "Summary"  # None stands for the target's page on parts of the items
    needs: ClassVar[tuple[str, ...]] = ()  # outputs of the fits
    projects: ClassVar[bool] = False  # whether it needs the items' principal components
    accepts: ClassVar[Problem | None] = None  # None stands for any
    shows_reported: ClassVar[bool] = False  # whether scores are enough for it, without their predictions
    sets_settings_apart: ClassVar[bool] = False  # whether it can't average feature sets and models
    useless_keys: ClassVar[tuple[str, ...]] = ()

    title: Text | None = None
    """The heading."""
    page: Page | None = None
    """The page to put it on. Default: the one that suits the view."""
    headline: bool = False
    """Show its first figure on the results home. Default: the ranking, or a lone model's learning curve."""
    where: dict[Text, Annotated[Many[Text], Field(min_length=1)]] = {}
    """Show only these values of these axes. A size is a count, `all`, `smallest` or `largest`."""
    best: Many[Literal["features", "model"]] = []
    """Keep only the best value of these axes: `model` keeps the best model of each feature set."""
    average: Many[Text] = []
    """Axes to average over. Any other axis that the view does not name becomes separate panels."""

    @property
    def name(self) -> str:
        return next(name for name, path in VIEWS.items() if path.endswith(f".{type(self).__name__}"))

    @property
    def along(self) -> str | None:
        """The axis along which it follows a score."""
        return None

    def mistakes(self, experiment: Any) -> Mistakes:
        yield from ()

    def draw(self, report: Any) -> list[Any]:
        """The parts of its section."""
        raise NotImplementedError

    def wants(self, axis: str, *names: object) -> bool:
        """Whether `where` admits a value, which may go by several names."""
        return axis not in self.where or any(same(text, name) for name in names for text in self.where[axis])

    def admits(self, place: Place, data: str, task: str) -> bool:
        names = {"data": data, "task": task}
        return all(self.wants(axis, place.get(axis), names.get(axis)) for axis in PLACE_AXES)


class MetricView(View):
    """Keys of the views that show metrics."""

    metrics: Many[MetricName] = []
    """Default: the experiment's metrics, or the first of them where there is room for one."""


def parse_view(raw: Any) -> View:
    """One entry of `report`: the name of a view, alone or with its keys."""
    entry = {raw: {}} if isinstance(raw, str) else raw
    if not isinstance(entry, dict) or len(entry) != 1:
        raise ValueError("Give one view per entry, and indent its keys under its name.")
    [(name, keys)] = entry.items()
    if name not in VIEWS:
        raise ValueError(f"There is no view {name!r}. {suggest(name, VIEWS)}")
    named: Any = dict[str, resolve_name(VIEWS[name])]  # type: ignore[misc]  # Errors then lie under the name.
    view: View = TypeAdapter(named).validate_python({name: keys or {}})[name]
    return view


def ratio_tasks(source: Source) -> dict[str, Place]:
    """The tasks of a source that has several ratios, by name."""
    if source.tasks is None or len(set(source.tasks.negatives_per_positive)) < 2:
        return {}
    tags, ratios = source.tasks.one_vs_rest, source.tasks.negatives_per_positive
    return {f"{tag} 1:{ratio:g}": {"task": tag, RATIO: ratio} for tag in tags for ratio in ratios}
