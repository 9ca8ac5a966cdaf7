from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.io import arff
from sklearn.datasets import load_svmlight_files


def test_reuters_has_the_published_counts(read, real_data):
    dataset = read(real_data / "reuters21578", format="reuters", tasks={"one_vs_rest": "earn"})
    flagged = dataset.frame[dataset.frame["topics_flag"] == "YES"]
    bodies = flagged[flagged["body"] != ""]
    assert (len(dataset.frame), len(flagged), len(bodies)) == (21_578, 13_476, 12_344)
    assert flagged["lewis_split"].value_counts()[["TRAIN", "TEST"]].tolist() == [9603, 3299]
    assert bodies["lewis_split"].value_counts()[["TRAIN", "TEST"]].tolist() == [8762, 3009]
    tags = Counter(dataset.truth[flagged.index[flagged["lewis_split"] == "TEST"]].explode())
    assert [tags[tag] for tag in ("earn", "acq", "money-fx", "grain", "crude")] == [1087, 719, 179, 149, 189]


@pytest.mark.parametrize("name", ["diabetes", "glass", "iris", "labor", "segment-test", "sonar", "vote"])
def test_arff_files_agree_with_scipy(read, real_data, name):
    path = real_data / "tables" / "arff" / f"{name}.arff"
    dataset, expected = read(path), pd.DataFrame(arff.loadarff(path)[0])
    np.testing.assert_equal(
        *(frame.select_dtypes("number").to_numpy() for frame in (dataset.frame, expected))
    )
    assert dataset.truth.tolist() == [label.decode().strip("'") for label in expected.iloc[:, -1]]


def test_every_arff_file_has_as_many_items_as_data_lines(read, real_data):
    paths = sorted((real_data / "tables").glob("arff*/*.arff"))
    assert len(paths) > 20
    for path in paths:
        lines = [line.strip().lower() for line in path.read_text("latin-1").split("\n")]
        dataset = read(path, **({"target": "class"} if path.stem == "wine" else {}))
        items = len(dataset.truth) + sum(dataset.left_out.values())
        assert items == sum(line[:1] not in "%@" for line in lines), path.name
        assert not [column.name for column in dataset.columns if "looks like" in column.left_out]


def test_libsvm_files_agree_with_scikit_learn(read, real_data):
    train, test = (str(real_data / "tables/libsvm" / f"agaricus.txt.{part}") for part in ("train", "test"))
    dataset, expected = read(train, test=test), load_svmlight_files([train, test])
    assert (dataset.matrix[~dataset.is_test] != expected[0]).nnz == 0
    assert (dataset.matrix[dataset.is_test] != expected[2]).nnz == 0


@pytest.mark.parametrize(
    ("name", "keys", "shape", "ids"),
    [
        ("penguins_raw.csv", {"target": "species"}, (344, 16), ["Sample Number"]),
        ("bank.csv", {"target": "y"}, (4521, 16), []),
        ("Raisin_Dataset.xlsx", {"target": "Class"}, (900, 7), []),
        ("breast-cancer.csv", {"columns": [*"abcdefghi", "label"]}, (286, 9), []),
        ("ecoli.data", {"columns": [*"abcdefgh", "label"]}, (336, 8), ["a"]),
    ],
)
def test_tables_as_people_have_them(read, real_data, name, keys, shape, ids):
    dataset = read(real_data / "tables/messy" / name, **keys)
    assert dataset.frame.shape == shape
    assert [column.name for column in dataset.columns if "looks like" in column.left_out] == ids


def test_brown_is_read_from_inside_its_zip(read, real_data):
    inner = real_data / "brown/brown.zip/brown"
    dataset = read(inner, metadata={"path": str(inner / "cats.txt"), "columns": ["file", "label"]})
    assert (len(dataset.truth), dataset.truth.nunique()) == (500, 15)


@pytest.mark.parametrize(("dialect", "counts"), [("p5", [138, 42, 22]), ("navigations", [878, 6, 132])])
def test_both_tei_dialects_give_headings_and_whole_words(read, real_data, dialect, counts):
    dataset = read(real_data / "eebo-tcp" / dialect, target="subjects", tasks={"one_vs_rest": "any"})
    headings = dataset.truth.map(" ".join).str.lower()
    assert [len(headings), *(headings.str.contains(tag).sum() for tag in ("sermons", "broadsides"))] == counts
    assert not dataset.frame["text"].str.contains("ſ|∣|Text Creation Partnership").any()
    assert not dataset.frame["markup"].str.contains("header|keywords", case=False).any()
