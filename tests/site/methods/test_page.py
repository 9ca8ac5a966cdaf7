import pandas as pd
import pytest
import sklearn

from reportgen.site.methods.account import account
from reportgen.site.methods.page import method_sections
from reportgen.views.kit.parts import Panel

NB = "models: [GaussianNB]\n"


def tables(report):
    """Each table of the page as text, by its title."""
    parts = [part for section in method_sections(report) for part in section.parts]
    found = [part.parts[0] if isinstance(part, Panel) else part for part in parts]
    return {
        table.title: pd.DataFrame([[cell.text for cell in row] for row in table.rows], columns=table.header)
        for table in found
    }


@pytest.fixture
def small(sandbox):
    rows = {"x": [0.1, 0.3, 0.2, -1.5, -1.2, -1.4, 0.9], "who": list("pqrpqrp"), "label": [*"aaabbb", ""]}
    sandbox.write("small.csv", pd.DataFrame(rows))
    return sandbox


@pytest.mark.parametrize(
    ("split", "stated"),
    [
        ("{folds: 5, repeats: 2}", "by stratified 3-fold cross-validation, repeated 2 times."),
        ("{groups: who}", "by 3-fold cross-validation, grouped by “who”."),
        ("{test_size: 0.3}", "holds out 30% of the items."),
        ("leave_one_out", "by leave-one-out cross-validation."),
        ("{column: who}", "each value of “who” in turn (3 folds)."),
        ("{column: who, train: [p, q], test: r}", "the fixed split in the column “who”."),
    ],
)
def test_the_paragraph_states_the_split_that_ran(small, split, stated):
    assert stated in account(small.report(f"data: small.csv\n{NB}split: {split}"))


@pytest.mark.parametrize(
    ("split", "test", "interval"),
    [("kfold", "Nadeau", "corrected variance"), ("holdout", "McNemar", "Wilson")],
)
def test_the_paragraph_names_only_the_test_that_was_used(sandbox, split, test, interval):
    words = account(sandbox.report(f"data: {{builtin: iris}}\n{NB}split: {split}\nseed: 7"))
    assert [name for name in ["Nadeau", "McNemar", "Wilcoxon", "permutation"] if name in words] == [test]
    assert all(fact in words for fact in [interval, "seed 7", f"scikit-learn {sklearn.__version__}"])


def test_counts_columns_and_failures_are_listed(small):
    report = small.report("data: small.csv\nmodels: [GaussianNB, MultinomialNB]")
    shown = tables(report)
    assert shown["Class counts"][["Class", "Items"]].to_numpy().tolist() == [["a", "3"], ["b", "3"]]
    assert shown["Left out"].to_numpy().tolist() == [["no label", "1"]]
    assert shown["Splits"][["Folds", "Training", "Test"]].to_numpy().tolist() == [["3", "4", "2"]]
    assert list(shown["Columns"]["Read as"]) == ["number", "category"]
    assert shown["Failed fits"][["Model", "Fits"]].to_numpy().tolist() == [["MultinomialNB", "3"]]
    assert list(shown["Checksums"]["Checksum"]) == [report.results.data["small"].checksum]
    assert "Of 6 fits, 3 failed" in account(report)


def test_settings_are_the_files_over_the_defaults(sandbox):
    report = sandbox.report("""
        data: {builtin: iris}
        split: {folds: 2}
        models:
          svm: {SVC: {kernel: linear}, tune: {C: [1, 2]}}
          bag: {BaggingClassifier: {estimator: {KNeighborsClassifier: {n_neighbors: 3}}, n_estimators: 2}}
        """)
    settings = tables(report)["All settings"].set_index("Estimator")["Settings"]
    stated = {"kernel=linear", "degree=3", "C=tuned", "random_state=seed + repeat"}
    assert stated <= set(settings["SVC"].split(", "))
    assert {"n_neighbors=3", "weights=uniform"} <= set(settings["KNeighborsClassifier"].split(", "))


def test_replicates_share_their_rows(sandbox):
    data = "{generate: gaussian, classes: 2, per_class: 4, dimensions: [1, 2], replicates: 10}"
    shown = tables(sandbox.report(f"data: {data}\n{NB}split: holdout"))
    assert [len(shown[title]) for title in ["Data sets", "Splits", "Class counts", "Columns"]] == [1, 1, 2, 3]


def test_reported_figures_claim_no_fit(sandbox):
    sandbox.write("s.csv", "data,A,B\n" + "".join(f"d{n},0.9{n},0.8{n}\n" for n in range(7)))
    pages = sandbox.build("scores: s.csv")
    words = account(sandbox.report())
    assert "2 models on 7 data sets" in words
    assert "Wilcoxon" in words
    assert "Friedman" not in words  # Two models need no test over all of them.
    assert "reportgen verify" not in (pages / "methods.md").read_text(encoding="utf-8")
