import numpy as np
import pytest
from sklearn.datasets import load_wine

from reportgen.errors import DataError

SURVEY = "Wave,Site,answer,label\n1,01,2.5,a\n2,02,,b\n3,03,oops,a\n1,01,4.5,\n2,1.10,5.5,b\n"


def labelled(labels):
    return "x,label\n" + "".join(f"0.5,{label}\n" for label in labels)


@pytest.mark.parametrize("labels", [["01", "1", "1.1", "1.10"], ["NA", "None", "EU"], ["-", "true", "=1+1"]])
def test_labels_stay_as_typed(table, labels):
    assert table(labelled(labels)).truth.tolist() == labels


@pytest.mark.parametrize("other", ["Poem", "poem.", "ｐｏｅｍ"])
def test_labels_that_look_alike_must_be_merged_or_kept_apart(table, other):
    content = labelled(["poem", other, "poem", "play"])
    with pytest.raises(DataError, match=f"'poem' and '{other}'.*row 3.*classes:"):
        table(content)
    assert set(table(content, classes={other: "poem"}).truth) == {"poem", "play"}
    assert set(table(content, classes={other: other}).truth) == {"poem", other, "play"}


def test_merging_one_spelling_does_not_excuse_a_third(table):
    with pytest.raises(DataError, match="'POEM'"):
        table(labelled(["poem", "Poem", "POEM"]), classes={"Poem": "poem"})


def test_rows_left_out_are_counted_and_items_keep_their_positions(table):
    dataset = table(SURVEY, where={"wave": [1, 2]}, require="answer")
    assert dataset.left_out == {"another wave than asked for": 1, "no answer": 1, "no label": 1}
    assert dataset.truth.to_dict() == {0: "a", 4: "b"}
    assert dataset.frame["answer"].to_dict() == {0: 2.5, 4: 5.5}


def test_named_columns_take_the_spelling_of_the_experiment_and_keep_their_cells(table):
    top = {"features": {"f": {"columns": ["WAVE"]}}, "slices": "site", "split": {"groups": "site"}}
    dataset = table(SURVEY, top=top, drop="Answer")
    assert [(c.name, c.left_out) for c in dataset.columns] == [("WAVE", ""), ("site", "splits the rows")]
    assert dataset.verbatim["site"].tolist() == ["01", "02", "03", "1.10"]


@pytest.mark.parametrize(
    ("keys", "key", "suggestion"),
    [
        ({"top": {"target": "lable"}}, ("target",), "label"),
        ({"target": "lable"}, ("data", "x", "target"), "label"),
        ({"drop": "anser"}, ("data", "x", "drop", "anser"), "answer"),
        ({"where": {"site": "1.1"}}, ("data", "x", "where", "site"), "1.10"),
        ({"top": {"split": {"groups": "sites"}}}, ("split",), "Site"),
        ({"top": {"publish": {"items": True, "columns": "sit"}}}, ("publish", "columns"), "Site"),
        ({"classes": {"aa": "b"}}, ("data", "x", "classes", "aa"), "a"),
    ],
)
def test_a_wrong_name_leads_to_its_entry_with_a_suggestion(table, keys, key, suggestion):
    with pytest.raises(DataError, match=f"Did you mean '{suggestion}'") as caught:
        table(SURVEY, **keys)
    assert caught.value.key == key


@pytest.mark.parametrize("labels", [np.arange(300) / 7, np.random.default_rng(0).integers(25, 350, 440)])
def test_a_measured_target_looks_like_regression(table, labels):
    dataset = table(labelled(labels))
    assert (dataset.problem, list(dataset.truth)) == ("regression", list(labels))


def test_many_numbered_classes_are_classes(table):
    assert table(labelled([*range(120)] * 6)).truth.nunique() == 120


def test_tasks_split_cells_into_tags_and_keep_untagged_rows(table):
    dataset = table("x,label\n1,earn; acq\n2,\n3,acq\n", tasks={"one_vs_rest": "acq"})
    assert dataset.truth.tolist() == [("earn", "acq"), (), ("acq",)]


def test_a_test_file_counts_on_and_is_typed_with_the_first(table, put):
    test = put("test.csv", "LABEL;y;x\n;1;7\nb;2;8\n")
    dataset = table("x,y,label\n1,u,a\n2,v,b\n", test=test)
    assert dataset.frame.to_dict() == {"x": {0: 1, 1: 2, 3: 8}, "y": {0: "u", 1: "v", 3: "2"}}
    assert dataset.is_test.tolist() == [False, False, True]
    with pytest.raises(DataError, match="Only one of the two files has the column 'y'") as caught:
        table("x,label\n1,a\n", test=test)
    assert caught.value.key == ("data", "x", "test")


def test_builtin_data_is_that_of_scikit_learn_with_named_classes(read):
    dataset, wine = read(builtin="wine"), load_wine()
    np.testing.assert_equal(dataset.frame.to_numpy(), wine.data)
    assert dataset.truth.tolist() == list(wine.target_names[wine.target])
    assert not any(column.left_out for column in dataset.columns + read(builtin="digits").columns)


def test_a_row_number_does_not_give_away_the_classes_of_a_sorted_file(sandbox):
    noise = np.random.default_rng(0).normal(size=200)
    rows = "".join(f"{n},{value},{'ab'[n // 100]}\n" for n, value in enumerate(noise))
    sandbox.write("t.csv", f"n,noise,label\n{rows}")
    assert sandbox.run("data: t.csv\nmodels: [DecisionTreeClassifier]")["mean"].max() < 0.65


@pytest.mark.parametrize("label", ["?", "#N/A", "Total"])
def test_a_label_that_may_be_no_class_must_be_confirmed(table, label):
    content = f"x,label\n1.5,a\n2.5,b\n3.5,a\n4.5,b\n12,{label}\n"
    with pytest.raises(DataError, match="row 6"):
        table(content)
    assert list(table(content, classes={label: ""}).truth) == list("abab")
    assert list(table(content, classes={label: label}).truth) == [*"abab", label]


def test_a_first_row_of_words_like_the_others_is_no_header(table):
    with pytest.raises(DataError, match="columns:"):
        table("red,round,apple\ngreen,long,pear\nred,long,apple\ngreen,round,pear\n", target="apple")


def test_the_accounting_format(column):
    values, _ = column(["$ -   ", "$ 2,437.73 ", "$ (2,946.22)", "($5.00)", "$   7.50"])
    assert list(values) == [0, 2437.73, -2946.22, -5, 7.5]
