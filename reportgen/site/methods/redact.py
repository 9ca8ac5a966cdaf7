"""The experiment file as it may be published: without comments, paths, and secrets in addresses."""

import io
from collections.abc import Callable
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from reportgen.private import HIDDEN, origin, redacted
from reportgen.spec.base import Scalar
from reportgen.spec.document import TAG
from reportgen.spec.source import named_sources

_NAMES = {"label", "column", "columns", "data", "features", "union"}  # keys that never hold arguments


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


def public_file(content: dict[str, Any]) -> str:
    public = dict(content)
    if "data" in public:
        public["data"] = {name: _file(source) for name, source in named_sources(public["data"]).items()}
    if "scores" in public:
        public["scores"] = _file(public["scores"])
    for key in public.keys() & {"features", "models"}:
        chains = public[key]
        named = isinstance(chains, dict)
        public[key] = {name: _chain(chain) for name, chain in chains.items()} if named else redacted(chains)
    return _dump(_node(public, flow=False))


def inline(value: Any) -> str:
    """A value as it would be typed in an experiment file."""
    return _dump(_node({"x": value}, flow=True), width=2**20).strip().removeprefix("{x: ")[:-1]


def _dump(node: Node, width: int = 80) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.width = width
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.serialize(node, text)
    return text.getvalue()


def _node(value: Any, flow: bool | None = None) -> Node:
    """Scalars stay as typed. Unless `flow` decides, what is short goes on one line."""
    short = len(repr(value)) < 80 if flow is None else flow
    inner = flow or None
    if isinstance(value, dict):
        pairs = [(_node(key), _node(item, inner)) for key, item in value.items()]
        return MappingNode(f"{TAG}map", pairs, flow_style=short)
    if isinstance(value, list | tuple):
        items = [_node(item, inner) for item in value]
        plain = all(isinstance(item, ScalarNode) and len(item.value) < 30 for item in items)
        return SequenceNode(f"{TAG}seq", items, flow_style=short or plain)
    meaning = value.value if isinstance(value, Scalar) else value
    if isinstance(meaning, str):
        return ScalarNode(f"{TAG}str", str(value), style="|" if "\n" in meaning else None)
    text = (
        str(value) if isinstance(value, Scalar | float) else "null" if value is None else str(value).lower()
    )
    return ScalarNode(YAML().resolver.resolve(ScalarNode, text, (True, False)), text)
