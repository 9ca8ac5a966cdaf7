"""Vectorizers that tokenise once. Each training set keeps just the terms that it would have found itself."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l1, inplace_csr_row_normalize_l2

from reportgen.fitting.fold import Fold, Matrices
from reportgen.fitting.pipeline import Input, Inputs
from reportgen.results.records import Ints

NORMALIZERS = {"l1": inplace_csr_row_normalize_l1, "l2": inplace_csr_row_normalize_l2}

KEPT = 12  # ways of counting that a worker remembers for each data set
ANALYSIS = (
    "analyzer", "lowercase", "ngram_range", "preprocessor", "stop_words", "strip_accents", "token_pattern",
    "tokenizer",
)  # fmt: skip
ARGUMENTS = {
    *ANALYSIS, "min_df", "max_df", "max_features", "binary", "norm", "use_idf", "smooth_idf", "sublinear_tf",
    "share", "n", "collapse_runs",
}  # fmt: skip


@dataclass(frozen=True)
class Counts:
    entries: sparse.csr_matrix
    """Documents by terms, in alphabetical order. It holds indices into `values`."""
    values: Ints
    """Document by document, the count of each term in the order in which they first occur there."""

    @classmethod
    def of(cls, documents: Iterable[Iterable[str]]) -> Self:
        numbers: dict[str, int] = defaultdict(count().__next__)
        terms, values, ends = array("i"), array("i"), [0]
        for document in documents:
            found = Counter(document)
            terms.extend(map(numbers.__getitem__, found))
            values.extend(found.values())
            ends.append(len(terms))
        columns = np.argsort([numbers[term] for term in sorted(numbers)]).astype(np.int32)
        positions = np.arange(len(terms), dtype=np.min_scalar_type(len(terms)))
        entries = sparse.csr_matrix((positions, columns[terms], ends), shape=(len(ends) - 1, len(numbers)))
        entries.sort_indices()
        return cls(entries, np.asarray(values))

    def filled(self, entries: sparse.csr_matrix, dtype: Any = np.int64) -> sparse.csr_matrix:
        """The counts of a part of `entries`."""
        values = self.values.take(entries.data).astype(dtype)
        return sparse.csr_matrix((values, entries.indices, entries.indptr), shape=entries.shape)


def _counts(inputs: Inputs, texts: Input, vectorizer: Any) -> Counts:
    """Vectorizers that cut texts into the same terms share their counts."""
    memo = inputs.memo.setdefault(Counts, {})
    settings = (getattr(vectorizer, name) for name in ANALYSIS)
    key = texts, *(tuple(setting) if isinstance(setting, list) else setting for setting in settings)
    if key not in memo:
        if len(memo) == KEPT:
            memo.popitem()  # The newest goes, since folds ask for them in a cycle.
        analyze: Callable[[str], Iterable[str]] = vectorizer.build_analyzer()
        column = inputs.all(texts)
        used = range(len(column)) if inputs.used is None else set(inputs.used.tolist())
        memo[key] = Counts.of(analyze(text) if row in used else () for row, text in enumerate(column))
    counts: Counts = memo[key]
    return counts


def knows(args: dict[str, Any]) -> bool:
    """An argument that another makes useless takes the plain path, where scikit-learn warns of it."""
    analyzer = args.get("analyzer", "word")
    given = {name for name, value in args.items() if value is not None}
    useless = {"stop_words", "token_pattern", "tokenizer"} if analyzer != "word" else set()
    useless |= {"token_pattern"} if "tokenizer" in given else set()
    useless |= set() if analyzer in ("word", "char", "char_wb") else {"ngram_range", "preprocessor"}
    return args.keys() <= ARGUMENTS and not given & useless


def count_vectorizer(fold: Fold, vectorizer: Any, texts: Input) -> Matrices | None:
    if vectorizer.ngram_range[0] > vectorizer.ngram_range[1]:
        return None
    counts = _counts(fold.inputs, texts, vectorizer)
    by_term = counts.entries[fold.train].tocsc()
    kept = _vocabulary(vectorizer, counts, by_term)
    if not len(kept):
        return None
    parts = _as_first_seen(by_term, kept), counts.entries[fold.test][:, kept]
    matrices = Matrices(*(counts.filled(part, vectorizer.dtype) for part in parts))
    if vectorizer.binary:
        for matrix in matrices[:2]:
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
    if not (matrices := count_vectorizer(fold, vectorizer, texts)):
        return None
    idf = TfidfTransformer(smooth_idf=vectorizer.smooth_idf).fit(matrices.train).idf_
    for matrix in matrices[:2]:  # as `transform` does, without checking the matrix twice more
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
    counts = _counts(fold.inputs, texts, step.counter())
    parts = [counts.filled(counts.entries[rows]) for rows in (fold.train, fold.test)]
    kept = step.common(parts[0], fold.truth)
    return Matrices(*(part[:, kept].toarray() / np.maximum(part.sum(axis=1).A, 1) for part in parts))
