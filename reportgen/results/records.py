"""What stored results consist of."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from reportgen.columns import Column
from reportgen.spec.base import Problem
from reportgen.spec.experiment import BASELINE, NO_FEATURES, Defaults, Experiment
from reportgen.spec.source import WHOLE
from reportgen.spec.views import Place, ratio_tasks
from reportgen.targets.base import Target, Values

FORMAT = 2
RULES = 2  # It rises when a default that depends on the data changes, so that the data is read again.
DEFAULTS = "{}"  # the `params` of a model at its defaults, or tuned
REPORTED = "reported"  # the data and the model of a `scores` table that names none
CHOSEN = "chosen"  # the output of `tune`, which is kept without being asked for
AXES = ["data", "task", "features", "model", "params", "size", "repeat"]
TOO_FEW_NEGATIVES = "positives sampled down, as there are too few negatives"  # a reason to leave items out

NOTABLE = 0.02  # Fewer of the items than this move a score less than its noise does.

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
# How an output is kept. All but JSON have a row for each test item; scores are rounded, but keep their order.
Storage = Literal["int16", "float64", "scores", "json"]


class Data(BaseModel, frozen=True):
    """One data set. A generator gives many for one source."""

    name: str
    source: str
    parameters: dict[str, int | float] = {}  # a generator's parameters that vary
    replicate: int | None = None
    definition: str  # digest of the keys that decide its tasks and splits
    rules: int  # the value of `RULES` when they were made
    checksum: str  # SHA-256 of the content; equal for sources that read the same files
    format: str
    target: str
    problem: Problem
    items: int
    sparse: bool  # whether its automatic features are
    subject: str = ""  # the column that was found to say whose rows these are
    keeps_subjects: bool = False  # whether the splits keep them together without being asked
    keeps_copies: bool = False
    columns: tuple[Column, ...]
    left_out: dict[str, int]  # rows, by reason
    notes: tuple[str, ...]

    def place(self, experiment: Experiment, task: str) -> Place:
        """Where one of its tasks lies: `data` is its source, and `task` its tag."""
        source = experiment.sources[self.source]
        place: Place = {"data": self.source, "task": task} | ratio_tasks(source).get(task, {})
        if source.generate:
            place |= {axis: values[0] for axis, values in source.generate.axes.items()}
            place |= {**self.parameters, "replicate": self.replicate or 1}
        return place


class Manifest(BaseModel, frozen=True):
    format: int = FORMAT
    definition: str  # digest of all keys that decide the predictions
    experiment: dict[str, Any] | None  # those keys, resolved, without private values; None from format 1
    defaults: Defaults
    created: str  # the day on which the last fit ran
    versions: dict[str, str]  # of reportgen, Python and the libraries that fitted
    extracts: tuple[str, ...]  # keys of what was stored for the views
    inputs: dict[str, str]  # checksums of the user's modules, and of predictions and scores made elsewhere
    arguments: dict[str, dict[str, Any]]  # each estimator's defaults, by its name in the file
    data: tuple[Data, ...]
    files: dict[str, str] = {}  # table -> file, which is named after its checksum


@dataclass(frozen=True, eq=False)
class Split:
    """The two sides of a task's rows. The training side is implied, which keeps leave-one-out small."""

    rows: int  # how many the task has
    test: Ints
    unused: Ints | None = None  # rows that are on neither side
    drawn: Ints | None = None  # for a training size, the rows that were drawn from `available`
    size: int = WHOLE
    repeat: int = 0
    fold: int = 0

    @property
    def apart(self) -> Ints:
        """The rows that must not be learnt from."""
        return self.test if self.unused is None else np.concatenate([self.test, self.unused])

    @property
    def available(self) -> Ints:
        """All the rows that may be learnt from."""
        return np.delete(np.arange(self.rows), self.apart)

    @property
    def available_size(self) -> int:
        return self.rows - len(self.apart)

    @property
    def train(self) -> Ints:
        """In the order in which the model gets them."""
        return self.available if self.drawn is None else self.drawn

    @property
    def train_size(self) -> int:
        return self.available_size if self.drawn is None else len(self.drawn)


