import io
import subprocess
import sys

import pandas as pd
import pytest

from tests.tables import blobs

SMALL = "data: t.csv\nsplit: {folds: 3}\nmodels: {nb: GaussianNB}\n"
COLUMNS = {
    "splits": "data task size repeat fold item role",
    "predictions": "data task features model params size repeat fold item truth predicted score",
    "scores": "data task features model params size repeat metric class value",
    "fold_scores": "data task features model params size repeat fold metric class value",
    "comparisons": "data task size metric a b test statistic p p_adjusted difference low high",
    "ranking": "data task metric features model mean low high among_best",
}


@pytest.fixture(scope="module")
def built(new_sandbox):
    sandbox = new_sandbox()
    sandbox.write("t.csv", blobs(30, ["[red]", "=1+1"]))
    sandbox.write("x.yaml", SMALL)
    sandbox.write("y.yaml", SMALL)
    assert sandbox.cli("build").returncode == 0
    return sandbox


def pages(sandbox):
    return {path: path.stat().st_mtime_ns for path in (sandbox.root / "docs").rglob("*") if path.is_file()}


def test_an_idle_build_fits_nothing_touches_nothing_and_imports_nothing_heavy(built):
    before = pages(built)
    command = [sys.executable, "-X", "importtime", "-m", "reportgen", "build"]
    result = subprocess.run(command, cwd=built.root, capture_output=True, text=True)
    assert result.stdout.count("nothing to fit") == 2
    assert "accuracy" in result.stdout
    assert pages(built) == before
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert not imported & {"numpy", "pandas", "reportgen.spec", "sklearn", "altair"}


def test_a_new_title_leaves_the_other_experiments_pages_alone(built):
    before = pages(built)
    built.write("y.yaml", SMALL + "title: Another")
    assert built.cli("build").stdout.count("nothing to fit") == 2
    changed = {path.parent.name for path, time in pages(built).items() if before.get(path) != time}
    assert changed == {"y", "results"}


@pytest.mark.parametrize("table", COLUMNS)
def test_export_has_the_documented_columns(built, table):
    exported = pd.read_csv(io.StringIO(built.cli("export", "x", table).stdout))
    assert exported.columns.tolist() == COLUMNS[table].split()
    assert len(exported)
    assert table == "ranking" or exported["size"].isna().all()


def test_check_shows_columns_classes_and_fits_as_typed(built):
    output = built.cli("check", "x").stdout
    assert all(text in output for text in ("3 fits", "[red] (15)", "=1+1 (15)", "number"))


def test_a_failed_fit_fails_run_but_only_a_strict_build(sandbox):
    sandbox.write("t.csv", blobs(30))
    sandbox.write("x.yaml", "data: t.csv\nsplit: {folds: 2}\nmodels: [GaussianNB, MultinomialNB]")
    results = [sandbox.cli(*command) for command in (["run"], ["build"], ["build", "--strict"])]
    assert [result.returncode for result in results] == [1, 0, 1]
    assert all("Negative values" in result.stderr and "FAILED" in result.stderr for result in results)


def test_a_mistake_exits_with_2_and_the_other_experiments_still_run(sandbox):
    sandbox.write("t.csv", blobs(30))
    sandbox.write("a.yaml", SMALL + "metrics: acuracy")
    sandbox.write("b.yaml", SMALL)
    result = sandbox.cli("run")
    assert result.returncode == 2
    assert (
        result.stderr == "experiments/a.yaml:4: metrics: 'acuracy' is not known. Did you mean 'accuracy'?\n"
    )
    assert "b: 3 fits" in result.stdout


def test_many_data_sets_get_one_ranking_in_the_terminal(sandbox):
    sandbox.write("s.csv", "data,steady,lucky\na,0.8,0.9\nb,0.8,0.1\nc,0.8,0.9\nd,0.8,0.9\n")
    sandbox.write("x.yaml", "scores: s.csv")
    lines = [line.split() for line in sandbox.cli("run").stdout.splitlines()]
    assert lines[3:5] == [["steady", "0.800"], ["lucky", "0.700"]]
