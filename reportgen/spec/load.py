"""Reading an experiment file, with all its mistakes found in one go."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from reportgen.errors import Key, UserError, suggest
from reportgen.spec.document import Document, read_document
from reportgen.spec.experiment import Experiment
from reportgen.spec.rules import rule_mistakes, view_mistakes
from reportgen.spec.source import Generator, Source
from reportgen.spec.views import VIEWS

Check = Callable[[Experiment], Iterable[UserError]]

EXPECTED = {"int": "a whole number", "float": "a number", "bool": "true or false", "string": "text"}
EXPECTED |= {"list": "a list", "tuple": "a list of two"} | dict.fromkeys(
    ["dict", "model"], "a mapping of keys"
)


def load(path: Path, deeper: Check = lambda _: ()) -> Experiment:
    """If the file has mistakes, `deeper` is asked for more, so that they all come in one error."""
    document = read_document(path)
    experiment, mistakes = _validate(document)
    if experiment is not None:
        experiment._document = document
        unsound = list(rule_mistakes(experiment))
        mistakes += unsound or view_mistakes(experiment)
        if not mistakes:
            return experiment
        mistakes += deeper(experiment)
    raise document.error(mistakes)


def _validate(document: Document) -> tuple[Experiment | None, list[UserError]]:
    """The schema's mistakes, and what is left of the experiment without the entries at fault."""
    content, mistakes = document.content, list(document.mistakes)
    while True:
        try:
            return Experiment.model_validate(content), mistakes
        except ValidationError as error:
            if content is document.content:  # Later errors only follow from what was cut out.
                mistakes += [UserError(_message(details), details["loc"]) for details in error.errors()]
            faulty = [document.find(details["loc"]) for details in error.errors()]
        pruned = _without(content, faulty)
        if not all(faulty) or pruned == content:
            return None, mistakes
        content = pruned


def _without(content: Any, keys: list[Key]) -> Any:
    """A list goes as a whole, since its other entries would change their places."""
    content = copy(content)
    for name in {key[0] for key in keys if key} & set(content if isinstance(content, dict) else ()):
        below = [key[1:] for key in keys if key[:1] == (name,)]
        if all(below) and isinstance(content[name], dict):
            content[name] = _without(content[name], below)
        else:
            del content[name]
    return content


def _message(error: ErrorDetails) -> str:
    kind, given = error["type"], error["input"]
    shown = "nothing" if given is None else "a list" if isinstance(given, list) else repr(given)[:60]
    if kind == "extra_forbidden":
        return f"This key is unknown. {suggest(error['loc'][-1], _keys_at(error['loc'][:-1]))}"
    if kind == "literal_error" and isinstance(given, str) and "," in given:
        return f"Write a list in brackets: [{given}]."
    if kind == "literal_error":
        return f"{shown} is not known. {suggest(given, error['ctx']['expected'].split(chr(39))[1::2])}"
    if kind == "missing":
        return (
            f"`{error['loc'][-1]}` is missing." if isinstance(error["loc"][-1], str) else "Give two values."
        )
    if kind == "too_short":
        return "This is empty. Give at least one entry, or leave the key out."
    if kind.endswith(("_type", "_parsing")) and (expected := EXPECTED.get(kind.split("_")[0])):
        return f"Expected {expected}, but found {shown}."
    if kind == "value_error":
        return str(error["ctx"]["error"])
    return f"{error['msg'].replace('Input', 'This')}, but is {shown}."


def _keys_at(key: Key) -> list[str]:
    """The keys that the schema allows there."""
    entry: type[BaseModel] = Experiment
    if key[:1] == ("report",):
        return list(resolve_name(VIEWS[str(key[2])]).model_fields)
    parts = iter(key)
    for part in parts:
        if field := entry.model_fields.get(str(part)):
            entry = next(_entries(field.annotation), entry)
            if "dict[" in str(field.annotation):
                next(parts, None)  # a name of the user's
    return [*entry.model_fields, *(Source.model_fields if entry is Generator else ())]


def _entries(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for part in get_args(annotation):
        yield from _entries(part)
