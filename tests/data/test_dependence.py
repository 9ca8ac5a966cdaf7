"""Subjects, copies and drift, on labels that are random: any score above chance is a leak."""

import numpy as np
import pandas as pd
import pytest

from reportgen import UserError
from tests.tables import blobs, prices

TREE = "data: t.csv\nmetrics: balanced_accuracy\nmodels: {m: DecisionTreeClassifier}\n"
PEOPLE = np.repeat(np.arange(80), 5)


def visits(labels=None):
    """Five rows for each of 80 people, which lie close together."""
    random = np.random.default_rng(0)
    values = (random.normal(size=(80, 4))[PEOPLE] + random.normal(0, 0.02, (400, 4))).round(4)
    labels = random.choice(["ill", "well"], 80) if labels is None else labels
    return pd.DataFrame(values, columns=list("abcd")).assign(label=labels[PEOPLE])


def survey(rows=300, questions=12):
    random = np.random.default_rng(1)
    answers = pd.DataFrame(random.choice(["yes", "no"], (rows, questions))).add_prefix("q")
    return answers.assign(label=np.where(random.random(rows) < 0.15, "ill", "well"))


def crossing(sandbox, groups):
    """How many groups are on both sides of some split."""
    splits = sandbox.export("splits").assign(group=lambda rows: np.asarray(groups)[rows["item"]])
    return int((splits.groupby(["repeat", "fold", "group"])["role"].nunique() > 1).sum())


def score(report):
    return report.headline.models[0].mean


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("patient_id", [f"P{n:03}" for n in PEOPLE]),
        ("subject#", PEOPLE + 1),
        ("patient", PEOPLE * 37),
        ("speakerID", [f"s{n}" for n in PEOPLE]),
        ("doc", [f"{n}.txt" for n in PEOPLE]),
        ("whence", [f"w{n}" for n in PEOPLE]),
        ("whence", PEOPLE),
    ],
)
def test_subjects_stay_on_one_side_and_are_no_feature(sandbox, name, values):
    sandbox.write("t.csv", visits().assign(**{name: values}))
    report = sandbox.report(TREE)
    assert crossing(sandbox, PEOPLE) == 0 and score(report) < 0.65
    assert [column.name for column in report.results.data["t"].columns if not column.left_out] == list("abcd")
    assert f"Rows with the same “{name}” stay on one side" in report.finding.paragraph
    assert score(sandbox.report(TREE + "split: {groups: false}")) > 0.9


def test_terminal_and_methods_say_so_for_any_drawn_split_and_for_numbers(sandbox):
    sandbox.write("t.csv", visits(np.arange(80) / 7).assign(patient=PEOPLE))
    sandbox.write("x.yaml", "data: t.csv\nmodels: [Ridge]\nsplit: {method: holdout, repeats: 2}")
    for text in (
        sandbox.cli("check").stdout,
        sandbox.cli("build").stdout,
        (sandbox.root / "docs/results/x/methods.md").read_text(encoding="utf-8"),
    ):
        assert "ows with the same “patient” stay on one side" in text
    assert crossing(sandbox, PEOPLE) == 0


def test_the_patients_of_the_pbc_trial_stay_on_one_side(sandbox, real_data):
    path = real_data / "applied/pbc-visits.csv"
    report = sandbox.report(f"data: {path}\ntarget: outcome\nmodels: [GaussianNB]")
    assert crossing(sandbox, pd.read_csv(path)["patient"]) == 0
    assert "“patient” stay on one side" in report.finding.paragraph


