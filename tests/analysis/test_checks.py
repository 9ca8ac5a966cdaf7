import json

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

from reportgen.analysis.checks.note import flow

pytestmark = pytest.mark.filterwarnings("ignore:.*failed in")

RANDOM = np.random.default_rng(0)
LABELS = np.resize(["a", "b"], 80)
CLEAN = pd.DataFrame(
    RANDOM.normal(size=(80, 3)) + 1.6 * (LABELS == "b")[:, None], columns=["x", "y", "z"]
).assign(label=LABELS)
SHUFFLED = RANDOM.permutation(LABELS)
SITES = CLEAN.assign(site=[f"{label}{i % 5}" for i, label in enumerate(LABELS)])
BASE = {"data": {"path": "d.csv"}, "models": {"m": "GaussianNB"}, "split": {"folds": 4}}
NEIGHBOURS = {"steps": "KNeighborsClassifier"}


def relabelled(**counts):
    labels = [name for name, count in counts.items() for _ in range(count)]
    return CLEAN.assign(label=[*labels, *LABELS[len(labels) :]])


def notes(sandbox, table, keys):
    sandbox.write("d.csv", table)
    return sandbox.report(json.dumps(BASE | keys)).notes


def mended(keys, fix):
    """The keys with the fix's lines put where their comments say."""
    keys = json.loads(json.dumps(BASE | keys))
    for line in fix.splitlines():
        place, under = keys, line.partition("  # under ")[2]
        for key in filter(None, under.removesuffix(", beside `path`").split(", in ")):
            place = place[key]
        place.update(YAML(typ="safe").load(line))
    return keys


# A part of the title, a table and keys for which the check fires, and a part of its evidence.
MENDABLE = [
    ("gives the target away", CLEAN.assign(**{"cost: #1": (LABELS == "a") * 9.5}), {}, "“cost: #1”"),
    ("gives the target away", CLEAN.assign(code=np.char.upper(LABELS)), {}, "“code”"),
    (
        "row number or id",
        CLEAN.assign(n=range(80)),
        {"features": {"f": {"columns": ["n", "x"]}}},
        "“n” looks like a row",
    ),
    ("slice nearly fixes", SITES, {"slices": "site"}, "10 values of “site”"),
    ("imbalanced", relabelled(a=60), {}, "“a” has 88%"),
    ("fewer items than folds", relabelled(c=2), {}, "4 folds, but “c” has 2 items"),
    ("missing from a training set", relabelled(c=1), {}, "“c”"),
    ("missing from a training set", relabelled(c=1), {"classes": {"a": "A"}}, "“c”"),
    ("Rows were left out", relabelled(**{"": 3}), {}, "3 rows"),
    ("Columns were left out", CLEAN.assign(n=range(80)), {}, "“n” looks like a row number"),
    ("sampled down", CLEAN, {"tasks": {"one_vs_rest": "a", "negatives_per_positive": 2}}, "20 of 40"),
    ("did not converge", CLEAN, {"models": {"m": {"LogisticRegression": {"max_iter": 2}}}}, "every fit"),
    ("different scale", CLEAN.assign(z=CLEAN.z * 1000), {"models": {"m": NEIGHBOURS}}, "“z”"),
    ("can't rank", CLEAN[:20], {"split": "leave_one_out", "metrics": ["accuracy", "roc_auc"]}, "ROC AUC"),
    (
        "not a test score",
        CLEAN,
        {"models": {"m": {"KNeighborsClassifier": {"n_neighbors": 60}, "sweep": {"n_neighbors": [3, 5]}}}},
        "with n_neighbors = ",
    ),
    (
        "not a test score",
        CLEAN,
        {
            "models": {
                "m": {
                    "KNeighborsClassifier": {"n_neighbors": 60},
                    "sample": {"draws": 2, "params": {"n_neighbors": {"randint": [1, 9]}}},
                }
            }
        },
        "at its defaults",
    ),
]


@pytest.mark.parametrize(("title", "table", "keys", "evidence"), MENDABLE, ids=[case[0] for case in MENDABLE])
def test_a_check_fires_and_its_fix_quiets_it(sandbox, title, table, keys, evidence):
    [note] = [note for note in notes(sandbox, table, keys) if title in note.title]
    assert evidence in note.evidence
    assert not [after for after in notes(sandbox, table, mended(keys, note.fix)) if title in after.title]


@pytest.mark.parametrize(
    ("title", "table", "keys", "evidence"),
    [
        ("different labels", pd.concat([CLEAN, CLEAN[:3].assign(label="b")]), {}, "4 of 83 items"),
        ("no better than the baseline", CLEAN.assign(label=SHUFFLED), {}, "baseline's accuracy of 0.500"),
        ("failed", CLEAN, {"models": {"m": "MultinomialNB"}}, "m failed in every fit, with “MultinomialNB"),
    ],
)
def test_a_check_without_a_fix_fires(sandbox, title, table, keys, evidence):
    [note] = notes(sandbox, table, keys)
    assert title in note.title
    assert evidence in note.evidence


