"""What must not be published among an estimator's arguments and in addresses."""

import re
from typing import Any

from reportgen.spec.base import Scalar

HIDDEN = "…"
_ADDRESS = re.compile(
    r"(?P<scheme>[a-z][a-z0-9+.-]*://)([^/?#]*@)?(?P<host>[a-z0-9.-]*(?=(:\d+)?([/?#]|$)))?", re.I
)
_PATH = re.compile(
    r"""(/|~\w*[/\\]|\.\.?[/\\]|[a-z]:[/\\]|\\\\)[\w .~-].*
    | [\w .-]+(/[\w .()-]*)+ | [\w .-]+(\\[\w .()-]{2,})+
    | .+\.(txt|[ct]sv|jsonl?|ya?ml|xlsx?|parquet|pkl|pickle|joblib|np[yz]|bin|vec|pth?|h5|onnx|gz|zip|db)""",
    re.I | re.X | re.S,
)
_PRIVATE_ARGUMENT = re.compile(
    r"((.*[_.])?(path|file(name)?|dir(ectory)?|folder|memory|host|user(name)?|auth(orization)?|credentials?)"
    r"|.*(password|secret|api_?key|access_key)|(.*(api|auth|access|hf)_)?token|key)",
    re.I,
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
