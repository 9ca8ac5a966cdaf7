"""Keys of the views in `report`."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from reportgen.spec.base import Entry, Many, Text

MetricName = Literal[
    "accuracy", "balanced_accuracy", "precision", "recall", "sensitivity", "specificity", "f1", "mcc",
    "kappa", "roc_auc", "average_precision", "break_even", "log_loss",
]  # fmt: skip
RANKING_METRICS = frozenset({"roc_auc", "average_precision", "break_even"})
Page = Literal["Summary", "Data", "Per class", "Training size", "Parameters", "Comparison", "Methods"]


class View(Entry):
    """Keys that every view takes."""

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


class MetricView(View):
    """Keys of the views that show metrics."""

    metrics: Many[MetricName] = []
    """Default: the experiment's metrics, or the first of them where there is room for one."""


class TableView(MetricView):
    """Scores in a table, with the best in bold."""

    rows: Many[Text] = []
    """The axes down the side. Default: feature sets and models, unless they are named elsewhere."""
    columns: Many[Text] = []
    """The axes along the top. Default: none, which leaves a column per metric."""
    summary: Many[Literal["mean", "deviation", "best", "worst"]] = []
    """Give these figures over the data sets: the replicates, and the axes in `average`."""
    gap: Text | None = None
    """An axis, such as `size` or `data`: give the scores at its first and last value, and the difference."""


class PerClassView(MetricView):
    """Precision, recall and F1 for each class."""

    show: Many[Literal["table", "chart"]] = ["table", "chart"]
    """The parts to show."""


class ConfusionView(View):
    """Which classes are taken for which."""

    show: Many[Literal["chart", "counts", "belief", "error_impact", "pairs"]] = ["chart", "pairs"]
    """The heat map; tables of counts, row shares and shares of a label's errors; the most confused pairs."""


class CurveView(MetricView):
    """Scores against training size, a generator's parameter or a swept parameter."""

    x: Text = "size"
    """`size`, `negatives_per_positive`, a generator's parameter, or a parameter in a model's `sweep`."""
    lines: Many[Text] = []
    """The axes that get a line for each value. Default: feature sets and models."""
    log: bool | None = None
    """Whether `x` is on a log scale. Default: where that spreads its values more evenly."""
    show: Many[Literal["chart", "runs", "table"]] = ["chart", "runs", "table"]
    """The chart, the single runs in it, and the table below it."""


class CompareView(MetricView):
    """Pairwise tests, wins and losses, and a critical-difference diagram."""

    show: Many[Literal["diagram", "wins", "tests"]] = ["diagram", "wins", "tests"]
    """The parts to show. The diagram needs several data sets."""


class TuningView(MetricView):
    """What `sweep`, `sample` and `tune` found."""

    show: Many[Literal["sweep", "sample", "tune"]] = ["sweep", "sample", "tune"]
    """The parts to show, where a model has them."""


class SlicesView(MetricView):
    """Scores for each value of the columns in `slices`."""

    by: Many[Text] = []
    """Some of the columns in `slices`. Default: all of them."""


class RocView(View):
    """ROC and precision-recall curves."""

    show: Many[Literal["roc", "precision_recall"]] = ["roc", "precision_recall"]
    """The curves to show."""


class ProjectionView(View):
    """The items on two principal components of a feature set."""


class ErrorsView(View):
    """The items most often misclassified. It needs `publish: {items: true}`."""

    top: PositiveInt = 20
    """How many items to list."""


class TextView(View):
    """The author's Markdown."""

    text: Text
    """The Markdown. It serves for the whole mapping."""

    @model_validator(mode="before")
    @classmethod
    def _short(cls, raw: Any) -> Any:
        return {"text": raw} if isinstance(raw, str) else raw


class ReportEntry(Entry):
    """One entry of `report`: the name of a view, alone or with its keys."""

    table: TableView | None = None
    per_class: PerClassView | None = None
    confusion: ConfusionView | None = None
    curve: CurveView | None = None
    compare: CompareView | None = None
    tuning: TuningView | None = None
    slices: SlicesView | None = None
    roc: RocView | None = None
    projection: ProjectionView | None = None
    errors: ErrorsView | None = None
    text: TextView | None = None

    @model_validator(mode="before")
    @classmethod
    def _short(cls, raw: Any) -> Any:
        raw = {raw: {}} if isinstance(raw, str) else raw
        return {name: keys or {} for name, keys in raw.items()} if isinstance(raw, dict) else raw

    @model_validator(mode="after")
    def _one_view(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError("Give one view per entry, and indent its keys under its name.")
        return self

    @property
    def name(self) -> str:
        return next(iter(self.model_fields_set))

    @property
    def view(self) -> View:
        view: View = getattr(self, self.name)
        return view
