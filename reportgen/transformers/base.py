"""What the transformers share."""

from typing import Any

from sklearn.base import BaseEstimator, TransformerMixin


class Transformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass states its arguments' ranges in `_parameter_constraints`, as scikit-learn's own do."""


class TextTransformer(Transformer):
    """Takes a sequence of strings."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags
