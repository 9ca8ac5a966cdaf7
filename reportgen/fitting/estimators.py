"""From the names in an experiment file to estimator objects, with their defaults and versions."""

import importlib
import inspect
import json
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib import metadata
from pathlib import Path
from typing import Any

import sklearn

from reportgen import transformers
from reportgen.errors import UserError, suggest
from reportgen.files import canonical
from reportgen.spec.code import is_import_path, is_installed
from reportgen.spec.digests import used_packages
from reportgen.spec.experiment import Experiment
from reportgen.spec.models import Step
from reportgen.spec.private import redacted

WORD_LISTS = ("stop_words", "vocabulary", "categories", "class_weight")  # Their strings are never objects.
TEXTS = ("name", "names", "column", "columns", "label", "value", "constant", "prefix")  # nor are their words
ONE_SIDED = re.compile(r"f1|precision|recall|jaccard|average_precision|\w+_likelihood_ratio")  # scorers
COMPOSITES = ("steps", "estimators", "transformers", "transformer_list")  # lists of named steps
VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
FUNCTION_LIBRARIES = ("sklearn", "numpy", "scipy")
LIBRARIES = ("reportgen", "scikit-learn", "numpy", "scipy", "pandas")
_version = cache(metadata.version)


@dataclass(frozen=True)
class Estimator:
    """An estimator yet to be built. Equal ones are fitted only once."""

    name: str
    json: str  # the arguments that differ from the defaults

    @classmethod
    def of(cls, name: str, /, **args: Any) -> "Estimator":
        usual = defaults(find(name))
        changed = {key: value for key, value in args.items() if repr(value) != repr(usual.get(key, ...))}
        return cls(name, canonical(changed))

    @property
    def type(self) -> Any:
        return find(self.name)

    @property
    def args(self) -> dict[str, Any]:
        args: dict[str, Any] = json.loads(self.json)
        return args

    def build(self, seed: int, classes: Sequence[str], seen: Sequence[str] | None = None) -> Any:
        """`seen` are the classes that it will get, in the order of their numbers."""
        return _Builder(seed, classes, classes if seen is None else seen).instance(self.type, self.args)


def find(name: str) -> Any:
    """The class or function with this bare name or import path."""
    if "." not in name:
        if found := _bundled(name):
            return found
        known = [*dict(sklearn.utils.all_estimators()), *transformers.__all__]
        raise UserError(f"There is no estimator {name!r}. {suggest(name, known)}")
    module_name, _, attribute = name.rpartition(".")
    try:
        module = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:  # The user's module may raise anything.
        raise UserError(f"Importing {module_name} failed: {type(error).__name__}: {error}") from error
    if not hasattr(module, attribute):
        raise UserError(f"{module_name} has no {attribute!r}. {suggest(attribute, dir(module))}")
    return getattr(module, attribute)


@cache
def _bundled(name: str) -> Any:
    """Searches the modules as text first, since importing all of scikit-learn takes most of a second."""
    if name in transformers.__all__:
        return getattr(transformers, name)
    mention = re.compile(rf'"{re.escape(name)}"[],]|class {re.escape(name)}\(')
    for module in [*sklearn.__all__, "feature_extraction.text", "gaussian_process.kernels"]:
        base = Path(sklearn.__file__).parent.joinpath(*module.split("."))
        files = filter(Path.is_file, (base / "__init__.py", base.with_suffix(".py")))
        if any(mention.search(file.read_text(encoding="utf-8")) for file in files):
            with suppress(AttributeError, ImportError):
                return getattr(importlib.import_module(f"sklearn.{module}"), name)
    return None


@cache
def defaults(estimator: type) -> dict[str, Any]:
    """A class that takes any keyword, as XGBoost's do, hands them on to its bases."""
    found: dict[str, Any] = {}
    for kind in estimator.__mro__:
        parameters = inspect.signature(kind.__init__).parameters.values()  # type: ignore[misc]
        found = {one.name: one.default for one in [*parameters][1:] if one.kind not in VARIADIC} | found
        if not any(one.kind is one.VAR_KEYWORD for one in parameters):
            break
    return found


@cache
def _text_arguments(kind: type) -> set[str]:
    """Those that a class outside scikit-learn declares to be text, by their default or their annotation."""
    parameters = () if kind.__module__.startswith("sklearn.") else inspect.signature(kind).parameters.values()
    return {
        one.name for one in parameters if isinstance(one.default, str) or one.annotation in (str, "str")
    } - {"pos_label"}


@lru_cache(maxsize=4096)
def knows_positive(estimator: Estimator) -> bool:
    """Whether it, or an estimator inside it, takes the class numbered 1 for the positive one."""
    built = estimator.build(0, ())
    params = built.get_params() if hasattr(built, "get_params") else estimator.args
    return any(_is_one_sided(key.rpartition("__")[2], value) for key, value in params.items())


