import gzip
import zipfile

import openpyxl
import pytest

from reportgen import limits
from reportgen.errors import DataError

ROWS = "x,label\n" + "1,a\n" * 1000


@pytest.mark.parametrize("content", [ROWS, gzip.compress(ROWS.encode())], ids=["plain", "gzipped"])
def test_a_large_file_is_refused(table, monkeypatch, content):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    with pytest.raises(DataError, match=r"over the limit.*Use a sample"):
        table(content)


@pytest.mark.parametrize("name", ["t.zip", "t.xlsx"])
def test_an_archive_that_unpacks_to_too_much_is_refused(read, tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a/t.txt", ROWS)
    with pytest.raises(DataError, match=f"Unpacked, {name} is over the limit"):
        read(name)


def test_a_stray_cell_far_out_in_a_sheet_is_refused(read, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "label", 1
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(DataError, match="reaches to XFD1048576"):
        read("t.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "path"),
    [
        ("t.jsonl", '{"a":' * 60 + "1" + "}" * 60, "t.jsonl"),
        ("t.jsonl", '{"a":' + "[" * 100_000, "t.jsonl"),
        ("d/" * 60 + "t.txt", "words", "d"),
        ("t.libsvm", "1 99999999999:1", "t.libsvm"),
        ("t.csv", "x,label\n" + "".join(f"1,c{n}\n" for n in range(1001)), "t.csv"),
    ],
    ids=["objects", "lists", "folders", "width", "classes"],
)
def test_depth_width_and_classes_are_limited(read, put, name, content, path):
    put(name, content)
    with pytest.raises(DataError, match="limit"):
        read(path)


@pytest.mark.parametrize("keys", [{"per_class": 10**12}, {"factors": 10**12}])
def test_the_generator_refuses_before_it_allocates(read, keys):
    with pytest.raises(DataError, match="limit"):
        read(generate="gaussian", **keys)
