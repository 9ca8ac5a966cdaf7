import gzip

import numpy as np
import pytest

from reportgen.data.formats.readers import read_cells
from reportgen.data.typing.numbers import numbers
from reportgen.errors import DataError
from reportgen.spec.source import File

CLEAN = "size,town,label\n1.5,Zürich,grün\n2.25,Köln,weiß\n-3.0,München,grün\n4.75,Köln,weiß\n"
SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "runs of spaces": CLEAN.replace(",", "   ").replace("\n", " \n "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "single quotes": CLEAN.replace("Köln", "'Köln'").replace("grün", "'grün'"),
    "spaces around quotes": CLEAN.replace("Köln", ' "Köln" '),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "separate accents": CLEAN.replace("ü", "u\u0308"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "title": f"Towns, by label\nlabel\n\n{CLEAN}",
    "padded title": f"label,,\n,,\n{CLEAN}",
    "comments": f"# columns, label, more, still more\n{CLEAN}# the end, at last\n",
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing NUL": CLEAN.replace("Zürich", "Zürich\0"),
    "header in capitals": CLEAN.replace("label", " LABEL "),
    "header of NumPy": f"# {CLEAN}",
    "header twice": CLEAN.replace("-3.0", "size,town,label\n-3.0"),
    "gzipped": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_saved_another_way_reads_the_same(table, way):
    dataset = table(SAVED[way])
    assert dataset.frame.to_dict("list") == {
        "size": [1.5, 2.25, -3, 4.75],
        "town": ["Zürich", "Köln", "München", "Köln"],
    }
    assert dataset.truth.to_dict() == {0: "grün", 1: "weiß", 2: "grün", 3: "weiß"}


def test_an_accent_far_into_a_file_decides_its_encoding(table):
    assert table("x,label\n" + "1,plain\n" * 40_000 + "2,café\n").truth.iloc[-1] == "café"


def test_quoted_text_may_hold_separators_quotes_and_lines(table):
    dataset = table('text,label\n"one, ""two""; three\nfour five",a\nit\'s six or seven,b\n')
    assert dataset.frame["text"].tolist() == ['one, "two"; three\nfour five', "it's six or seven"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y,label\n1,2,a\n3,b\n4,5,a\n", "Row 3 of t.csv.*it has 2"),
        ("x,y,label\n1,2,a\n3,5,4,b\n4,5,a\n", "Row 3 of t.csv.*it has 4"),
        ('x,label\n1,a\n2,"b\n3,a\n', "Line 3 of t.csv.*Close the quote"),
        ("x,x,label\n1,2,a\n", "more than one column named 'x'"),
        ("x,label\n", "no rows"),
        ("\n\n", "is empty"),
        (bytes(range(256)) * 4, "not text"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged"),
    ],
)
def test_a_broken_file_is_refused_with_the_place(table, content, message):
    with pytest.raises(DataError, match=message) as caught:
        table(content)
    assert caught.value.key == ("data", "x", "path")


def test_a_file_without_a_header_asks_for_columns(table):
    rows = "p1  0.4  0.2  cp\np2  0.1  0.4  im\np3  0.5  0.4  cp\n"
    with pytest.raises(DataError, match="4 columns with `columns:"):
        table(rows, target="site")
    names = ["name", "a", "b", "site"]
    assert table(rows, columns=names, target="site").frame["a"].tolist() == [0.4, 0.1, 0.5]
    assert len(table("name a b site\n" + rows, columns=names, target="site").frame) == 3


def test_a_class_given_as_the_target_does_not_turn_its_row_into_the_header(table):
    with pytest.raises(DataError, match="no column 'cat'"):
        table("fur,kind\nshort,dog\nlong,cat\nshort,cat\n", target="cat")
    assert table("fur,cat\nshort,dog\nlong,cat\n", target="cat").truth.tolist() == ["dog", "cat"]


def test_a_missing_file_gets_a_suggestion(read, put):
    put("birds.csv", CLEAN)
    with pytest.raises(DataError, match=r"Did you mean 'birds\.csv'"):
        read("bird.csv")


def test_given_keys_overrule_detection(table):
    content = "x::label\n1,250::ж\n2,500::я\n".encode("koi8-r")
    dataset = table(content, separator="::", encoding="koi8-r", decimal=",")
    assert (dataset.frame["x"].tolist(), dataset.truth.tolist()) == ([1.25, 2.5], ["ж", "я"])


def test_cells_of_a_score_table_come_as_text(put, tmp_path):
    file = File(path=put("s.csv", "Table 6\n;svm;tree\niris;0,95;\nwine;0,9;0,85\n"))
    cells = read_cells(file, tmp_path, ["model"])
    assert cells.to_numpy().tolist() == [["iris", "0,95", ""], ["wine", "0,9", "0,85"]]
    np.testing.assert_equal(numbers(cells["tree"], None).to_numpy(), [np.nan, 0.85])


@pytest.mark.parametrize("separator", ",;\t")
def test_long_documents_in_cells_do_not_hide_the_separator(table, separator):
    text = 'He said, "it\'s late; come in" and so on\n' * 100 + "The end"
    cell = '"' + text.replace('"', '""') + '"'
    dataset = table(f"text{separator}label\n" + f"{cell}{separator}a\n" * 3)
    assert dataset.frame["text"].tolist() == [text] * 3


def test_tabs_need_no_quoting(table):
    texts = ['"Yes" he said to her', '"and it never ends', "a plain line of text"]
    assert table("label\ttext\n" + "".join(f"a\t{text}\n" for text in texts)).frame["text"].tolist() == texts