@dataclass(frozen=True, eq=False)
class Task:
    data: str
    name: str
    key: str  # digest of the content and the truth
    target: Target
    items: Ints  # each row's position in the data
    truth: Values
    groups: Ints | None
    splits: tuple[Split, ...]  # in order of size, repeat and fold
    left_out: dict[str, int] = field(default_factory=dict)  # items of the data set, by reason
    outputs: tuple[str, ...] = ()  # what each of its fits was asked for

    @cached_property
    def rounds(self) -> dict[tuple[int, int], list[Split]]:
        """The folds of each size and repeat."""
        rounds: dict[tuple[int, int], list[Split]] = {}
        for split in self.splits:
            rounds.setdefault((split.size, split.repeat), []).append(split)
        return rounds

    @property
    def folds(self) -> list[Split]:
        """Those of the first size and repeat."""
        return next(iter(self.rounds.values()))


class Setting(NamedTuple):
    features: str
    model: str
    params: str = DEFAULTS  # JSON

    @property
    def is_baseline(self) -> bool:
        return self.features == NO_FEATURES and self.model == BASELINE


@dataclass(frozen=True, eq=False)
class Fit:
    """What one setting made of one split."""

    outputs: dict[str, Any]  # None for one that the model can't give, and for all of a failed fit
    seconds: float = 0.0
    converged: bool = True
    failure: str = ""  # the step and the kind of error
    message: str = ""  # The error's text can quote a cell, so it is never stored.
    warnings: tuple[str, ...] = ()  # Nor are a library's warnings about arguments.


@dataclass(frozen=True, eq=False)
class Predictions:
    """What some settings made of the same test items."""

    target: Target
    truth: Values
    fold: Ints
    outputs: Mapping[str, Values]  # settings x predictions, and perhaps x classes; see `is_gap`
    settings: Sequence[Setting] = ()

    @property
    def predicted(self) -> Values:
        return self.outputs["predicted"]

    @property
    def failed(self) -> NDArray[np.bool_]:
        return np.asarray(is_gap(self.predicted).any(axis=1))

    @property
    def probabilities(self) -> Floats:
        """Settings x predictions x classes; NaN where there are none."""
        shape = (*self.predicted.shape, len(self.target.classes))
        given = self.outputs.get("probabilities", np.array(np.nan))
        return given if given.shape == shape else np.broadcast_to(np.nan, shape)

    @property
    def class_scores(self) -> Floats:
        """The same shape, higher where a class is more likely. With two classes, one score serves both."""
        if "score" not in self.outputs:
            return self.probabilities
        return self.outputs["score"][..., None] * ([-1.0, 1.0] if self.target.scored_class else [1.0, -1.0])

    def take(self, keep: Ints) -> "Predictions":
        outputs = {name: values[:, keep] for name, values in self.outputs.items()}
        return Predictions(self.target, self.truth[keep], self.fold[keep], outputs, self.settings)

    def folds(self) -> Iterator["Predictions"]:
        return map(self.take, partition(self.fold))


@dataclass(frozen=True, eq=False, kw_only=True)
class Block(Predictions):
    """Those of one size and repeat of a task, with its folds end to end."""

    task: Task
    size: int
    repeat: int
    rows: Ints  # of the task, for each prediction

    @property
    def splits(self) -> list[Split]:
        return self.task.rounds[self.size, self.repeat]


class Evidence(NamedTuple):
    """What `run` found in the data, for the method checks. By kind:

    sketch      `subject` is a summary of all rows, alike for data sets that share many
    scale       the column `subject` of `features` spreads `value` times as far as the typical one
    twins       `value` of `reference` test items have a copy on the training side
    subjects    `value` of `reference` test items share the column `subject` with a training item
    conflicts   `value` of `reference` items have an identical row with another class
    giveaway    the column `subject` alone predicts the share `value` of the target
    gap         the same, for whether that column is empty
    confounded  the `reference` values of the slice `subject` fix the class of the share `value`
    """

    kind: Literal["sketch", "scale", "twins", "subjects", "conflicts", "giveaway", "gap", "confounded"]
    task: str = ""
    features: str = ""
    subject: str = ""
    value: float = 0
    reference: float = 0


def gap(dtype: Any) -> float:
    """What stands in an output where a fit gave none."""
    return -1 if np.issubdtype(dtype, np.integer) else np.nan


def is_gap(values: Values) -> NDArray[np.bool_]:
    return np.asarray(values < 0 if values.dtype.kind == "i" else np.isnan(values))


def partition(keys: NDArray[Any]) -> list[Ints]:
    """The positions of each distinct key, in order of the keys."""
    order = np.argsort(keys, kind="stable")
    return list(np.split(order, np.flatnonzero(np.diff(keys[order])) + 1))
