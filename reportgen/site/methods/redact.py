"""The experiment file as it may be published: without comments, paths, and secrets in addresses."""

import io
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from reportgen.spec.base import Scalar
from reportgen.spec.document import TAG
from reportgen.spec.private import public


def public_file(content: dict[str, Any]) -> str:
    return _dump(_node(public(content), flow=False))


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
