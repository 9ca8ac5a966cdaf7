"""Workbooks, Parquet and JSON Lines."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import DataError

FRAME = pd.DataFrame(
    {
        "size": [1.234, np.nan, 0.1 + 0.7],
        "count": [3, 1000, 7],
        "town": ["Köln", "Oslo", None],
        "seen": [datetime(2024, 3, 4), datetime(2024, 5, 6, 7, 8), None],
        "label": [1, 2, 1],
    }
)
WRITERS = {
    "t.xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1),
    "t.ods": lambda path: FRAME.to_excel(path, index=False),
    "t.parquet": FRAME.to_parquet,
    "t.jsonl.gz": lambda path: FRAME.to_json(path, orient="records", lines=True, date_format="iso"),
    "t.tsv": lambda path: FRAME.to_csv(path, sep="\t", index=False),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_columns(read, tmp_path, name):
    WRITERS[name](tmp_path / name)
    dataset = read(name)
    pd.testing.assert_frame_equal(dataset.frame.reset_index(drop=True), FRAME.iloc[:, :-1], check_dtype=False)
    assert [column.kind for column in dataset.columns] == ["number", "number", "category", "date"]
    assert dataset.truth.tolist() == ["1", "2", "1"]


@pytest.mark.parametrize("name", ["t.xlsx", "t.ods", "t.parquet"])
def test_a_file_cut_short_gets_a_message(read, put, tmp_path, name):
    WRITERS[name](tmp_path / name)
    with pytest.raises(DataError, match=name):
        read(put(name, (tmp_path / name).read_bytes()[:-200]))


def test_the_sheet_is_the_first_that_names_the_target(read, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"About": ["A survey"]}).to_excel(book, sheet_name="Cover", index=False)
        FRAME.to_excel(book, sheet_name="All", index=False)
        FRAME[:2].to_excel(book, sheet_name="Some", index=False)
    assert (len(read("t.xlsx").frame), len(read("t.xlsx", sheet="some").frame)) == (3, 2)
    with pytest.raises(DataError, match="Did you mean 'Some'"):
        read("t.xlsx", sheet="Sme")


def test_true_numbers_are_safe_beside_text_with_decimal_commas(read, tmp_path):
    columns = {"true": [1.234, 2.345], "typed": ["1,5", "2.000"], "label": ["a", "b"]}
    pd.DataFrame(columns).to_excel(tmp_path / "t.xlsx", index=False)
    assert read("t.xlsx").frame.to_dict("list") == {"true": [1.234, 2.345], "typed": [1.5, 2000]}


def test_json_labels_stay_as_typed_and_objects_are_flattened(read, put):
    dataset = read(put("t.jsonl", '{"label": 1.10, "x": {"a": 1}}\n\n{"label": 1.1, "x": {"b": 2}}\n'))
    assert dataset.truth.tolist() == ["1.10", "1.1"]
    np.testing.assert_equal(dataset.frame[["x.a", "x.b"]].to_numpy(), [[1, np.nan], [np.nan, 2]])


def test_lists_are_tags_and_need_tasks(read, put):
    name = put("t.jsonl", '{"label": ["a", "b"], "x": 1}\n{"label": [], "x": 2}\n')
    assert read(name, tasks={"one_vs_rest": "a"}).truth.tolist() == [("a", "b"), ()]
    with pytest.raises(DataError, match="`tasks:"):
        read(name)


def test_a_broken_json_line_is_named(read, put):
    with pytest.raises(DataError, match=r"Line 2 of t\.jsonl"):
        read(put("t.jsonl", '{"label": "a"}\n{"label": \n'))


def test_a_cell_merged_over_rows_holds_for_each(read, tmp_path):
    rows = {"label": list("aabb"), "town": list("uuvw"), "x": [0.5, 1, 2, 3]}
    pd.DataFrame(rows).set_index(["label", "town", "x"]).assign(y=1).to_excel(tmp_path / "t.xlsx")
    dataset = read("t.xlsx")
    assert (dataset.truth.tolist(), dataset.frame["town"].tolist()) == (rows["label"], rows["town"])


def test_a_table_is_read_from_inside_a_zip(read, tmp_path):
    FRAME.to_csv(tmp_path / "t.zip", index=False, compression={"method": "zip", "archive_name": "in.csv"})
    assert len(read("t.zip/in.csv").frame) == 3
    with pytest.raises(DataError, match=r"t\.zip/NAME\.csv"):
        read("t.zip", target="town")
