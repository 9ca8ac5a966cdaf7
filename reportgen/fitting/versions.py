"""What the fits were made with."""

import sys
from functools import cache
from importlib import metadata
from typing import Any

from reportgen.fitting.estimators import defaults, find
from reportgen.spec.code import is_installed
from reportgen.spec.digests import used_packages
from reportgen.spec.experiment import Experiment
from reportgen.spec.private import redacted

LIBRARIES = ("reportgen", "scikit-learn", "numpy", "scipy", "pandas")
_version = cache(metadata.version)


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
