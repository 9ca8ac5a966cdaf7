"""Keys that say where data comes from, and how it is cut into tasks and splits."""

import re
from collections.abc import Callable
from itertools import product
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from reportgen import limits
from reportgen.spec.base import Entry, Many, Problem, Text, listed, typed

WHOLE = 2**31 - 1  # The `size` of the whole training set. It sorts last, and is exported as empty.
SECONDS = {"s": 1, "min": 60, "h": 3_600, "d": 86_400, "w": 604_800}
METHODS_OF = {  # the keys of `split` that only some methods take
    "folds": ("kfold", "time"),
    "test_size": ("holdout",),
    "column": ("column", "time"),
    "train": ("column",),
    "gap": ("time",),
}
ORIGINS = ("path", "builtin", "generate")

Format = Literal["delimited", "excel", "parquet", "jsonl", "arff", "libsvm", "documents", "reuters"]
Location = Annotated[Text, Field(min_length=1), AfterValidator(lambda path: path.replace("\\", "/"))]


def parse_size(raw: Any) -> int | float:
    size = typed(raw)
    if size == "all":
        return 1.0
    if (type(size) is int and 1 < size < WHOLE) or (type(size) is float and 0 < size <= 1):
        return size
    raise ValueError(
        f"{raw!r} is not a size. Give a count such as 50, a share such as 0.1, or `all` for 100%."
    )


def parse_gap(text: str) -> tuple[float, int | None]:
    """The number, and the seconds in its unit if it has one."""
    found = re.fullmatch(rf"(\d+(?:\.\d+)?) ?({'|'.join(SECONDS)})?", text)
    if not found:
        raise ValueError(f"{text!r} is no gap. Give a number, for dates with a unit: {', '.join(SECONDS)}.")
    return float(found[1]), SECONDS.get(found[2])


def _checked_gap(text: str) -> str:
    parse_gap(text)
    return str(text)


def _groups(raw: Any) -> Any:
    if typed(raw) is True:  # the default
        return None
    return False if typed(raw) is False else raw


class Splitting(Entry):
    """How items are parted into training and test rows."""

    method: Literal["kfold", "holdout", "leave_one_out", "column", "time"] = "kfold"
    """`kfold` and `holdout` keep the class shares. Under `time`, each fold trains on all that is earlier."""
    folds: Annotated[int, Field(ge=2)] = 10
    """For `kfold` and `time`. Fewer run if there are fewer groups, times, or items in the largest class."""
    test_size: Annotated[float, Field(gt=0, lt=1)] = 0.3
    """For `holdout`: the share of items that is tested."""
    repeats: PositiveInt = 1
    """How often to split, draw training sizes and seed the estimators anew."""
    groups: Annotated[Text | Literal[False] | None, BeforeValidator(_groups)] = None
    """A column: items that share its value stay on one side. Default: subjects and copies, unless `false`."""
    column: Text | None = None
    """For `column`: the column that holds the split. Without `train` and `test`, each value is a fold.
    For `time`: the column of dates or numbers that orders the rows."""
    gap: Annotated[Text, AfterValidator(_checked_gap)] | None = None
    """For `time`: how much before a fold is not trained on. For dates with a unit, as in `30d`."""
    train: Many[Text] = []
    """For `column`: the values that mark training rows."""
    test: Many[Text] = []
    """For `column`: the values that mark test rows."""

    @model_validator(mode="wrap")
    @classmethod
    def _short(cls, raw: Any, validate: Callable[[Any], Self]) -> Self:
        if isinstance(raw, str) and raw.replace(".", "").isdecimal():
            raise ValueError(f"Write `{{{'test_size' if '.' in raw else 'folds'}: {raw}}}`.")
        if not isinstance(raw, dict) or "method" in raw:
            return validate({"method": raw} if isinstance(raw, str) else raw)
        implied = {"gap": "time", "column": "column", "test_size": "holdout"}
        split = validate({"method": next((implied[key] for key in implied if key in raw), "kfold"), **raw})
        split.model_fields_set.remove("method")  # Only a method that is named settles a doubt about time.
        return split

    @model_validator(mode="after")
    def _fits_method(self) -> Self:
        for key, methods in METHODS_OF.items():
            if key in self.model_fields_set and self.method not in methods:
                raise ValueError(f"`{key}` belongs to `method: {methods[0]}`, not to `{self.method}`.")
        if self.method == "time" and self.column is None:
            raise ValueError("Name the column that holds the time, as in `column: date`.")
        if self.method == "column" and self.column is None:
            raise ValueError("Name the column that holds the split, as in `column: part`.")
        if bool(self.train) != bool(self.test) or set(self.train) & set(self.test):
            raise ValueError("Give both `train` and `test`, with different values, or neither.")
        return self

    @property
    def time_column(self) -> str | None:
        return self.column if self.method == "time" else None


