"""Style features, as in Kim and Ross (2008)."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from reportgen.transformers.base import TextTransformer


class CommonWords(TextTransformer):
    """Texts to the frequencies of the words found in at least `share` of some class's training documents.

    A frequency is a word's count over the count of all words of that text. Words are the lower-cased matches
    of `token_pattern`, or of its one group.
    """

    def __init__(self, share: float = 0.75, token_pattern: str = r"(?u)\b\w+\b") -> None:
        self.share = share
        self.token_pattern = token_pattern

    def check_arguments(self) -> None:
        self.require(
            "share", isinstance(self.share, int | float) and 0 < self.share <= 1, "above 0, at most 1"
        )
        self.require("token_pattern", isinstance(self.token_pattern, str), "text")

    def counter(self) -> CountVectorizer:
        """What counts all words, common or not."""
        return CountVectorizer(token_pattern=self.token_pattern)

    def common(self, counts: Any, y: Any) -> NDArray[np.bool_]:
        """Which columns of the training documents' sparse counts are kept."""
        if y is None:
            raise ValueError("CommonWords requires y to be passed, but the target y is None.")
        check_consistent_length(counts, y)
        kept = np.zeros(counts.shape[1], dtype=bool)
        for label in np.unique(y):
            members = counts[np.asarray(y) == label]
            kept |= np.bincount(members.indices, minlength=len(kept)) / members.shape[0] >= self.share
        if not kept.any():
            raise ValueError(f"No word is in {self.share:.0%} of any class's documents. Lower `share`.")
        return kept

    def fit(self, X: Iterable[str], y: Any) -> Self:
        self.check_arguments()
        counter = self.counter()
        kept = self.common(counter.fit_transform(X), y)
        self.words_: NDArray[np.object_] = counter.get_feature_names_out()[kept]
        return self

    def transform(self, X: Iterable[str]) -> NDArray[np.float64]:
        check_is_fitted(self)
        texts = (Counter(words) for words in map(self.counter().build_analyzer(), X))
        rows = [np.array([text[word] for word in self.words_]) / max(text.total(), 1) for text in texts]
        return np.array(rows).reshape(-1, len(self.words_))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return self.words_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
