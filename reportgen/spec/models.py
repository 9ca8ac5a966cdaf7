"""Keys that describe feature sets and models."""

import math
import random
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator
from pydantic_core import PydanticUseDefault

from reportgen import limits
from reportgen.errors import Key
from reportgen.spec.base import Entry, Many, Text, Value, listed, same

INNER_FOLDS = 5  # of `tune`

Params = dict[str, Any]
Choices = Annotated[Many[Value], Field(min_length=1)]


class Step(Entry):
    """An estimator: its name alone, or its name with a mapping of arguments."""

    name: str
    args: dict[str, Value] = {}

    @model_validator(mode="before")
    @classmethod
    def _short(cls, raw: Any) -> Any:
        if isinstance(raw, str) and "(" not in raw:
            return {"name": raw}
        if isinstance(raw, dict) and len(raw) == 1:
            [(name, args)] = raw.items()
            return {"name": name, "args": args or {}}
        raise ValueError("Write a step as a name, or as one name with its arguments: `{SVC: {C: 10}}`.")

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


def reaches(parameter: str, step: str, is_last: bool) -> bool:
    """A bare name is a parameter of the last step, and `Step.parameter` one of the steps of that name."""
    owner = parameter.rpartition(".")[0]
    return f".{step}".endswith(f".{owner}") if owner else is_last


def argument(parameter: str) -> str:
    return parameter.rpartition(".")[2]


class Chain(Entry):
    """What feature sets and models share."""

    label: Text | None = None
    """The name shown on the site."""
    steps: Many[Step] = []
    """Estimators, applied in order."""
    data: Many[Text] = []
    """The sources to use it on. Default: all."""

    @model_validator(mode="before")
    @classmethod
    def _short(cls, raw: Any) -> Any:
        if not isinstance(raw, dict):
            return {} if raw in (None, "automatic") else {"steps": raw}
        step = {key: value for key, value in raw.items() if key[:1].isupper() or "." in key}
        if "steps" in raw or not step:
            return raw
        return {"steps": [step]} | {key: value for key, value in raw.items() if key not in step}

    def serves(self, source: str) -> bool:
        return not self.data or source in self.data


class Features(Chain):
    """One entry of `features`. With no keys at all, it is the automatic feature set."""

    column: Text | None = None
    """One column, handed to the first step as a list of values, as vectorizers want it."""
    columns: Many[Text] = []
    """Columns, handed to the first step as a table. Without steps they are encoded automatically."""
    union: Many[Text] = []
    """Other feature sets, side by side."""

    @model_validator(mode="after")
    def _one_input(self) -> Self:
        if sum(map(bool, (self.column, self.columns, self.union))) > 1:
            raise ValueError("Give only one of `column`, `columns` and `union`.")
        return self

    @property
    def named(self) -> list[str]:
        """The columns that it names."""
        return [self.column] if self.column else list(dict.fromkeys(self.columns))

    @property
    def is_automatic(self) -> bool:
        """Whether it takes whatever columns there are."""
        return not self.named and not self.union


class Distribution(Entry):
    """What a parameter is drawn from. A list stands for `choice`."""

    choice: Choices | None = None
    """One of these values."""
    randint: tuple[int, int] | None = None
    """A whole number from the first to the second, both included."""
    uniform: tuple[float, float] | None = None
    """A number between the two."""
    loguniform: tuple[Annotated[float, Field(gt=0)], float] | None = None
    """A number between the two, uniform in its logarithm."""

    @model_validator(mode="before")
    @classmethod
    def _short(cls, raw: Any) -> Any:
        return raw if isinstance(raw, dict) else {"choice": raw}

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(value is not None for _, value in self) != 1:
            raise ValueError("Give a list of values, or one of `randint`, `uniform` and `loguniform`.")
        low, high = self.randint or self.uniform or self.loguniform or (0, 0)
        if not -math.inf < low <= high < math.inf:
            raise ValueError("Give two finite bounds, the lower one first.")
        return self

    def at(self, quantile: float) -> Any:
        """Numbers are rounded, so that they read well and are the same on every machine."""
        if self.choice:
            return self.choice[int(quantile * len(self.choice))]
        low, high = self.randint or self.uniform or self.loguniform or (0, 0)
        if self.randint:
            return low + int(quantile * (high - low + 1))
        value = low * (high / low) ** quantile if self.loguniform else low + quantile * (high - low)
        return min(max(float(f"{value:.4g}"), low), high)