class Sizes(Entry):
    """Training sizes: nested prefixes of one shuffled training set."""

    train: Annotated[Many[Annotated[int | float, BeforeValidator(parse_size)]], Field(min_length=1)]
    """Counts, shares such as 0.1, or `all`."""
    balance: bool = False
    """Draw as many items of each class, instead of keeping the class shares."""

    @model_validator(mode="before")
    @classmethod
    def _short(cls, raw: Any) -> Any:
        return raw if isinstance(raw, dict | Sizes) else {"train": raw}


class Negatives(Entry):
    """The items that may serve as negatives."""

    without: Many[Text] = []
    """Only items that have no tag which matches one of these patterns."""

    @model_validator(mode="before")
    @classmethod
    def _short(cls, raw: Any) -> Any:
        return {} if raw == "all" else raw


def named_tags(raw: Any) -> Any:
    return raw if isinstance(raw, dict) else {str(tag): [tag] for tag in listed(raw)}


class Tasks(Entry):
    """Binary tasks on a target that may hold several tags per item."""

    one_vs_rest: Annotated[dict[Text, Many[Text]], BeforeValidator(named_tags), Field(min_length=1)]
    """Tags, or names with their tag patterns. `*` and `?` are wildcards, and case is ignored."""
    negatives: Negatives = Negatives()
    """`all`, or `{without: [patterns]}`."""
    negatives_per_positive: Many[PositiveFloat] = []
    """Sample this many negatives for each positive; a list gives a task per ratio. Default: all."""
    separator: Annotated[Text, Field(min_length=1)] = ";"
    """What stands between the tags in a table's cell."""


class Download(Entry):
    """Where `fetch` gets the data."""

    url: str | None = None
    """The address of the file."""
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")] | None = None
    """Its checksum."""
    registry: Location | None = None
    """Or a pooch registry: a line per file, with its name, checksum and address."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not (bool(self.url) == bool(self.sha256) != bool(self.registry)):
            raise ValueError("Give `url` with `sha256`, or else `registry`.")
        return self


class File(Entry):
    """A file and how to read it."""

    path: Location | None = None
    """A file or folder, relative to the experiment file. It may lead into a zip."""
    format: Format | None = None
    """Default: told from the name; a folder or zip holds `documents`."""
    columns: Many[Text] = []
    """Names for the columns of a file that has no header."""
    sheet: Text | None = None
    """The sheet of a workbook. Default: the first that names the target."""
    encoding: str | None = None
    """Such as `cp1252`. Default: detected."""
    separator: Annotated[Text, Field(min_length=1)] | None = None
    """What stands between cells; `" "` means runs of spaces. Default: detected."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. Default: detected."""
    dates: Literal["day_first", "month_first"] | None = None
    """How to read 03/04/2024, where the column itself does not tell."""

    @model_validator(mode="before")
    @classmethod
    def _short(cls, raw: Any) -> Any:
        return {"path": raw} if isinstance(raw, str) else raw


