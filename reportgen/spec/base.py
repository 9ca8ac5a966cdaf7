"""The types that the schema is made of."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, WithJsonSchema

T = TypeVar("T")
Problem = Literal["classification", "regression"]


class Entry(BaseModel):
    """A mapping of the experiment file. The docstring under a key is its entry in the manual."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True)


class Scalar(str):
    """A YAML scalar as it was typed, so that the class `01` stays `01`. `value` is what YAML makes of it."""

    value: Any


def typed(raw: Any) -> Any:
    """The value with its scalars as YAML reads them."""
    if isinstance(raw, dict):
        return {str(key): typed(value) for key, value in raw.items()}
    if isinstance(raw, list):
        return [typed(value) for value in raw]
    return raw.value if isinstance(raw, Scalar) else raw


def listed(raw: Any) -> Any:
    return raw if isinstance(raw, list | tuple) else [raw]


def same(text: str, value: object) -> bool:
    """Numbers are compared as numbers, and names as they were typed."""
    try:
        return float(text) == value if isinstance(value, int | float) else text == value
    except ValueError:
        return False


Text = Annotated[str, WithJsonSchema({"type": ["string", "number", "boolean"]})]
Value = Annotated[Any, BeforeValidator(typed)]
Many = Annotated[list[T], BeforeValidator(listed)]  # One value serves for a list of one.
