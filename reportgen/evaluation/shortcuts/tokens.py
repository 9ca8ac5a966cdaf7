"""Vectorizers that tokenise once. Each training set keeps just the terms that it would have found itself."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l1, inplace_csr_row_normalize_l2

from reportgen.evaluation.fold import Fold, Matrices
from reportgen.evaluation.pipeline import Input
from reportgen.evaluation.shortcuts.counts import Counts, counted
from reportgen.results.records import Ints

NORMALIZERS = {"l1": inplace_csr_row_normalize_l1, "l2": inplace_csr_row_normalize_l2}


def count_vectorizer(fold: Fold, vectorizer: Any, texts: Input) -> Matrices | None:
    if vectorizer.input != "content" or vectorizer.vocabulary is not None:
        return None
    vectorizer._validate_ngram_range()
    counts = counted(fold.inputs, texts, vectorizer)
    by_term = counts.entries[fold.train].tocsc()
    kept = _vocabulary(vectorizer, counts, by_term)
    if not len(kept):
        return None
    parts = _as_first_seen(by_term, kept), counts.entries[fold.test][:, kept]
    matrices = Matrices(*(counts.filled(part, vectorizer.dtype) for part in parts))
    if vectorizer.binary:
        for matrix in matrices:
            matrix.data.fill(1)
    return matrices


def _vocabulary(vectorizer: Any, counts: Counts, by_term: sparse.csc_matrix) -> Ints:
    bounds = vectorizer.min_df, vectorizer.max_df
    low, high = (bound if isinstance(bound, Integral) else bound * by_term.shape[0] for bound in bounds)
    documents = np.diff(by_term.indptr)
    kept = np.flatnonzero((documents >= max(low, 1)) & (documents <= high))
    if len(kept) <= (vectorizer.max_features or len(kept)):
        return kept
    totals = documents if vectorizer.binary else np.ravel(counts.filled(by_term.T).sum(axis=1))
    # The sort is unstable, so it breaks ties as scikit-learn's does only on numbers of the same type.
    ranked = np.argsort(-totals[kept].astype(vectorizer.dtype))
    return np.sort(kept[ranked[: vectorizer.max_features]])


def _as_first_seen(by_term: sparse.csc_matrix, kept: Ints) -> sparse.csr_matrix:
    """scikit-learn stores each row's terms in the order in which the training set first shows them.

    Sums follow that order, so keeping it makes all later steps equal to the last bit.
    """
    first = by_term.indptr[kept]
    order = np.argsort(by_term.indices[first].astype(np.int64) << 32 | by_term.data[first])
    rows = by_term[:, kept[order]].tocsr()
    return sparse.csr_matrix((rows.data, order.take(rows.indices), rows.indptr), shape=rows.shape)


def tfidf_vectorizer(fold: Fold, vectorizer: Any, texts: Input) -> Matrices | None:
    if vectorizer.dtype is not np.float64 or not (matrices := count_vectorizer(fold, vectorizer, texts)):
        return None
    idf = TfidfTransformer(smooth_idf=vectorizer.smooth_idf).fit(matrices.train).idf_
    for matrix in matrices:  # as `transform` does, without checking the matrix twice more
        if vectorizer.sublinear_tf:
            matrix.data = np.log(matrix.data) + 1
        if vectorizer.use_idf:
            matrix.data *= idf.take(matrix.indices)
        if vectorizer.norm:
            NORMALIZERS[vectorizer.norm](matrix)
    return matrices


def tag_ngrams(fold: Fold, step: Any, texts: Input) -> Matrices | None:
    return count_vectorizer(fold, step.counter(), texts)


def common_words(fold: Fold, step: Any, texts: Input) -> Matrices:
    counts = counted(fold.inputs, texts, step.counter())
    parts = [counts.filled(counts.entries[rows]) for rows in (fold.train, fold.test)]
    kept = step.common(parts[0], fold.labels)
    return Matrices(*(part[:, kept].toarray() / np.maximum(part.sum(axis=1).A, 1) for part in parts))
