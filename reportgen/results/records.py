"""What stored results consist of."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from reportgen.columns import Column

FORMAT = 1
DEFAULTS = "{}"  # the `params` of a model at its defaults, or tuned
REPORTED = "reported"  # the data and the model of a `scores` table that names none
AXES = ["data", "task", "features", "model", "params", "size", "repeat"]

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]


class Data(BaseModel, frozen=True):
    """One data set. A generator gives many for one source."""

    name: str
    source: str
    parameters: dict[str, int | float] = {}  # a generator's parameters that vary
    replicate: int | None = None
    definition: str  # digest of the keys that decide its tasks and splits
    checksum: str  # SHA-256 of the content; equal for sources that read the same files
    format: str
    target: str
    items: int
    sparse: bool  # whether its automatic features are
    columns: tuple[Column, ...]
    left_out: dict[str, int]  # rows, by reason
    notes: tuple[str, ...]


class Manifest(BaseModel, frozen=True):
    format: int = FORMAT
    definition: str  # digest of all keys that decide the predictions
    created: str  # the day on which the last fit ran
    versions: dict[str, str]  # of reportgen, Python and the libraries that fitted
    probabilities: tuple[int, ...]  # tasks with these numbers of classes have them
    extracts: tuple[str, ...]  # keys of what was stored for the views
    inputs: dict[str, str]  # checksums of the user's modules, and of predictions and scores made elsewhere
    defaults: dict[str, dict[str, Any]]  # each estimator's default arguments, by its name in the file
    data: tuple[Data, ...]
    files: dict[str, str] = {}  # table -> file, which is named after its checksum


@dataclass(frozen=True, eq=False)
class Split:
    """Rows are positions in the task's `items`."""

    size: int
    repeat: int
    fold: int
    test: Ints
    train: Ints | None = None  # None stands for all other rows, which keeps leave-one-out small.


@dataclass(frozen=True, eq=False)
class Task:
    data: str
    name: str
    key: str  # digest of the content and the labels
    classes: tuple[str, ...]
    positive: int | None  # index into `classes`
    items: Ints
    truth: Ints  # indices into `classes`
    groups: Ints | None
    splits: tuple[Split, ...]  # in order of size, repeat and fold
    left_out: dict[str, int] = field(default_factory=dict)  # items of the data set, by reason

    def train(self, split: Split) -> Ints:
        """The training rows, in the order in which the model gets them."""
        return np.delete(np.arange(len(self.items)), split.test) if split.train is None else split.train

    def train_size(self, split: Split) -> int:
        return len(self.items) - len(split.test) if split.train is None else len(split.train)

    @cached_property
    def rounds(self) -> dict[tuple[int, int], list[Split]]:
        """The folds of each size and repeat."""
        rounds: dict[tuple[int, int], list[Split]] = {}
        for split in self.splits:
            rounds.setdefault((split.size, split.repeat), []).append(split)
        return rounds

    @property
    def scored_class(self) -> int:
        """The class that a binary task's `score` speaks for."""
        return 1 if self.positive is None else self.positive


class Setting(NamedTuple):
    features: str
    model: str
    params: str  # JSON
    key: str  # digest of what is fitted


@dataclass(frozen=True, eq=False)
class Fit:
    """What one setting made of one split."""

    predicted: Ints  # indices into the task's classes; -1 if the fit failed
    score: Floats | None = None  # binary tasks only
    probabilities: Floats | None = None  # items x classes; NaN for a model that has none
    seconds: float = 0.0
    converged: bool = True
    chosen: str = ""  # JSON of what `tune` chose
    failure: str = ""  # the step and the kind of error
    message: str = ""  # The error's text can quote a cell, so it is never stored.


@dataclass(frozen=True, eq=False)
class Block:
    """The predictions of some settings for one size and repeat of a task, with its folds end to end."""

    task: Task
    size: int
    repeat: int
    settings: list[Setting]
    predicted: Ints  # settings x predictions; -1 where the fit failed
    score: Floats | None  # settings x predictions, for the task's `scored_class`; NaN where there is none
    probabilities: Floats | None  # settings x predictions x classes; NaN where there are none

    @property
    def splits(self) -> list[Split]:
        return self.task.rounds[self.size, self.repeat]

    @cached_property
    def rows(self) -> Ints:
        """For each prediction, its position in the task's `items`."""
        return np.concatenate([split.test for split in self.splits])

    @cached_property
    def fold(self) -> Ints:
        return np.repeat([split.fold for split in self.splits], [len(split.test) for split in self.splits])

    @property
    def truth(self) -> Ints:
        return self.task.truth[self.rows]
