"""The terms of a column of texts, counted once for all folds. Counting learns nothing."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any, Self

import numpy as np
from scipy import sparse

from reportgen.evaluation.inputs import Inputs
from reportgen.evaluation.pipeline import Input
from reportgen.results.records import Ints

KEPT = 12  # ways of counting that a worker remembers for each data set
ANALYSIS = (
    "analyzer",
    "lowercase",
    "ngram_range",
    "preprocessor",
    "stop_words",
    "strip_accents",
    "token_pattern",
    "tokenizer",
)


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


def counted(inputs: Inputs, texts: Input, vectorizer: Any) -> Counts:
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
