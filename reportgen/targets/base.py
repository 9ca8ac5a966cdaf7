"""The contract of a target."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.spec.base import Problem
from reportgen.spec.experiment import Experiment
from reportgen.spec.source import Source
from reportgen.spec.views import MetricName

Values = NDArray[Any]  # true or predicted values, as a target encodes them


class Cells(Protocol):
    """The target column of a file. Each reading has NaN for the rows without a value."""

    def as_classes(self) -> pd.Series: ...

    def as_numbers(self) -> pd.Series: ...


@dataclass(frozen=True)
class Target(ABC):
    """What a task predicts. The class knows how to read and encode it, and an instance is one encoding."""

    problem: ClassVar[Problem]
    dtype: ClassVar[Literal["int16", "float64"]]  # of its values
    model_noun: ClassVar[str]
    baseline_noun: ClassVar[str]
    baseline_rule: ClassVar[str]

    classes: tuple[str, ...] = ()
    positive: int | None = None  # index into `classes`

    @property
    def scored_class(self) -> int:
        """The class that the output `score` speaks for."""
        return 1 if self.positive is None else self.positive

    @staticmethod
    @abstractmethod
    def read(cells: Cells) -> pd.Series: ...

    @classmethod
    @abstractmethod
    def encode(cls, truth: pd.Series, source: Source) -> tuple[Self, Values]: ...

    @staticmethod
    @abstractmethod
    def strata(truth: Any) -> NDArray[np.intp]:
        """A number for each item, whose shares a split keeps."""

    @staticmethod
    @abstractmethod
    def default_metrics(experiment: Experiment) -> list[MetricName]: ...

    @staticmethod
    @abstractmethod
    def default_models(sparse: bool) -> dict[str, Any]:
        """As a file would give them. Text and other sparse data get steps that keep it sparse."""

    @staticmethod
    @abstractmethod
    def model_mistake(estimator: type) -> str | None:
        """Why this can't be a model's last step."""

    @abstractmethod
    def decode(self, values: Values) -> Values: ...

    @abstractmethod
    def parse(self, cells: pd.Series, as_numbers: Callable[[pd.Series], pd.Series]) -> Values:
        """Predictions that were made elsewhere."""

    @abstractmethod
    def checked(self, predicted: Values) -> Values:
        """A model's predictions. Raises `ValueError` if they are not values of this target."""

    @abstractmethod
    def outputs(self, needs: Collection[str]) -> set[str]:
        """The outputs that meet what metrics and views need."""

    @property
    def kept(self) -> set[str]:
        """The outputs that are stored whether or not anything needs them."""
        return {"predicted"}

    @abstractmethod
    def baseline(self, seen: Values, everything: Values | None) -> dict[str, Any]:
        """One row of each output. `everything` is all the truth, if the split may skew what is seen."""

    @abstractmethod
    def summary(self, truth: Values) -> str:
        """For the terminal."""


def labelled(models: dict[str, tuple[str, list[Any]]]) -> dict[str, Any]:
    return {name: {"label": label, "steps": steps} for name, (label, steps) in models.items()}


def mixins(estimator: type) -> set[str]:
    return {base.__name__ for base in estimator.__mro__}
