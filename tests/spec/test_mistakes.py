import pytest

import reportgen
from reportgen import UserError
from reportgen.spec.load import load

IRIS = "data: {builtin: iris}\n"


def mistakes(sandbox, yaml):
    with pytest.raises(UserError) as caught:
        sandbox.run(yaml)
    assert not (sandbox.root / "experiments" / "results" / "x").exists()
    return [line.partition("x.yaml:")[2] for line in str(caught.value).splitlines()]


def test_all_mistakes_come_at_once_with_lines_and_suggestions(sandbox):
    found = mistakes(
        sandbox,
        """\
        data: {builtin: iris}
        models:
          a: LogisticRegresion
          b: {SVC: {c: 1}}
          c:
            steps: [StandardScaler, {SVC: {kernel: liner}}]
            sweep: {gama: [1]}
            features: [automatc]
        metrics: [acuracy]
        split: {folds: three}
        titel: A study
        """,
    )
    expected = [
        "'LogisticRegression'",
        "'C'",
        "'linear'",
        "'gamma'",
        "'automatic'",
        "'accuracy'",
        "whole number",
        "'title'",
    ]
    assert [line.partition(":")[0] for line in found] == ["3", "4", "6", "7", "8", "9", "10", "11"]
    assert all(word in line for word, line in zip(expected, found, strict=True)), found


@pytest.mark.parametrize(
    ("yaml", "message"),
    [
        (IRIS + "models:\n  svm: SVC\n  svm: GaussianNB", "lines 3 and 4"),
        (IRIS + "models: {m: os.system}", "not an estimator"),
        (IRIS + "models: {m: [{FunctionTransformer: {func: os.system}}, SVC]}", "no estimator"),
        (IRIS + "models: {m: LinearRegression}", "not a classifier"),
        (IRIS + "models: {m: [SVC, GaussianNB]}", "only be the last step"),
        (IRIS + "models: {m: nowhere.Model}", "No module named"),
        (IRIS + "models: {m: VotingClassifier}", "needs the argument 'estimators'"),
        (
            IRIS + "models: {m: {BaggingClassifier: {estimator: {SVC: {kernel: liner}}}}}",
            "Did you mean 'linear'",
        ),
        (IRIS + "models: {m: {steps: SVC, tune: {PCA.n_components: [1]}}}", "no step 'PCA'"),
        (IRIS + "models: {m: {steps: SVC, sweep: {C: [1, -1]}}}", "Got -1"),
        (IRIS + "models: {m: {steps: SVC, sweep: {C: [1]}, vary_on: {dimensions: 2}}}", "No data set has"),
        (IRIS + "models: {m: {steps: SVC, swep: {C: [1]}}}", "Did you mean 'sweep'"),
        (IRIS + "models: {baseline: SVC}", "Choose another"),
        (IRIS + "features: {a: {union: [b]}, b: {union: [a]}}", "contains itself"),
        (IRIS + "features: {a: {columns: [sepal length]}}", "Did you mean 'sepal length (cm)'"),
        (IRIS + "features: {a: {column: label}}", "is the target"),
        (IRIS + "features: {a: TfidfVectorizer}", "one column of text"),
        (IRIS + "split: {method: holdout, folds: 3}", "belongs to `method: kfold`"),
        (IRIS + "split: {repeats: 1000000000}", "limit is 10,000,000"),
        (IRIS + "sizes: [ten]", "not a size"),
        (IRIS + "report: [tabel]", "Did you mean 'table'"),
        (IRIS + "title: a: b", "put quotes around"),
        (IRIS + "models:\n\tm: SVC", "not tabs"),
        ("data: {builtin: breast_cancer}\npositive: bening", "Did you mean 'benign'"),
        ("data: {builtin: breast_cancer}\nmetrics: sensitivity", "'benign' and 'malignant'"),
        ("data: {generate: gaussian, dimension: 2}", "Did you mean 'dimensions'"),
        ("data: {generate: gaussian, replicates: 100000}", "limit is 10,000"),
        ("data: {a: {path: a.csv, drpo: x}}", "Did you mean 'drop'"),
        ("data: nowhere.csv", "no data at nowhere.csv"),
        ("", "Name the data"),
        ("- a list", "a mapping of keys"),
        ("a: &a [*a]", "deeper than the limit"),
        ("a: " + "[" * 2000, "deeper than the limit"),
        (
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20)),
            "limit of 200,000",
        ),
        ("#" * 2**21, "limit of 1 MiB"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named_before_any_fit(sandbox, yaml, message):
    [found] = mistakes(sandbox, yaml)
    assert message in found


def test_names_stay_as_typed_and_arguments_are_typed(sandbox):
    text = """
        data: {path: t.csv, where: {flag: YES, code: [01, 1.10]}, classes: {no: true, 010: None}}
        positive: 01
        models: {1: {SVC: {C: 1e-3, probability: false, gamma: '1', class_weight: None}}}
    """
    experiment = load(sandbox.write("x.yaml", text))
    source = experiment.sources["t"]
    assert (source.positive, source.where) == ("01", {"flag": ["YES"], "code": ["01", "1.10"]})
    assert source.classes == {"no": "true", "010": "None"}
    assert experiment.models["1"].steps[0].args == {
        "C": 0.001,
        "probability": False,
        "gamma": "1",
        "class_weight": None,
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(sandbox, encoding):
    text = "title: Les données de l’été à Zürich\r\ndata: data\\t.csv\r\n"
    experiment = load(sandbox.write("x.yaml", text.encode(encoding)))
    assert (experiment.title, experiment.data["t"].path) == ("Les données de l’été à Zürich", "data/t.csv")


def test_an_unknown_experiment_suggests_a_known_one(sandbox):
    sandbox.write("penguins.yaml", IRIS)
    with pytest.raises(UserError, match="Did you mean 'penguins'"):
        reportgen.run("pengins", root=sandbox.root)


def test_two_experiments_can_not_share_a_name(sandbox):
    sandbox.write("x.yml", IRIS)
    with pytest.raises(UserError, match="would share their results"):
        sandbox.run(IRIS)


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ("models: {svm: SVC(C=10)}", "{SVC: {C: 10}}"),
        ("models: [StandardScaler, SVC]", "name: [StandardScaler, SVC]"),
        ("models: [{name: svm, steps: [SVC]}]", "svm: {steps: [SVC]}"),
        ("models:\n  svm:\n    - SVC\n    tune: {C: [1, 2]}", "under `steps`"),
        ("metrics: accuracy, f1", "[accuracy, f1]"),
        ("features: {none: {}}", "Choose another"),
        ("models: {m: {steps: LogisticRegression, sweep: {solver: [/home/me/x]}}}", "they are published"),
        ("split: 5", "{folds: 5}"),
    ],
)
def test_a_habit_from_elsewhere_is_shown_the_way(sandbox, keys, advice):
    assert advice in mistakes(sandbox, IRIS + keys)[-1]
