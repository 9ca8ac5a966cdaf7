"""The shipped studies: their stored results, and cut-down runs on the real corpora."""

import shutil
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import reportgen
from reportgen.commands.render import open_report
from reportgen.project import Project

ROOT = Path(__file__).parents[1]
STUDIES = ["reuters-learning-curve", "genre-features", "classifier-defaults", "early-print-genres"]


@pytest.fixture
def corpora(sandbox, real_data):
    shutil.copytree(ROOT / "experiments" / "sources", sandbox.root / "experiments" / "sources")
    (sandbox.root / "experiments" / "data").symlink_to(real_data)
    return sandbox


def study(name):
    return YAML(typ="safe").load(ROOT / "experiments" / f"{name}.yaml")


def run(sandbox, content):
    yaml = YAML(typ="safe")
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(content, sandbox.write("x.yaml", ""))
    pages = sandbox.build()
    assert not any("No results match" in page.read_text() for page in pages.glob("*.md"))
    return sandbox.export("scores")


def assert_like_the_stored(scores, name, expected_rows):
    """A cut-down study has the same splits, so its scores are among the stored ones."""
    stored = reportgen.export(name, "scores", root=ROOT)
    both = scores.merge(stored, on=[column for column in scores if column != "value"])
    assert len(both) >= expected_rows
    assert (both["value_x"] - both["value_y"]).abs().mean() < 0.01


@pytest.mark.parametrize("name", STUDIES)
def test_the_stored_results_answer_to_the_experiment_file(name):
    report = open_report(Project(ROOT), ROOT / "experiments" / f"{name}.yaml")
    assert not report.results.index["failed"].any()


def test_the_stored_results_are_small():
    files = [file for name in STUDIES for file in (ROOT / "experiments" / "results" / name).iterdir()]
    assert sum(file.stat().st_size for file in files) < 10_000_000


def test_the_full_sized_study_is_valid(sandbox):
    shutil.copy(ROOT / "experiments/large/classifier-defaults-full.yaml", sandbox.write("x.yaml", ""))
    assert "valid, " in sandbox.cli("check").stdout


def test_genre_features_cut_down(corpora):
    content = study("genre-features")
    del content["models"]["forest"]
    assert_like_the_stored(run(corpora, content), "genre-features", 500)


def test_early_print_genres_cut_down(corpora):
    content = study("early-print-genres")
    content["split"]["repeats"] = 1
    content["features"]["topics"]["data"] = ["p5"]
    assert_like_the_stored(run(corpora, content), "early-print-genres", 200)


def test_classifier_defaults_cut_down(sandbox):
    content = study("classifier-defaults")
    content["data"]["clouds"] |= {"dimensions": [2, 10], "replicates": 2}
    for model in content["models"].values():
        model.get("sample", {})["draws"] = 2
    scores = run(sandbox, content)
    assert_like_the_stored(scores, "classifier-defaults", 150)


def test_a_linear_svm_is_near_the_published_break_even_points(corpora):
    """Joachims (2002), reprinted in Manning, Raghavan and Schütze, Introduction to Information Retrieval."""
    ranking = corpora.run("""
        data: {path: data/reuters21578, format: reuters, where: {topics_flag: YES}}
        target: topics
        tasks: {one_vs_rest: [earn, acq, grain, crude]}
        split: {column: lewis_split, train: TRAIN, test: TEST}
        models: {svm: [{TfidfVectorizer: {sublinear_tf: true, stop_words: english}}, LinearSVC]}
        metrics: break_even
    """)
    ours = ranking.query("model == 'svm'").set_index("task")["mean"].to_dict()
    assert ours == pytest.approx({"earn": 0.982, "acq": 0.956, "grain": 0.931, "crude": 0.894}, abs=0.03)


def test_the_studies_mix_with_no_new_code(corpora):
    pages = corpora.build("""
        data: data/eebo-tcp/p5
        target: subjects
        tasks: {one_vs_rest: {Sermons: "*sermon*"}}
        features:
          markup: {column: markup, steps: [{TagNgrams: {collapse_runs: true}}]}
          style: {column: text, steps: [CommonWords]}
        models:
          svm: {steps: [MaxAbsScaler, {SVC: {kernel: linear}}], sweep: {C: [0.01, 10]}}
        split: {method: holdout, repeats: 2}
        sizes: [4, 20, all]
    """)
    assert {"training-size.md", "parameters.md"} <= {page.name for page in pages.iterdir()}
    scores = corpora.export("scores").query("model == 'svm' and metric == 'accuracy'")
    assert len(scores) == 2 * 3 * 3 * 2
    curve = scores.query("params == '{}'").groupby("size", dropna=False)["value"].mean()
    assert curve.iloc[-1] > max(curve.iloc[0], 0.8)
