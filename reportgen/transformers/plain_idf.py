"""The textbook tf-idf weight."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import OneToOneFeatureMixin
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted, validate_data

from reportgen.transformers.base import Transformer


class PlainIdf(OneToOneFeatureMixin, Transformer):  # type: ignore[misc]
    """Counts to tf × ln(N / df). scikit-learn's idf adds 1, so it never gives a term the weight 0.

    A term that no training document has gets the weight 0. `norm` ("l1" or "l2") scales each row to length 1.
    """

    def __init__(self, norm: str | None = None) -> None:
        self.norm = norm

    def check_arguments(self) -> None:
        self.require("norm", self.norm in ("l1", "l2", None), "'l1', 'l2' or None")

    def fit(self, X: Any, y: Any = None) -> Self:
        self.check_arguments()
        counts = sparse.csr_array(validate_data(self, X, accept_sparse="csr"))
        documents = counts.shape[0]
        frequency = np.bincount(counts.indices[counts.data != 0], minlength=counts.shape[1])
        self.idf_ = np.log(documents / np.where(frequency, frequency, documents))
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        weights = validate_data(self, X, accept_sparse="csr", dtype=np.float64, copy=True, reset=False)
        if sparse.issparse(weights):
            weights.data *= self.idf_[weights.indices]
        else:
            weights *= self.idf_
        return normalize(weights, self.norm, copy=False) if self.norm else weights

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
