"""The top level of the experiment file."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, PlainValidator, PrivateAttr, model_validator

from reportgen.errors import SourceError, UserError
from reportgen.spec.base import Entry, Many, Problem, Text
from reportgen.spec.document import Document
from reportgen.spec.models import Features, Model, Models, Step, reaches
from reportgen.spec.source import Design, File, Source, named_sources
from reportgen.spec.views import MetricName, MetricView, View, parse_view

AUTOMATIC = "automatic"  # the feature set of a file that names none
ALL = "all"  # the task of a source without `tasks`
BASELINE = "baseline"
NO_FEATURES = "none"  # the feature set of the baseline, and of predictions made elsewhere


class Publish(Entry):
    """What the site may show of single items."""

    items: bool = False
    """Allow the `errors` view, single points in `residuals`, and downloads of predictions and splits."""
    columns: Many[Text] = []
    """Columns whose values the `errors` view shows."""


class Defaults(BaseModel, frozen=True):
    """What stands in for the keys that a file leaves out. It depends on the data, so the results keep it."""

    problem: Problem
    metrics: list[MetricName]
    models: dict[str, Any]  # as a file would give them
    models_on: dict[str, dict[str, Any]] = {}  # for the sources on which they have other steps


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
    models: Models = {}
    """Names with their models. Default: common ones that suit the target."""
    scores: File | None = None
    """A table of figures from elsewhere, shown as reported."""
    publish: Publish = Publish()
    """Default: nothing about single items."""
    metrics: Many[MetricName] = []
    """The first one ranks. Default: accuracy, balanced accuracy, F1; with `positive`, its class metrics;
    for numbers RMSE, MAE and R², with R² first where there are several sources."""
    focus: Many[Text] = []
    """The sources that the finding and the first ranking speak of. Default: all."""
    report: list[Annotated[View, PlainValidator(parse_view)]] | None = None
    """The views. Default: chosen from the axes that vary."""

    _document: Document = PrivateAttr()
    _has_default_metrics: bool = PrivateAttr(default=False)
    _models_on: dict[str, dict[str, Model]] = PrivateAttr(default={})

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

    def resolved(self, defaults: Defaults) -> Self:
        """With `metrics` and `models` filled in. Fits and pages are made from this form alone."""
        metrics = list(dict.fromkeys(self.metrics or defaults.metrics))
        copy = self.model_copy(update={"metrics": metrics, "models": self.models or _models(defaults.models)})
        copy._has_default_metrics = not self.metrics
        if not self.models:
            copy._models_on = {source: _models(models) for source, models in defaults.models_on.items()}
        return copy

    @property
    def has_default_metrics(self) -> bool:
        return self._has_default_metrics

    def models_on(self, source: str) -> dict[str, Model]:
        return self._models_on.get(source, self.models)

    @property
    def views(self) -> list[View]:
        return self.report or []

    @property
    def all_metrics(self) -> list[MetricName]:
        """The main metrics, then those that only views name."""
        shown = [metric for view in self.views if isinstance(view, MetricView) for metric in view.metrics]
        return list(dict.fromkeys([*self.metrics, *shown]))

    def about(self, source: str, error: UserError) -> SourceError:
        """The key of an error starts at the source, unless only the top level gives that entry."""
        if isinstance(error, SourceError):
            return error
        inherited = self.model_fields_set - self.data[source].model_fields_set
        if not error.key or error.key[0] not in inherited:
            return SourceError(str(error), ("data", source, *error.key))
        return SourceError(f"In {source}: {error}" if len(self.data) > 1 else str(error), error.key)

    def features_for(self, source: str, model: Model) -> list[str]:
        """The feature sets that a model is fitted on, for one source."""
        if not model.serves(source):
            return []
        if model.predictions:
            return model.features[:1] or [NO_FEATURES]
        return [name for name in self.feature_sets(source) if not model.features or name in model.features]

    def feature_sets(self, source: str) -> dict[str, Features]:
        return {name: features for name, features in self.features.items() if self._serves(name, source)}

    def steps(self, features: str, model: Model) -> list[Step]:
        """Those of a feature set, of its parts before it, and of the model after it."""
        names = [features]
        for name in names:
            parts = self.features[name].union if name in self.features else []
            names += [part for part in parts if part not in names]
        chains = [self.features[name] for name in reversed(names) if name in self.features]
        return [step for chain in (*chains, model) for step in chain.steps]

    def reached(self, features: str, model: Model, parameter: str) -> list[Step]:
        """The steps that a parameter in `sweep`, `sample` or `tune` belongs to."""
        steps = self.steps(features, model)
        return [step for step in steps if reaches(parameter, step.name, step is steps[-1])]

    def _serves(self, name: str, source: str) -> bool:
        features = self.features[name]
        return features.serves(source) and all(self._serves(part, source) for part in features.union)


def _models(raw: dict[str, Any]) -> dict[str, Model]:
    return {name: Model.model_validate(keys) for name, keys in raw.items()}