@pytest.mark.parametrize(
    ("table", "keys"),
    [
        (CLEAN, {"models": {"m": NEIGHBOURS, "n": "LogisticRegression"}}),
        (CLEAN, {"data": {"builtin": "iris"}, "models": {"m": NEIGHBOURS}}),
        (CLEAN, {"data": {"builtin": "wine"}, "models": {"m": ["StandardScaler", "SVC"], "n": "GaussianNB"}}),
        (CLEAN.assign(site=np.repeat(list("pqrs"), 20)), {"slices": "site"}),
        (CLEAN.assign(**{name: CLEAN[name] > 0.8 for name in "xyz"}), {}),
        (CLEAN.assign(**{name: CLEAN[name] + 20 * (LABELS == "a") for name in "xyz"}), {}),
        (CLEAN, {"models": {"m": NEIGHBOURS | {"sweep": {"n_neighbors": [60]}}}}),
    ],
    ids=["plain", "iris", "wine", "mixed slices", "rows alike by chance", "easy", "no gain in a sweep"],
)
def test_a_clean_experiment_has_no_note(sandbox, table, keys):
    assert notes(sandbox, table, keys) == []


def test_doubled_rows_are_noted_until_they_are_grouped(sandbox):
    table, keys = pd.concat([CLEAN] * 2), {"split": {"folds": 4, "groups": False}}
    [note] = notes(sandbox, table, keys)
    assert "of 160 test items have a copy on the training side" in note.evidence
    assert notes(sandbox, table, mended(keys, note.fix)) == []


@pytest.mark.parametrize(
    ("grid", "wider"), [([1, 2, 10], [1, 2, 10, 50]), ([9, 46, 47], [2, 9, 46, 47]), ([1, 9, 47], None)]
)
def test_only_a_choice_at_the_edge_widens_the_grid(sandbox, grid, wider):
    table = CLEAN.assign(label=np.where(np.arange(80) % 7 == 0, SHUFFLED, LABELS))
    keys = {"models": {"m": NEIGHBOURS | {"tune": {"n_neighbors": grid}}}}
    grids = [mended(keys, note.fix)["models"]["m"]["tune"] for note in notes(sandbox, table, keys)]
    assert grids == ([{"n_neighbors": wider}] if wider else [])


def test_many_data_sets_share_one_short_note_and_replicates_one_case(sandbox):
    data = {"generate": "gaussian", "classes": 2, "per_class": [6, 7, 8, 9, 10], "replicates": 2}
    models = {"m": {"LogisticRegression": {"max_iter": 1}}}
    [note] = notes(sandbox, CLEAN, {"data": data, "models": models, "split": {"folds": 2}})
    assert note.evidence.count("stopped early") == 1
    assert "(per_class = 7) and 3 others" in note.evidence


def test_a_fix_never_repeats_a_path(sandbox):
    steps = [{"SimpleImputer": {"fill_value": "/home/me"}}, "KNeighborsClassifier"]
    [note] = notes(sandbox, CLEAN.assign(z=CLEAN.z * 1000), {"models": {"m": steps}})
    assert ("different scale" in note.title, note.fix) == (True, "")


@pytest.mark.parametrize(
    "name", ["plain", "01", "no", "null", "a: b", "#x", "[a]", 'it\'s "so"', "a\nb", "日本語", "*x*", ""]
)
def test_names_in_a_fix_are_read_back_unchanged(name):
    assert YAML(typ="safe").load(flow({name: [name]})) == {name: [name]}


def test_the_penguins_ids_are_named(sandbox, real_data):
    keys = {"data": str(real_data / "tables/messy/penguins_raw.csv"), "target": "Species"}
    [note] = notes(sandbox, CLEAN, keys | {"models": {"m": "DecisionTreeClassifier"}})
    assert "“Sample Number” looks like a row number" in note.evidence
    assert "“Individual ID” stay on one side" in sandbox.report().finding.paragraph


def test_pdfs_on_random_folds_are_flagged_for_their_publishers(sandbox, real_data):
    folder = real_data / "pdf-genres"
    data = {"path": str(folder), "metadata": str(folder / "sources.csv"), "target": "genre"}
    [note] = notes(sandbox, CLEAN, {"data": data, "slices": ["publisher"], "models": {"m": "ComplementNB"}})
    assert note.fix == "split: {folds: 4, groups: publisher}"


def test_rows_that_are_copies_to_one_feature_set_are_twins(sandbox):
    table = pd.concat([CLEAN, CLEAN]).assign(other=np.random.default_rng(0).normal(size=160))
    own = [name for name in CLEAN if name != "label"]
    found = notes(
        sandbox, table, {"features": {"own": {"columns": own}, "every": {}}, "split": {"groups": False}}
    )
    assert any("have a copy" in note.evidence for note in found)
