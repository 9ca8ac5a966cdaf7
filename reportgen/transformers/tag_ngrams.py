"""The structure of a document, from its markup."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Self

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils.validation import check_is_fitted

from reportgen.transformers.base import COUNT, TextTransformer, is_count


@dataclass(frozen=True)
class _Analyzer:
    """Not a closure, because equal analyzers must compare equal to share their counts."""

    n: int
    collapse_runs: bool

    def __call__(self, markup: str) -> Iterable[str]:
        tags = [tag for tag, _ in groupby(markup.split())] if self.collapse_runs else markup.split()
        return map(" ".join, zip(*(tags[start:] for start in range(self.n)), strict=False))


class TagNgrams(TextTransformer):
    """Element names, parted by spaces, to sparse counts of each `n` in a row.

    With `collapse_runs` a run of one repeated tag counts once, so a long poem looks like a short one.
    """

    def __init__(self, n: int = 2, collapse_runs: bool = False) -> None:
        self.n = n
        self.collapse_runs = collapse_runs

    def check_arguments(self) -> None:
        self.require("n", is_count(self.n), COUNT)
        self.require("collapse_runs", self.collapse_runs in (True, False), "true or false")

    def counter(self) -> CountVectorizer:
        """The vectorizer that does the work."""
        return CountVectorizer(analyzer=_Analyzer(self.n, self.collapse_runs))

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> Any:
        self.check_arguments()
        self.counter_ = self.counter()
        return self.counter_.fit_transform(X)

    def transform(self, X: Iterable[str]) -> Any:
        check_is_fitted(self)
        return self.counter_.transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        check_is_fitted(self)
        return self.counter_.get_feature_names_out()
