"""YAML text to plain values that remember their lines, and back."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from reportgen import limits
from reportgen.errors import ExperimentError, Key, UserError
from reportgen.spec.base import Scalar
from reportgen.text import decode

TAG = "tag:yaml.org,2002:"


@dataclass
class Document:
    path: Path
    content: Any = None  # dicts, lists, `Scalar`s and None
    lines: dict[Key, int] = field(default_factory=dict)
    mistakes: list[UserError] = field(default_factory=list)

    def find(self, key: Key) -> Key:
        """The key as the file has it: the parts that a short form leaves out are skipped."""
        found: Key = ()
        for part in key:
            if (*found, part) in self.lines:
                found = (*found, part)
        return found

    def error(self, mistakes: Iterable[UserError]) -> ExperimentError:
        located = set()
        for mistake in mistakes:
            key = self.find(mistake.key)
            name = ".".join(part for part in key if isinstance(part, str))
            located.add((self.lines.get(key, 1), f"{name}: {mistake}" if name else str(mistake)))
        return ExperimentError("\n".join(f"{self.path}:{line}: {text}" for line, text in sorted(located)))


def read_document(path: Path) -> Document:
    if path.stat().st_size > limits.EXPERIMENT_BYTES:
        raise ExperimentError(f"{path}: it is over the limit of 1 MiB. Is it an experiment file?")
    text, _ = decode(path.read_bytes(), str(path))
    document, yaml = Document(path), YAML(typ="safe", pure=True)
    try:
        root = yaml.compose(text)
        document.content = {} if root is None else _Reader(document, yaml).read(root, ())
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        problem = str(error.problem).replace("found '?'", "found a key")
        raise ExperimentError(f"{path}:{mark.line + 1}: {problem}. {_advice(error, text)}") from None
    except YAMLError as error:
        raise ExperimentError(f"{path}: this is not YAML text: {str(error).splitlines()[0]}") from None
    except RecursionError:
        raise _too_deep(path) from None
    return document


def _advice(error: MarkedYAMLError, text: str) -> str:
    if "\t" in text:
        return "Use spaces, not tabs."
    if "\xa0" in text:
        return "The file has no-break spaces, as text copied from a web page does. Type plain ones."
    if "<block end>" in str(error.problem):
        return "Check the indentation. Keys can't follow a list on its level: put the list under `steps`."
    if "escape" in str(error.problem):
        return "Write paths with / or in single quotes."
    return "Check the indentation, and put quotes around text that holds any of : # * { [ %"


def _too_deep(path: Path) -> ExperimentError:
    return ExperimentError(f"{path}: it nests deeper than the limit of {limits.NESTING} levels. Flatten it.")


@dataclass
class _Reader:
    document: Document
    yaml: YAML
    values: int = 0

    def read(self, node: Node, key: Key) -> Any:
        self.values += 1
        if len(key) > limits.NESTING:
            raise _too_deep(self.document.path)
        if self.values > limits.EXPERIMENT_VALUES:
            raise ExperimentError(
                f"{self.document.path}: with its aliases expanded, it is over the limit of "
                f"{limits.EXPERIMENT_VALUES:,} values. Use fewer aliases."
            )
        self.document.lines.setdefault(key, node.start_mark.line + 1)
        if isinstance(node, ScalarNode):
            return self._scalar(node)
        if isinstance(node, MappingNode):
            return self._mapping(node, key)
        return [self.read(item, (*key, index)) for index, item in enumerate(node.value)]

    def _scalar(self, node: ScalarNode) -> Scalar | None:
        if node.tag == f"{TAG}null":
            return None
        scalar = Scalar(node.value)
        scalar.value = None if node.value == "None" and not node.style else node.value
        if node.tag in (f"{TAG}int", f"{TAG}float", f"{TAG}bool") and node.value.strip("+-._"):
            scalar.value = self.yaml.constructor.construct_object(node)
        return scalar

    def _mapping(self, node: MappingNode, key: Key) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for name_node, value_node in node.value:
            name, line = name_node.value, name_node.start_mark.line + 1
            if not isinstance(name_node, ScalarNode):
                self.document.mistakes.append(
                    UserError("Put quotes around text that starts with { or [.", key)
                )
            elif name_node.tag == f"{TAG}merge":
                parents = self.read(value_node, (*key, name))
                for parent in parents if isinstance(parents, list) else [parents]:
                    merged = (parent if isinstance(parent, dict) else {name: parent}) | merged
            elif name in own:
                first = self.document.lines[*key, name]
                message = f"This key stands twice, on lines {first} and {line}. Rename or remove one."
                self.document.mistakes.append(UserError(message, (*key, name)))
            else:
                self.document.lines[*key, name] = line
                own[name] = self.read(value_node, (*key, name))
        return merged | own


def as_yaml(content: dict[str, Any]) -> str:
    return _dump(_node(content, flow=False))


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