class Design(Entry):
    """Keys that stand at the top of the file, and that a source may override."""

    target: Text | None = None
    """The column to predict. Default: `label`; in ARFF the last attribute."""
    problem: Problem | None = None
    """Default: regression for over 20 different numbers, unless they look like numbered classes."""
    positive: Text | None = None
    """The class that sensitivity, precision and the like are about. It is never guessed."""
    classes: dict[Text, Text] = {}
    """Rename or merge classes: old name to new name. An empty new name leaves the class out."""
    tasks: Tasks | None = None
    """Make one binary task per tag."""
    split: Splitting = Splitting()
    """Default: 10-fold cross-validation, once."""
    sizes: Sizes | None = None
    """Training sizes for a learning curve. Default: the whole training set."""
    slices: Many[Text] = []
    """Columns to give scores for, value by value. Their values are published."""


class Generator(Entry):
    """Keys of generated data. A list of values makes that parameter an axis."""

    classes: Many[Annotated[int, Field(ge=2, le=limits.CLASSES)]] = [10]
    """The number of classes."""
    per_class: Many[PositiveInt] = [40]
    """Items in each class."""
    dimensions: Many[PositiveInt] = [2]
    """The number of features."""
    separation: Many[NonNegativeFloat] = [5.0]
    """How far the class means lie apart."""
    factors: Many[PositiveInt] = []
    """Columns of the random matrix G in each class's covariance G Gᵀ. Default: `dimensions`."""
    replicates: PositiveInt = 1
    """Independent data sets to draw for each combination."""

    @property
    def axes(self) -> dict[str, list[float]]:
        return {name: values for name, values in self if isinstance(values, list) and values}

    def points(self) -> list[dict[str, float]]:
        """Every combination of the parameters."""
        distinct = [dict.fromkeys(values) for values in self.axes.values()]
        return [dict(zip(self.axes, point, strict=True)) for point in product(*distinct)]


class Source(Design, File):
    """One entry of `data`."""

    label: Text | None = None
    """The name shown on the site."""
    builtin: Literal["iris", "wine", "breast_cancer", "digits", "diabetes"] | None = None
    """A data set that comes with scikit-learn."""
    generate: Generator | None = None
    """`gaussian`, with the generator's keys beside it."""
    test: Location | None = None
    """A second file, which is then the test set."""
    metadata: File | None = None
    """A table that is joined to documents on `file`, and selects them."""
    download: Download | None = None
    """Where to get the data if it is absent."""
    drop: Many[Text] = []
    """Columns to leave out."""
    where: dict[Text, Many[Text]] = {}
    """Keep only the rows with these values."""
    require: Many[Text] = []
    """Keep only the rows in which these columns are not empty."""
    categories: Many[Text] = []
    """Columns to read as categories, whatever their cells look like."""

    @model_validator(mode="before")
    @classmethod
    def _gather_generator(cls, raw: Any) -> Any:
        if not isinstance(raw, dict) or not isinstance(raw.get("generate"), str):
            return raw
        if raw["generate"] != "gaussian":
            raise ValueError(f"There is no generator {raw['generate']!r}. Did you mean 'gaussian'?")
        own = {key: value for key, value in raw.items() if key in cls.model_fields and key != "classes"}
        return own | {"generate": {key: value for key, value in raw.items() if key not in own}}

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if sum(getattr(self, origin) is not None for origin in ORIGINS) != 1:
            raise ValueError("Give exactly one of `path`, `builtin` and `generate`.")
        return self

    @property
    def is_drawn(self) -> bool:
        """Whether chance decides which rows are tested, and not a column or a file."""
        return not self.test and self.split.column is None

    @property
    def tests_apart(self) -> bool:
        """Whether the test rows stand for another time or place, whose class shares are not known."""
        return bool(self.test or self.split.train or self.split.time_column)


def named_sources(raw: Any) -> Any:
    """`data` as names and sources. A source without a name is named after its file."""
    if isinstance(raw, dict) and not raw.keys() & ORIGINS:
        return raw
    named = {_source_name(source): source for source in listed(raw)}
    if len(named) < len(listed(raw)):
        raise ValueError("Two sources have the same name. Name them, as in `first: a/data.csv`.")
    return named


def _source_name(raw: Any) -> str:
    if isinstance(raw, dict):
        raw = raw.get("path") or raw.get("builtin") or raw.get("generate")
    return PurePosixPath(str(raw).replace("\\", "/").removesuffix(".gz")).stem or "data"
