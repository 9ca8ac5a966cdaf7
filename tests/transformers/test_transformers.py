import pickle
from math import log

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import estimator_checks, get_tags

from reportgen.transformers import CommonWords, PageGrid, PlainIdf, TagNgrams

COUNTS = np.array([[2, 1, 0, 0], [1, 0, 0, 0], [3, 4, 5, 0]])
WEIGHTS = np.array([[0, log(1.5), 0, 0], [0, 0, 0, 0], [0, 4 * log(1.5), 5 * log(3), 0]])
TEXTS = ["the cat", "The dog dog", "the cat sat", "a cat", "we do", "we go"]
GENRES = ["tale"] * 4 + ["talk"] * 2
SAMPLES = [
    (CommonWords(), TEXTS),
    (TagNgrams(), TEXTS),
    (PageGrid(), [np.eye(size, dtype=np.uint8) * 255 for size in range(70, 76)]),
]


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


@estimator_checks.parametrize_with_checks([PlainIdf(), PlainIdf(norm="l2")])
def test_plain_idf_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("transformer", "items"), SAMPLES)
def test_transformers_of_documents_keep_the_estimator_contract(transformer, items):
    """scikit-learn's other checks feed numeric tables."""
    for check in (
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
    ):
        check(type(transformer).__name__, transformer)
    features = dense(clone(transformer).fit_transform(items, GENRES))
    restored = pickle.loads(pickle.dumps(clone(transformer).fit(items, GENRES)))
    np.testing.assert_array_equal(dense(restored.transform(items[::-1])), features[::-1])
    assert len(restored.get_feature_names_out()) == features.shape[1]


@pytest.mark.parametrize("transformer", [CommonWords(), TagNgrams()])
def test_transformers_of_text_say_so_and_need_fitting(transformer):
    assert get_tags(transformer).input_tags.string
    with pytest.raises(NotFittedError):
        transformer.transform(TEXTS)


@pytest.mark.parametrize("wrong", [PlainIdf("l3"), PageGrid(rows=0), CommonWords(share=75), TagNgrams(n=0)])
def test_an_argument_out_of_range_is_refused(wrong):
    with pytest.raises(ValueError, match=f"parameter of {type(wrong).__name__}"):
        wrong.fit(TEXTS, GENRES)


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.csc_array])
def test_plain_idf_is_tf_times_log_n_over_df(form):
    np.testing.assert_allclose(dense(PlainIdf().fit_transform(form(COUNTS))), WEIGHTS)


def test_plain_idf_ignores_stored_zeros_and_unseen_terms():
    counts = sparse.csr_matrix(([1, 0], [0, 0], [0, 1, 2]), shape=(2, 2))
    np.testing.assert_allclose(PlainIdf().fit(counts).transform([[1, 7]]), [[log(2), 0]])


def test_plain_idf_scales_rows_and_leaves_empty_ones():
    weights = PlainIdf(norm="l2").fit_transform(COUNTS)
    np.testing.assert_allclose(weights, [[0, 1, 0, 0], [0, 0, 0, 0], WEIGHTS[2] / np.hypot(*WEIGHTS[2, 1:3])])


def test_one_dark_pixel_inks_its_cell_on_a_page_of_any_size():
    tall, wide = np.full((40, 9), 255, np.uint8), np.full((5, 300), 250, np.uint8)
    tall[19, 3], wide[4, 299] = 244, 0
    cells = PageGrid(rows=2, columns=3).fit_transform([tall, wide])
    assert cells.tolist() == [[0, 1, 0, 0, 0, 0], [0, 0, 0, 0, 0, 1]]


def test_a_page_smaller_than_the_grid_is_stretched():
    cells = PageGrid().fit_transform([np.array([[0, 255]], np.uint8)]).reshape(62, 62)
    assert cells[:, :31].all() and not cells[:, 31:].any()


def test_page_grid_refuses_text():
    with pytest.raises(ValueError, match="column: page"):
        PageGrid().fit_transform(TEXTS)


def test_common_words_are_those_of_any_one_class_over_all_words_of_the_text():
    words = CommonWords().fit(TEXTS, GENRES)
    assert words.get_feature_names_out().tolist() == ["cat", "the", "we"]
    assert words.transform(["the THE cat unseen", ""]).tolist() == [[0.25, 0.5, 0], [0, 0, 0]]


def test_a_share_that_is_just_reached_counts():
    texts = ["rare"] * 7 + [""] * 93  # 0.07 * 100 is above 7 in floating point.
    assert CommonWords(share=0.07).fit(texts, [0] * 100).words_.tolist() == ["rare"]


def test_a_token_pattern_drops_part_of_speech_tags():
    words = CommonWords(token_pattern=r"(\S+)/\S+").fit(["The/at jury/nn", "the/at end/nn"], [0, 0])
    assert words.words_.tolist() == ["the"]


def test_no_common_word_names_the_fix():
    with pytest.raises(ValueError, match="Lower `share`"):
        CommonWords().fit(["one", "two"], [0, 0])


@pytest.mark.parametrize(
    ("transformer", "expected"),
    [
        (TagNgrams(), {"LG l": 2, "l l": 2, "l LG": 1}),
        (TagNgrams(collapse_runs=True), {"LG l": 2, "l LG": 1}),
        (TagNgrams(n=1), {"LG": 2, "l": 4}),
        (TagNgrams(n=3, collapse_runs=True), {"LG l LG": 1, "l LG l": 1}),
    ],
)
def test_tag_ngrams_count_tags_in_a_row(transformer, expected):
    poem, empty = transformer.fit_transform(["LG l l l LG l", ""]).toarray()
    assert dict(zip(transformer.get_feature_names_out(), poem, strict=True)) == expected
    assert not empty.any()
