"""What the transformers share."""

from abc import abstractmethod
from numbers import Integral
from typing import Any

from sklearn.base import BaseEstimator, TransformerMixin

COUNT = "a whole number from 1 up"


def is_count(value: Any) -> bool:
    return isinstance(value, Integral) and int(value) >= 1


class Transformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """It checks its own arguments, since scikit-learn's means for that are private."""

    @abstractmethod
    def check_arguments(self) -> None: ...

    def require(self, name: str, holds: bool, allowed: str) -> None:
        if not holds:
            owner, value = type(self).__name__, getattr(self, name)
            raise ValueError(f"The {name!r} parameter of {owner} must be {allowed}, not {value!r}.")


class TextTransformer(Transformer):
    """Takes a sequence of strings."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags
