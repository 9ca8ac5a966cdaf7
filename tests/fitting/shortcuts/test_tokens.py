from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from reportgen.fitting.estimators import Estimator
from reportgen.fitting.fit import fit_all
from reportgen.fitting.fold import Matrices
from reportgen.fitting.pipeline import Apply, Input
from reportgen.fitting.shortcuts import registry, tokens
from reportgen.fitting.tune import Search
from reportgen.plan.splits import Items, inner_splits
from tests.fitting.shortcuts.folds import ROWS, pick, random_fold

TEXT = Input("values", ("text",))
WORDS = ["the", "The", "of", "café", "cafe", "a", "日本語", "x_1", *(f"w{number}" for number in range(60))]


def text_fold(random):
    """Some texts are empty, some are repeated, and some words are in no training text."""
    texts = [
        " ".join(np.take(WORDS, random.zipf(1.3, random.integers(12)) % len(WORDS))) for _ in range(ROWS)
    ]
    return random_fold(random, 3, random.choice(texts, ROWS))


def vectorizer_arguments(random):
    analysis = pick(
        random,
        {},
        {"ngram_range": [1, 2], "stop_words": "english"},
        {"lowercase": False, "stop_words": ["of"]},
        {"strip_accents": "unicode", "token_pattern": r"(\w)\w*"},
        {"analyzer": pick(random, "char", "char_wb"), "ngram_range": [2, 3]},
    )
    limits = {"min_df": pick(random, 1, 1, 2, 0.1, 0.0), "max_df": pick(random, 1.0, 1.0, 0.5, 3)}
    return (
        analysis
        | limits
        | {"max_features": pick(random, None, None, 5, 25), "binary": pick(random, False, True)}
    )


def tfidf_arguments(random):
    weights = pick(
        random, {}, {"sublinear_tf": True, "norm": "l1"}, {"use_idf": False}, {"smooth_idf": False}
    )
    return vectorizer_arguments(random) | weights


ARGUMENTS = {
    "CountVectorizer": vectorizer_arguments,
    "TfidfVectorizer": tfidf_arguments,
    "TagNgrams": lambda random: {"n": pick(random, 1, 2, 3), "collapse_runs": pick(random, False, True)},
    "CommonWords": lambda random: {
        "share": pick(random, 0.1, 0.5, 1),
        "token_pattern": pick(random, r"\w+", "w."),
    },
}


def stored(matrix):
    parts = (matrix.data, matrix.indices, matrix.indptr) if sparse.issparse(matrix) else (matrix,)
    return matrix.shape, matrix.dtype, [part.tolist() for part in parts]


@pytest.mark.parametrize("name", ARGUMENTS)
def test_tokenising_once_gives_the_plain_matrices_to_the_last_bit(name):
    for seed in range(40):
        random = np.random.default_rng(seed)
        fold = text_fold(random)
        texts = Matrices(*(fold.inputs.take(TEXT, rows) for rows in (fold.train, fold.test)))
        for _ in range(4):  # These share one memo.
            estimator = Estimator.of(name, **ARGUMENTS[name](random))
            quick = registry.transform(fold, Apply(estimator, TEXT))
            if quick is None:
                with pytest.raises(ValueError, match=r"no terms remain|empty vocabulary|max_df corr|No word"):
                    fold.transform(estimator, texts)
            else:
                assert list(map(stored, quick[:2])) == list(map(stored, fold.transform(estimator, texts)[:2]))


@pytest.mark.parametrize(
    "arguments", [{"vocabulary": ["the"]}, {"input": "filename"}, {"min_df": -1}, {"ngram_range": [2, 1]}]
)
def test_a_fixed_vocabulary_file_names_and_bad_arguments_take_the_plain_path(arguments):
    fold = text_fold(np.random.default_rng(0))
    assert registry.transform(fold, Apply(Estimator.of("CountVectorizer", **arguments), TEXT)) is None


@pytest.fixture
def analysed(monkeypatch):
    texts = []
    monkeypatch.setattr(CountVectorizer, "decode", lambda self, text: texts.append(text) or text)
    return texts


def test_tuning_reads_each_text_once_and_chooses_as_the_plain_path_does(analysed, monkeypatch):
    fold = replace(
        text_fold(np.random.default_rng(1)),
        train=np.arange(40),
        test=np.arange(40, ROWS),
        truth=np.arange(40) % 3,
    )
    pipeline = Apply(Estimator.of("MultinomialNB"), Apply(Estimator.of("TfidfVectorizer"), TEXT))
    search = Search(pipeline, [{"TfidfVectorizer.min_df": least} for least in (1, 2, 3)], "accuracy")
    inner = partial(inner_splits, Items(fold.truth), seed=0)
    quick = search.fit(fold, inner)
    assert len(analysed) == ROWS
    monkeypatch.setattr(registry, "VECTORIZERS", {})
    plain = search.fit(fold, inner)
    assert plain.outputs["chosen"]
    np.testing.assert_equal(quick.outputs, plain.outputs)


def test_texts_that_no_fold_uses_are_not_read(analysed):
    fold = replace(
        text_fold(np.random.default_rng(1)), train=np.arange(6), test=np.array([9]), truth=np.arange(6) % 3
    )
    fold.inputs.used = np.arange(10)
    fit_all(fold, [Apply(Estimator.of("MultinomialNB"), Apply(Estimator.of("CountVectorizer"), TEXT))])
    assert len(analysed) == 10


def test_a_sweep_over_analyzers_holds_only_some_in_memory():
    fold = text_fold(np.random.default_rng(1))
    for longest in range(1, 2 * tokens.KEPT):
        assert registry.transform(
            fold, Apply(Estimator.of("CountVectorizer", ngram_range=[1, longest]), TEXT)
        )
    assert len(fold.inputs.memo[tokens.Counts]) == tokens.KEPT
