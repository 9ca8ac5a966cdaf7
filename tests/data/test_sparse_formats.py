"""ARFF and LIBSVM."""

from datetime import datetime

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sklearn.datasets import dump_svmlight_file

from reportgen.errors import DataError

seeded = settings(
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
NUMBERS = st.one_of(st.just(0.0), st.floats(-1e30, 1e30))
MATRICES = st.lists(st.lists(NUMBERS, min_size=3, max_size=3), min_size=1, max_size=6)
WORDS = st.text("ab ,'\"\\%{}?@\n", max_size=6).map(lambda text: f"<{text}>")
HEADER = "@relation r\n@attribute x numeric\n@attribute class {a, b}\n@data\n"


def arff_quoted(text):
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"


@seeded
@given(MATRICES, st.lists(WORDS, min_size=1, max_size=3), st.sampled_from([",", " , ", "\t"]), st.booleans())
def test_arff_gives_back_what_was_written(read, put, rows, classes, gap, is_sparse):
    labels = [classes[i % len(classes)] for i in range(len(rows))]
    lines = ["@RELATION r", *(f"@Attribute x{i} REAL" for i in range(3))]
    lines += [f"@attribute 'the class' {{{gap.join(map(arff_quoted, classes))}}}", "@DATA"]
    for row, label in zip(rows, labels, strict=True):
        values = [*map(repr, row), arff_quoted(label)]
        pairs = [
            f"{i} {value}" for i, value in enumerate(values) if value not in ("0.0", arff_quoted(classes[0]))
        ]
        lines.append(f"{{{gap.join(pairs)}}} % remark" if is_sparse else gap.join(values))
    dataset = read(put("t.arff", "\n".join(lines)), classes={label: label for label in labels})
    assert (dataset.matrix.toarray() if is_sparse else dataset.frame.to_numpy()).tolist() == rows
    assert dataset.truth.tolist() == labels


def test_arff_declarations_decide_the_kinds(read, put):
    content = """% A remark, with a ' in it
        @relation 'all kinds'
        @attribute rank integer [1,10]
        @attribute grade{1, 2,
           NA}
        @attribute "seen on" date "dd/MM/yy 'at' HH:mm"
        @attribute remark string
        @attribute class {yes, no, never}
        @data
        3, 1, '03/04/24 at 05:06', 'one two three' , yes
        ?,NA,?,"four five six",no
        4,2,?,?,?
    """
    dataset = read(put("t.arff", content))
    assert [(c.kind, c.gaps) for c in dataset.columns] == [
        ("number", 1),
        ("category", 0),
        ("date", 1),
        ("text", 0),
    ]
    assert dataset.frame.loc[0].tolist() == [3, "1", datetime(2024, 4, 3, 5, 6), "one two three"]
    assert (dataset.target, dataset.left_out) == ("class", {"no label": 1})


def test_sparse_arff_gives_up_columns_that_are_named_or_have_gaps(read, put):
    header = "".join(f"@attribute {name} {{0,1}}\n" for name in ("topic", "gappy", "word", "last"))
    dataset = read(put("t.arff", f"{header}@data\n{{0 1,2 1}}\n{{1 ?}}\n"), target="topic", drop="last")
    assert (dataset.truth.tolist(), dataset.matrix.toarray().tolist()) == (["1", "0"], [[1], [0]])
    np.testing.assert_equal(dataset.frame.to_numpy(), [[0], [np.nan]])


@pytest.mark.parametrize(
    "line", ["1", "1,a,2", "1,c", "one,a", "1,'a", "{2 1}", "{0 1,0 2}", "{0 1", "1,a,{3}"]
)
def test_a_wrong_arff_row_is_named(read, put, line):
    with pytest.raises(DataError, match=r"line 6 of t\.arff"):
        read(put("t.arff", f"{HEADER}2,b\n{line}\n"))


@seeded
@given(MATRICES, st.booleans())
def test_libsvm_gives_back_what_scikit_learn_wrote(read, tmp_path, rows, zero_based):
    matrix = np.array([[1.0, 1.0, 1.0], *rows])
    labels = np.arange(len(matrix)) % 2
    dump_svmlight_file(
        matrix, labels, str(tmp_path / "t"), zero_based=zero_based, comment="c", query_id=labels
    )
    dataset = read("t")
    np.testing.assert_allclose(dataset.matrix.toarray(), matrix, rtol=1e-15, atol=1e-300)
    assert dataset.truth.tolist() == list(map(str, labels))


@pytest.mark.parametrize(
    ("train", "test", "expected"),
    [
        ("1 0:7 1:5", "1 1:5", [[7, 5], [0, 5]]),
        ("1 1:5", "1 0:7", [[0, 5], [7, 0]]),
        ("1 3:1", "1 2:1", [[0, 0, 1], [0, 1, 0]]),
        ("1 1:1", "1 2:1", [[1, 0], [0, 1]]),
    ],
)
def test_two_libsvm_files_share_one_base_and_one_width(read, put, train, test, expected):
    assert read(put("train.txt", train), test=put("test.txt", test)).matrix.toarray().tolist() == expected


@pytest.mark.parametrize("line", ["1 2:x", "1 2", "1 -2:1", "1 2:1 2:3", "1 2:nan", "1 2:1e999"])
def test_a_wrong_libsvm_line_is_named(read, put, line):
    with pytest.raises(DataError, match=r"line 2 of t\.libsvm"):
        read(put("t.libsvm", f"0 1:1\n{line}\n"))