class Sample(Entry):
    """Random settings."""

    draws: Annotated[PositiveInt, Field(le=limits.DRAWS)] = 100
    """How many settings to draw."""
    params: Annotated[dict[str, Distribution], Field(min_length=1)]
    """Each parameter with its values or distribution."""


class Model(Chain):
    """One entry of `models`. A step, or a list of steps, serves for `{steps: …}`."""

    features: Many[Text] = []
    """The feature sets to use. Default: all."""
    sweep: dict[str, Choices] = {}
    """Values to try, one parameter at a time. `Step.parameter` reaches an earlier step."""
    sample: Sample | None = None
    """Settings to draw at random."""
    vary_on: dict[Text, Many[Text]] = {}
    """Sweep and sample only on these values of `data` or of a generator's parameters. Default: everywhere."""
    tune: dict[str, Choices] = {}
    """A grid, searched on the first metric by 5-fold cross-validation inside each training set."""
    predictions: Text | None = None
    """Instead of steps: a table of predictions made elsewhere on this experiment's splits."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if bool(self.steps) == bool(self.predictions):
            raise ValueError("Give either `steps` or `predictions`.")
        varied = {*self.sweep, *(self.sample.params if self.sample else ())}
        if self.predictions and (varied or self.tune):
            raise ValueError("Predictions made elsewhere can't be swept, sampled or tuned.")
        if both := sorted(varied & self.tune.keys()):
            raise ValueError(f"{both[0]!r} is tuned, so it can't be swept or sampled too. Use two models.")
        return self

    def is_varied_on(self, source: str, point: Mapping[str, float]) -> bool:
        place = {"data": source, **point}
        return all(any(same(text, place.get(axis)) for text in texts) for axis, texts in self.vary_on.items())

    def varied(self) -> Iterator[tuple[Key, list[Any]]]:
        """Each parameter's key within the model, with its values. Of a range there is only the middle."""
        yield from ((("sweep", name), values) for name, values in self.sweep.items())
        yield from ((("tune", name), values) for name, values in self.tune.items())
        for name, source in self.sample.params.items() if self.sample else ():
            yield ("sample", "params", name), source.choice or [source.at(0.5)]

    def swept(self) -> list[Params]:
        return [{name: value} for name, values in self.sweep.items() for value in values]

    def drawn(self, seed: int) -> list[Params]:
        """The random settings, repeats included. More draws or parameters leave the earlier ones alone."""
        if self.sample is None:
            return []
        streams = {name: random.Random(f"{seed} {name}") for name in self.sample.params}
        return [
            {name: source.at(streams[name].random()) for name, source in self.sample.params.items()}
            for _ in range(self.sample.draws)
        ]

    def candidates(self) -> list[Params]:
        """The settings that `tune` chooses among, in the order of scikit-learn's `ParameterGrid`."""
        grid = dict(sorted(self.tune.items()))
        return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def named_models(raw: Any) -> Any:
    if raw is None:
        raise PydanticUseDefault
    if isinstance(raw, dict):
        return raw
    if any(isinstance(entry, dict) and len(entry) > 1 and "steps" in entry for entry in listed(raw)):
        raise ValueError("Write each model under its name, not in a list: `svm: {steps: [SVC]}`.")
    names = [str(next(iter(step), "")) if isinstance(step, dict) else str(step) for step in listed(raw)]
    if len(set(names)) < len(names):
        raise ValueError("Two models have the same name. Name them, as in `linear: {SVC: {kernel: linear}}`.")
    return dict(zip(names, listed(raw), strict=True))


Models = Annotated[dict[Text, Model], BeforeValidator(named_models), Field(min_length=1)]
