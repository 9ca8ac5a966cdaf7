"""The contract of a target."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.spec.base import Problem
from reportgen.spec.experiment import Experiment
from reportgen.spec.source import Source
from reportgen.spec.views import MetricName, Page

Values = NDArray[Any]  # true or predicted values, as a target encodes them


class Words(NamedTuple):
    """How a page speaks of a kind of target."""

    model: str
    baseline: str
    baseline_rule: str
    extent: str  # follows the number of items; takes the number of classes
    stratified: str  # goes before the name of a split
    drawn: str  # how training sizes keep the strata
    explained: str  # what a column alone predicts; takes a share
    page: Page  # for the views that look at parts of the items


class Cells(Protocol):
    """The target column of a file. Each reading has NaN for the rows without a value."""

    @property
    def are_measurements(self) -> bool: ...

    def as_classes(self) -> pd.Series: ...

    def as_numbers(self) -> pd.Series: ...


@dataclass(frozen=True)
class Target(ABC):
    """What a task predicts. The class knows how to read and encode it, and an instance is one encoding."""

    problem: ClassVar[Problem]
    dtype: ClassVar[Literal["int16", "float64"]]  # of its values
    words: ClassVar[Words]

    classes: tuple[str, ...] = ()
    positive: int | None = None  # index into `classes`

    @property
    def scored_class(self) -> int:
        """The class that the output `score` speaks for."""
        return 1 if self.positive is None else self.positive

    def codes(self, seen: "Target") -> list[int]:
        """The codes here of the classes as a model has seen them."""
        codes = {name: code for code, name in enumerate(self.classes)}
        return [codes[name] for name in seen.classes]

    @staticmethod
    @abstractmethod
    def read(cells: Cells, source: Source) -> pd.Series: ...

    @classmethod
    @abstractmethod
    def encode(cls, truth: pd.Series, source: Source) -> tuple[Self, Values]: ...

    @staticmethod
    @abstractmethod
    def strata(truth: Any) -> NDArray[np.intp]:
        """A number for each item, whose shares a split keeps."""

    @staticmethod
    @abstractmethod
    def likeness(truth: pd.Series) -> float:
        """How well each value is told by the one before it: 1 if wholly, and 0 if as by chance."""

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

    def as_seen(self, truth: Values, positive_last: bool) -> tuple[Self, Values]:
        """The target and the truth in the encoding that one model gets."""
        return self, truth

    @abstractmethod
    def decode(self, values: Values) -> Values: ...

    @abstractmethod
    def parse(self, cells: pd.Series, as_numbers: Callable[[pd.Series], pd.Series]) -> Values:
        """Predictions that were made elsewhere."""

    @abstractmethod
    def checked(self, predicted: Values, seen: "Target") -> Values:
        """A model's predictions, from the encoding that it has seen. Raises `ValueError` if they are none."""

    @abstractmethod
    def outputs(self, needs: Collection[str]) -> set[str]:
        """The outputs that meet what metrics and views need."""

    @property
    def kept(self) -> set[str]:
        """The outputs that are stored whether or not anything needs them."""
        return {"predicted"}

    @abstractmethod
    def baseline(self, seen: Values, everything: Values | None) -> dict[str, Any]:
        """One row of each output. `everything` is all the truth, unless the test rows are set apart."""

    @abstractmethod
    def errors_by(self, columns: NDArray[Any], truth: Values, ordered: bool) -> tuple[NDArray[Any], float]:
        """How many items' worth of error is left if each column alone predicts, and how many by chance."""

    @abstractmethod
    def summary(self, truth: Values) -> str:
        """For the terminal."""

    def statistics(self, truth: Values) -> dict[str, float]:
        """What the site may say of the truth, besides its class counts."""
        return {}


def labelled(models: dict[str, tuple[str, list[Any]]]) -> dict[str, Any]:
    return {name: {"label": label, "steps": steps} for name, (label, steps) in models.items()}


def mixins(estimator: type) -> set[str]:
    return {base.__name__ for base in estimator.__mro__}


def neighbours(columns: NDArray[Any], truth: Values) -> tuple[Values, NDArray[np.bool_]]:
    """The truth as each column sorts it, and where the column's value changes."""
    order = columns.argsort(axis=1, kind="stable")
    return truth[order], np.diff(np.take_along_axis(columns, order, axis=1)) != 0
