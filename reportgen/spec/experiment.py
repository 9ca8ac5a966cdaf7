"""The top level of the experiment file."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from reportgen.errors import SourceError, UserError
from reportgen.spec.base import Entry, Many, Text
from reportgen.spec.document import Document
from reportgen.spec.models import Features, Model, Models, default_models
from reportgen.spec.source import Design, File, Source, named_sources
from reportgen.spec.views import RANKING_METRICS, MetricName, MetricView, ReportEntry, RocView, View

AUTOMATIC = "automatic"  # the feature set of a file that names none
ALL = "all"  # the task of a source without `tasks`
BASELINE = "baseline"
NO_FEATURES = "none"  # the feature set of the baseline, and of predictions made elsewhere


class Publish(Entry):
    """What the site may show of single items."""

    items: bool = False
    """Allow the `errors` view, and downloads of predictions and splits."""
    columns: Many[Text] = []
    """Columns whose values the `errors` view shows."""


class Experiment(Design):
    """An experiment file."""

    title: Text | None = None
    """Default: made from the name of the file."""
    description: Text = ""
    """Markdown, shown at the top."""
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """Fixes the splits and the draws. An estimator without a `random_state` gets `seed + repeat`."""
    data: Annotated[dict[Text, Source], BeforeValidator(named_sources)] = {}
    """A path or source, a list of them, or names with their sources."""
    features: Annotated[dict[Text, Features], Field(min_length=1)] = {AUTOMATIC: Features()}
    """Names with their feature sets. Default: automatic."""
    models: Models | None = None
    """Names with their models. Default: six common classifiers."""
    scores: File | None = None
    """A table of figures from elsewhere, shown as reported."""
    publish: Publish = Publish()
    """Default: nothing about single items."""
    metrics: Many[MetricName] = []
    """The first one ranks. Default: accuracy, balanced accuracy, F1; with `positive`, its class metrics."""
    focus: Many[Text] = []
    """The sources that the finding and the first ranking speak of. Default: all."""
    report: list[ReportEntry] | None = None
    """The views. Default: chosen from the axes that vary."""

    _document: Document = PrivateAttr()

    @model_validator(mode="after")
    def _has_input(self) -> Self:
        if not self.data and self.scores is None:
            raise ValueError("Name the data, as in `data: penguins.csv`.")
        return self

    @property
    def document(self) -> Document:
        return self._document

    @property
    def name(self) -> str:
        return self.document.path.stem

    @property
    def folder(self) -> Path:
        """What paths are relative to."""
        return self.document.path.parent

    @cached_property
    def sources(self) -> dict[str, Source]:
        """`data`, with the keys that each source takes from the top level filled in."""
        shared = {key: getattr(self, key) for key in Design.model_fields.keys() & self.model_fields_set}
        return {
            name: source.model_copy(
                update={k: v for k, v in shared.items() if k not in source.model_fields_set}
            )
            for name, source in self.data.items()
        }

    @cached_property
    def main_metrics(self) -> list[MetricName]:
        """`metrics`, or their default."""
        if self.metrics:
            return list(dict.fromkeys(self.metrics))
        if not self.data:
            return ["accuracy"]
        if all(source.positive or source.tasks for source in self.sources.values()):
            return ["accuracy", "sensitivity", "specificity", "f1", "roc_auc"]
        return ["accuracy", "balanced_accuracy", "f1"]

    @cached_property
    def views(self) -> list[View]:
        return [entry.view for entry in self.report or ()]

    @cached_property
    def all_metrics(self) -> list[MetricName]:
        """The main metrics, then those that only views name."""
        shown = [metric for view in self.views if isinstance(view, MetricView) for metric in view.metrics]
        return list(dict.fromkeys([*self.main_metrics, *shown]))

    def about(self, source: str, error: UserError) -> SourceError:
        """The key of an error starts at the source, unless only the top level gives that entry."""
        if isinstance(error, SourceError):
            return error
        inherited = self.model_fields_set - self.data[source].model_fields_set
        if not error.key or error.key[0] not in inherited:
            return SourceError(str(error), ("data", source, *error.key))
        return SourceError(f"In {source}: {error}" if len(self.data) > 1 else str(error), error.key)

    def needs_probabilities(self, classes: int) -> bool:
        """Two classes are ranked by one score, which is always kept."""
        ranks = RANKING_METRICS.intersection(self.all_metrics) or any(
            isinstance(v, RocView) for v in self.views
        )
        return "log_loss" in self.all_metrics or (classes > 2 and bool(ranks))

    def models_for(self, sparse: bool = False) -> dict[str, Model]:
        """`models`, or the default set, whose names and labels don't depend on `sparse`."""
        return self.models or default_models(sparse)

    def features_for(self, source: str, model: Model) -> list[str]:
        """The feature sets that a model is fitted on, for one source."""
        if not model.serves(source):
            return []
        if model.predictions:
            return model.features[:1] or [NO_FEATURES]
        return [name for name in self.feature_sets(source) if not model.features or name in model.features]

    def feature_sets(self, source: str) -> list[str]:
        return [name for name in self.features if self._serves(name, source)]

    def _serves(self, name: str, source: str) -> bool:
        features = self.features[name]
        return features.serves(source) and all(self._serves(part, source) for part in features.union)