def test_documents_within_authors_are_grouped_by_author(sandbox):
    sandbox.write("t.csv", visits().assign(doc=PEOPLE, author=PEOPLE // 4))
    sandbox.run(TREE)
    assert crossing(sandbox, PEOPLE // 4) == 0


@pytest.mark.parametrize(
    "columns",
    [
        {"subject": np.resize(["maths", "physics", "art", "music"], 400)},
        {"patient": PEOPLE, "speaker": np.arange(400) % 20},
        {"income": np.random.default_rng(0).integers(10_000, 90_000, 80)[PEOPLE]},
    ],
    ids=["words", "crossed", "perhaps a measurement"],
)
def test_a_doubt_stops_the_run_and_names_the_choice(sandbox, columns):
    sandbox.write("t.csv", visits().assign(**columns))
    with pytest.raises(UserError, match=rf"groups: '({'|'.join(columns)})'.*groups: false"):
        sandbox.run(TREE)
    assert sandbox.run(TREE + "split: {groups: false}")["fitted"].iloc[0] == 10


def copied():
    noise, answers = visits().iloc[::5], survey()
    twice = pd.concat([noise, noise])
    return {
        "twice": twice,
        "with a batch": twice.assign(export=["jan"] * 80 + ["feb"] * 80),
        "with a stamp": twice.assign(stamp=np.arange(160) / 7),
        "answers twice": pd.concat([answers, answers]),
        "oversampled": pd.concat([answers, *[answers.query("label == 'ill'")] * 5]),
    }


@pytest.mark.parametrize("name", copied())
def test_copies_stay_on_one_side(sandbox, name):
    sandbox.write("t.csv", table := copied()[name])
    report = sandbox.report(TREE)
    assert crossing(sandbox, table.index) == 0 and score(report) < 0.65
    assert "Copies of a row stay on one side" in report.finding.paragraph


def ordinary():
    random, table = np.random.default_rng(2), blobs(600, "ab")
    towns = random.integers(30, size=600)
    return {
        "three questions": survey(questions=3),
        "eight questions": survey(1000, questions=8),
        "coarse measurements": table.round(0),
        "one-hot": pd.get_dummies(table[list("xyz")].round(0).astype(str), dtype=int).assign(
            label=table["label"]
        ),
        "a stray twin": pd.concat([table[:150], table[:2]]),
        "a town and its size": table.assign(town=[f"t{n}" for n in towns], size=1000 + 17 * towns),
        "a threshold": table.assign(age=20 + towns, label=np.where(towns > 12, "old", "young")),
        "a formula": prices(600).assign(dose=towns, label=towns**2 / 7),
        "a date": table.assign(date=pd.date_range("2020-01-01", periods=600)),
        "sorted by class": table.sort_values("label").assign(
            date=random.choice(pd.date_range("2020-01-01", periods=25), 600)
        ),
    }


@pytest.mark.parametrize("name", ordinary())
def test_ordinary_tables_are_left_alone(read, tmp_path, name):
    ordinary()[name].to_csv(tmp_path / "t.csv", index=False)
    dataset = read(tmp_path / "t.csv")
    assert (dataset.groups, dataset.subject) == (None, "")


@pytest.mark.parametrize(
    "times", [pd.date_range("1990-01-01", periods=300), np.arange(1700, 2000)], ids=["dates", "years"]
)
@pytest.mark.parametrize("problem", ["classification", "regression"])
def test_neighbours_in_time_need_a_method(sandbox, times, problem):
    walks = np.random.default_rng(0).normal(size=(300, 3)).cumsum(axis=0)
    label = walks[:, 2] if problem == "regression" else np.arange(300) // 25 % 2
    sandbox.write(
        "t.csv",
        pd.DataFrame({"a": walks[:, 0], "b": walks[:, 1], "year": times, "label": label}).sample(frac=1),
    )
    keys = f"data: t.csv\nmodels: [DecisionTree{'Regressor' if problem == 'regression' else 'Classifier'}]\n"
    for split in ("", "split: {folds: 5}", "split: {test_size: 0.2}"):
        with pytest.raises(UserError, match=r"method: time, column: 'year'.*method: kfold"):
            sandbox.run(keys + split)
    for split in ("kfold", "{method: time, column: year}"):
        assert sandbox.run(f"{keys}split: {split}")["fitted"].iloc[0] == 10


def leaks():
    people, answers = visits().assign(part=np.resize(["fit", "fit", "test"], 400)), blobs(200, "ab", spread=9)
    twice = pd.concat([people[::5].assign(part="fit"), people[::5].assign(part="test")])
    boat = np.where((answers["label"] == "a") ^ (answers.index < 3), answers.index % 23, np.nan)
    fixed = "split: {column: part, train: fit, test: test}"
    return {
        "100% of the test items share their “patient” with a training item": (
            people.assign(patient=PEOPLE),
            fixed,
        ),
        "100% of the test items have a copy among the training items": (twice, fixed),
        "the column “fee” alone predicts the class of 100%": (answers.assign(fee=answers["label"] + "!"), ""),
        "whether “boat” is empty predicts the class of 98%": (answers.assign(boat=boat), ""),
    }


@pytest.mark.parametrize("clause", leaks())
def test_a_leak_that_cannot_be_prevented_is_in_the_findings_own_sentence(sandbox, clause):
    table, split = leaks()[clause]
    sandbox.write("t.csv", table)
    sandbox.write("x.yaml", TREE + split)
    terminal, sentence = sandbox.cli("build").stdout, sandbox.report().finding.sentence
    assert f"; however, {clause}" in sentence and sentence in terminal
    assert "however, " in (sandbox.root / "docs/results/index.md").read_text(encoding="utf-8")
