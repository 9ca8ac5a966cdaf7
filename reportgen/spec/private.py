"""What must not be published of an experiment file: paths, credentials and the secrets in addresses."""

import re
from collections.abc import Callable
from typing import Any

from reportgen.spec.base import Scalar
from reportgen.spec.source import named_sources

HIDDEN = "…"
_ADDRESS = re.compile(
    r"(?P<scheme>[a-z][a-z0-9+.-]*://)([^/?#]*@)?(?P<host>[a-z0-9.-]*(?=(:\d+)?([/?#]|$)))?", re.I
)
_ABSOLUTE = r"(/|~\w*[/\\]|[a-z]:[/\\]|\\\\)[\w .~-].*"
_PATH = re.compile(
    _ABSOLUTE
    + r"""| \.\.?[/\\][\w .~-].* | [\w .-]+(/[\w .()-]*)+ | [\w .-]+(\\[\w .()-]{2,})+
    | .+\.(txt|[ct]sv|jsonl?|ya?ml|xlsx?|parquet|pkl|pickle|joblib|np[yz]|bin|vec|pth?|h5|onnx|gz|zip|db)""",
    re.I | re.X | re.S,
)
_CREDENTIAL = (
    r"(.*[_.])?(host|user(name)?|auth(orization)?|cred(ential)?s?)"
    r"|.*(password|secret|api_?key|access_key)|(.*(api|auth|access|hf)_)?token|key"
)
_PRIVATE_ARGUMENT = re.compile(rf"(.*[_.])?(path|file(name)?|dir(ectory)?|folder|memory)|{_CREDENTIAL}", re.I)

_NAMES = {"label", "column", "columns", "data", "features", "union"}  # keys that never hold arguments


def is_secret(value: Any, name: str = "") -> bool:
    """Narrower than what is redacted: a relative path tells nothing of the machine or its user."""
    if isinstance(value, dict):
        return any(is_secret(item, str(key)) for key, item in value.items())
    if isinstance(value, list):
        return any(is_secret(item, name) for item in value)
    return isinstance(value, str) and bool(
        re.fullmatch(_CREDENTIAL, name, re.I) or re.fullmatch(_ABSOLUTE, value, re.I) or "://" in value
    )


def redacted(value: Any, name: str = "") -> Any:
    """An estimator's argument. Nothing declares which ones are paths, so the name and the look decide."""
    meaning = value.value if isinstance(value, Scalar) else value
    if isinstance(meaning, str | list | dict) and _PRIVATE_ARGUMENT.fullmatch(name):
        return HIDDEN
    if isinstance(value, dict):
        return {key: redacted(item, str(key)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [redacted(item) for item in value]
    if not isinstance(meaning, str):
        return value
    return origin(value) if "://" in value else HIDDEN if _PATH.fullmatch(value) else value


def origin(address: str) -> str:
    """Only the scheme and the host stay, since share links keep their secret in the path."""
    match = _ADDRESS.match(address)
    if not match or not match["host"] or "@" in address[match.end() :]:
        return HIDDEN
    return f"{match['scheme']}{match['host']}/{HIDDEN}"


def _file(entry: Any) -> Any:
    """A source, or another entry that names a file."""
    if not isinstance(entry, dict):
        return entry and HIDDEN
    hide: dict[str, Callable[[Any], Any]] = dict.fromkeys(
        ["path", "test", "metadata", "download", "registry"], _file
    )
    hide |= {"url": origin, "where": lambda where: where | {k: HIDDEN for k in where if k.lower() == "file"}}
    return {key: hide[key](value) if key in hide and value else value for key, value in entry.items()}


def _chain(entry: Any) -> Any:
    """A feature set or a model."""
    if not isinstance(entry, dict):
        return redacted(entry)
    return {
        key: value if key in _NAMES else _file(value) if key == "predictions" else redacted(value)
        for key, value in entry.items()
    }


def public(content: dict[str, Any]) -> dict[str, Any]:
    """The keys of an experiment file, with their private values hidden."""
    keys = dict(content)
    if "data" in keys:
        sources = keys["data"]
        are_named = isinstance(sources, dict) and all(isinstance(source, dict) for source in sources.values())
        keys["data"] = {
            name: _file(one) for name, one in (sources if are_named else named_sources(sources)).items()
        }
    if "scores" in keys:
        keys["scores"] = _file(keys["scores"])
    for key in keys.keys() & {"features", "models"}:
        chains = keys[key]
        named = isinstance(chains, dict)
        keys[key] = {name: _chain(chain) for name, chain in chains.items()} if named else redacted(chains)
    return keys
