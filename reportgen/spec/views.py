"""Keys of the views in `report`."""

from typing import Any, Literal, Self

from pydantic import model_validator

from reportgen.spec.base import Entry, Many, Text

MetricName = Literal[
    "accuracy", "balanced_accuracy", "precision", "recall", "sensitivity", "specificity", "f1", "mcc",
    "kappa", "roc_auc", "average_precision", "break_even", "log_loss",
]  # fmt: skip
RANKING_METRICS = frozenset({"roc_auc", "average_precision", "break_even"})


class View(Entry):
    """Keys that every view takes."""

    title: Text | None = None
    """The heading."""
    where: dict[Text, Many[Text]] = {}
    """Show only these values of these axes."""
    average: Many[Text] = []
    """Axes to average over. Any other axis that the view does not name becomes separate panels."""


class MetricView(View):
    """Keys of the views that show metrics."""

    metrics: Many[MetricName] = []
    """Default: the experiment's metrics."""


class TableView(MetricView):
    """Scores in a table, with the best in bold."""


class PerClassView(MetricView):
    """Precision, recall and F1 for each class."""


class ConfusionView(View):
    """Which classes are taken for which."""


class CurveView(MetricView):
    """Scores against training size, a generator's parameter or a swept parameter."""


class CompareView(MetricView):
    """Pairwise tests, wins and losses, and a critical-difference diagram."""


class TuningView(MetricView):
    """What `sweep`, `sample` and `tune` found."""


class SlicesView(MetricView):
    """Scores for each value of the columns in `slices`."""


class RocView(View):
    """ROC and precision-recall curves."""


class ProjectionView(View):
    """The items on two principal components of a feature set."""


class ErrorsView(View):
    """The items most often misclassified. It needs `publish: {items: true}`."""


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
