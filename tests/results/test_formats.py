"""format-1/ holds a project as reportgen 0.1.0 stored and exported it. Its files must never be made again."""

import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import reportgen
from reportgen.targets.classes import Classes
from tests.tables import blobs

FIXTURE = Path(__file__).with_name("format-1")
NAMES = ["everything", "defaults", "published", "visits"]


@pytest.fixture
def old(sandbox):
    shutil.copytree(FIXTURE / "experiments", sandbox.root / "experiments")
    for name in ("table.csv", "texts.csv", "visits.csv"):
        (sandbox.root / "experiments" / name).unlink()
    return sandbox


def manifest(sandbox, name):
    return json.loads((sandbox.root / "experiments/results" / name / "manifest.json").read_bytes())


def assert_exports_as_then(sandbox, name):
    for table in ("splits", "predictions", "scores"):
        then = pd.read_csv(FIXTURE / "exports" / f"{name}-{table}.csv.gz")
        now = pd.read_csv(io.StringIO(sandbox.export(table, name).to_csv(index=False)))
        pd.testing.assert_frame_equal(now[then.columns], then)


@pytest.mark.parametrize("name", NAMES)
def test_format_1_builds_without_its_data_and_stays_as_it_is(old, name):
    assert (old.build(name=name) / "index.md").exists()
    assert manifest(old, name)["format"] == 1
    assert_exports_as_then(old, name)


def test_nothing_is_lost_when_format_1_is_written_as_format_2(old):
    before = old.report(name="everything")
    chosen, slices = before.results.values("chosen", before.index), before.results.table("slices")
    file = old.root / "experiments/everything.yaml"
    after = old.report(file.read_text().replace(", {projection: {where: {data: three}}}", ""), "everything")
    assert manifest(old, "everything")["format"] == 2
    assert_exports_as_then(old, "everything")
    assert len(chosen) == 16 and after.results.values("chosen", after.index) == chosen
    pd.testing.assert_frame_equal(after.results.table("slices"), slices)
    status = ["fits", "failed", "unconverged", "failure", "key"]
    assert after.results.index[status].astype(str).equals(before.results.index[status].astype(str))


def test_results_hold_the_resolved_experiment_without_private_values(sandbox):
    sandbox.write("path.csv", blobs())
    sandbox.run("data: path.csv")
    resolved = manifest(sandbox, "x")["experiment"]
    assert resolved["metrics"] == ["accuracy", "balanced_accuracy", "f1"]
    assert resolved["models"]["tree"]["steps"] == [{"name": "DecisionTreeClassifier", "args": {}}]
    assert (resolved["data"]["path"]["split"]["folds"], resolved["data"]["path"]["path"]) == (10, "…")


def test_other_defaults_leave_stored_results_usable_without_the_data(sandbox, monkeypatch):
    data = sandbox.write("t.csv", blobs().assign(site="north"))
    before = sandbox.run("data: t.csv\nsplit: {folds: 2}\nslices: site")
    data.unlink()
    monkeypatch.setattr(Classes, "default_models", staticmethod(lambda sparse: {"other": "SVC"}))
    monkeypatch.setattr(Classes, "default_metrics", staticmethod(lambda experiment: ["log_loss"]))
    after = sandbox.run("data: t.csv\nsplit: {folds: 2}")
    pd.testing.assert_frame_equal(after.drop(columns="fitted"), before.drop(columns="fitted"))
    assert "Random forest" in (reportgen.render(root=sandbox.root)[0] / "index.md").read_text()


def test_with_the_data_only_what_a_new_default_changes_is_fitted_again(sandbox):
    shutil.copytree(FIXTURE / "experiments", sandbox.root / "experiments")
    said = sandbox.cli("run", "defaults", "visits").stdout
    assert "defaults: nothing to fit" in said and "visits: 3 fits" in said
    assert "a default has changed: rows with the same “patient” stay on one side" in said
    assert sandbox.cli("run", "defaults", "visits").stdout.count("nothing to fit") == 2