def _is_one_sided(key: str, value: Any) -> bool:
    if key == "scoring":
        return bool(ONE_SIDED.fullmatch(value)) if isinstance(value, str) else value is not None
    return key == "pos_label" or (key == "scale_pos_weight" and value is not None)


@dataclass(frozen=True)
class _Builder:
    seed: int
    classes: Sequence[str]
    seen: Sequence[str]
    built: list[str] = field(default_factory=list)  # the estimators that it has found among arguments

    def instance(self, kind: type, args: dict[str, Any]) -> Any:
        usual, texts = defaults(kind), _text_arguments(kind)
        values = {key: value for key, value in args.items() if key in texts and str(value).isidentifier()}
        values |= {key: self.argument(key, args[key], usual.get(key)) for key in args.keys() - values}
        if kind.__name__ == "DummyClassifier" and values.get("constant") is not None:
            values["constant"] = self.code(args["constant"])
        settings = usual | values
        is_random = hasattr(kind, "fit") or settings.get("shuffle", True)  # A splitter may refuse a seed.
        if is_random and settings.get("random_state", ...) is None:
            values["random_state"] = self.seed
        nested = {key: values.pop(key) for key in args if "__" in key}
        return kind(**values).set_params(**nested) if nested else kind(**values)

    def argument(self, key: str, value: Any, default: Any) -> Any:
        if key.endswith("class_weight") and isinstance(value, dict):
            weights = {self.code(name): weight for name, weight in value.items()}
            return {code: weights.get(code, 1) for code in range(len(self.seen))}
        if key.endswith("pos_label") and value is not None:
            return self.code(value)
        value = value if key.endswith(WORD_LISTS) else self.objects(key, value)
        return tuple(value) if isinstance(value, list) and isinstance(default, tuple) else value

    def code(self, name: object) -> int:
        """Models see classes as numbers. They are also built without classes, to be checked."""
        if self.classes and str(name) not in self.classes:
            raise ValueError(f"There is no class {str(name)!r}. {suggest(name, self.classes)}")
        return [*self.seen, str(name)].index(str(name))

    def objects(self, key: str, value: Any) -> Any:
        if isinstance(value, list):
            if _is_named_step(key, value):  # Its name and its columns are only text.
                return (value[0], self.objects(key, value[1]), *value[2:])
            return [self.objects(key, item) for item in value]
        name, args = next(iter(value.items())) if isinstance(value, dict) and len(value) == 1 else (value, {})
        is_text = not isinstance(name, str) or (name is value and name.isidentifier() and key.endswith(TEXTS))
        found: Any = None if is_text else _named_object(key, name)
        if hasattr(found, "get_params") or hasattr(found, "get_n_splits"):
            self.built.extend([str(name)] if hasattr(found, "fit") else [])
            return self.instance(found, args or {})
        return value if found is None else found


def _is_named_step(key: str, value: Any) -> bool:
    """Such as `[scale, StandardScaler, [length]]` among the parts of a `ColumnTransformer`."""
    is_pair = isinstance(value, list) and len(value) in (2, 3) and isinstance(value[0], str)
    return is_pair and key.endswith(COMPOSITES)


def estimator_names(step: Step) -> set[str]:
    """The step's own name, and those of the estimators among its arguments."""
    builder = _Builder(0, (), ())
    builder.instance(find(step.name), step.args)
    return {step.name, *builder.built}


def _named_object(key: str, name: str) -> Any:
    """What a string among the arguments names, if it is more than a string."""
    if name.isidentifier():
        return _bundled(name) if name[0].isupper() or key.endswith("func") else None
    if not is_import_path(name):
        return None
    found, package = find(name), name.partition(".")[0]
    if hasattr(found, "get_params") or package in FUNCTION_LIBRARIES or not is_installed(package):
        return found
    raise UserError(
        f"{name} is no estimator. Functions come from scikit-learn, NumPy, SciPy or your own modules."
    )


def current_versions(experiment: Experiment) -> dict[str, str]:
    """Of Python, our libraries, and any further ones that the experiment file names."""
    named = [name for name in sorted(used_packages(experiment) - {"sklearn"}) if is_installed(name)]
    distributions = metadata.packages_distributions() if named else {}
    names = [*LIBRARIES, *(name for package in named for name in distributions.get(package, ()))]
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {"Python": python} | {name: _version(name) for name in names}


def default_arguments(estimator: str) -> dict[str, Any]:
    """These are published, so text is left out unless it is a library's, and no path or credential."""
    kind = find(estimator)
    is_library = is_installed(kind.__module__.partition(".")[0])
    return {key: value for key, value in defaults(kind).items() if _is_plain(key, value, is_library)}


def _is_plain(key: str, value: Any, is_library: bool) -> bool:
    if isinstance(value, tuple):
        return all(_is_plain(key, part, is_library) for part in value)
    if isinstance(value, str):
        return is_library and bool(redacted(value, key) == value)
    return value is None or (isinstance(value, int | float) and abs(value) < float("inf"))
