"""What is fitted again, and what is not."""

import importlib
import json
import os
import shutil
import sys

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import UserError
from reportgen.commands import evaluate
from reportgen.files import file_digest
from reportgen.plan import plan
from tests.tables import blobs

DESIGN = """\
data: {one: one.csv, two: two.csv}
split: {folds: 3}
models:
  nb: GaussianNB
  knn: {KNeighborsClassifier: {n_neighbors: 3}}
"""
TREE = "  tree: DecisionTreeClassifier\n"
MODULE = """
from sklearn.neighbors import KNeighborsClassifier
from constants import K

class Mine(KNeighborsClassifier):
    def __init__(self):
        super().__init__(n_neighbors=K)
"""


def fitted(sandbox, yaml=None, **options):
    return sandbox.run(yaml, **options)["fitted"].iloc[0]


def folder(sandbox):
    return sandbox.root / "experiments" / "results" / "x"


def stored(sandbox):
    return {file.name: file.read_bytes() for file in folder(sandbox).iterdir()}


def edit_in_disguise(path, old, new):
    """The size and the time stamp stay the same."""
    before = path.stat()
    path.write_text(path.read_text().replace(old, new, 1))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


@pytest.fixture
def done(sandbox):
    sandbox.write("one.csv", blobs(30, seed=1).assign(kind=list("uv") * 15))
    sandbox.write("two.csv", blobs(30, seed=2).assign(kind=list("uv") * 15))
    assert fitted(sandbox, DESIGN) == 12
    return sandbox


@pytest.fixture
def clone(done):
    """As after `git clone`: results, but no cache and no data."""
    shutil.rmtree(done.root / ".cache")
    for name in ("one.csv", "two.csv"):
        (done.root / "experiments" / name).rename(done.root / name)
    return done


@pytest.mark.parametrize("has_cache", [True, False])
@pytest.mark.parametrize(
    ("edited", "fits"),
    [
        (DESIGN, 0),
        (DESIGN + "title: New\nmetrics: [mcc]\nreport: [confusion]\nslices: kind", 0),
        (DESIGN.replace("nb:", "renamed:"), 0),
        (DESIGN.replace("n_neighbors: 3", "n_neighbors: 4"), 6),
        (DESIGN + TREE, 6),
        (DESIGN + "  k: {steps: {KNeighborsClassifier: {n_neighbors: 3}}, sweep: {p: [1]}}", 6),
        (DESIGN.replace("folds: 3", "folds: 3, repeats: 2"), 12),
        (DESIGN + "sizes: [9, all]", 12),
        (DESIGN + "metrics: [log_loss]", 12),
        (DESIGN + "seed: 1", 12),
    ],
    ids=range(10),
)
def test_only_the_affected_fits_run_and_undoing_is_free(done, edited, fits, has_cache):
    before = done.export("predictions")
    if not has_cache:
        reportgen.clean(root=done.root)
    assert fitted(done, edited) == fits
    assert fitted(done, DESIGN) == 0
    pd.testing.assert_frame_equal(done.export("predictions"), before)


def test_clean_drops_superseded_fits_but_not_results(done):
    done.run(DESIGN + "seed: 1")
    assert reportgen.clean(root=done.root) > 0
    assert (fitted(done), fitted(done, DESIGN), fitted(done, force=True)) == (0, 12, 12)


def test_an_edited_cell_counts_and_line_ends_do_not(done):
    path = done.root / "experiments" / "one.csv"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert fitted(done) == 0
    path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n"))
    assert fitted(done) == 0
    edit_in_disguise(path, ",u", ",v")
    assert fitted(done) == 6


def test_an_edit_to_a_module_that_the_users_estimator_imports_counts(done):
    done.write("mine.py", MODULE)
    constants = done.write("constants.py", "K = 1")
    assert fitted(done, DESIGN + "  mine: mine.Mine") == 6
    edit_in_disguise(constants, "1", "3")
    with pytest.raises(UserError, match="changes to module mine"):
        reportgen.render(root=done.root)
    assert fitted(done) == 6
    predicted = done.export("predictions").groupby("model", observed=True)["predicted"].agg(list)
    assert predicted["mine"] == predicted["knn"]


def test_the_metric_counts_only_for_tune(done):
    tuned = DESIGN + "  tuned: {steps: KNeighborsClassifier, tune: {n_neighbors: [1, 3]}}\n"
    assert (fitted(done, tuned), fitted(done, tuned + "metrics: [kappa]")) == (6, 6)


def test_new_library_versions_refit_all_or_nothing(done, monkeypatch):
    then = json.loads(stored(done)["manifest.json"])["versions"]
    monkeypatch.setattr(evaluate, "current_versions", lambda _: then | {"scikit-learn": "99"})
    report = done.report(DESIGN.replace("nb:", "renamed:") + "slices: kind")
    assert report.results.manifest.versions == then
    assert fitted(done, DESIGN + TREE) == 18
    assert done.report().results.manifest.versions["scikit-learn"] == "99"


def test_stored_results_serve_without_the_data(clone):
    before = stored(clone)
    result = clone.cli("run")
    assert (result.returncode, stored(clone)) == (0, before)
    assert "The data was not checked" in result.stdout
    assert fitted(clone, DESIGN.replace("  nb: GaussianNB\n", "") + "metrics: [f1]") == 0


@pytest.mark.parametrize(
    "edited", [DESIGN + TREE, DESIGN.replace("one.csv", "other.csv"), DESIGN + "slices: kind"], ids=range(3)
)
def test_without_the_data_a_change_is_an_error_and_the_old_results_stay(clone, edited):
    before = stored(clone)
    with pytest.raises(UserError, match="There is no data at"):
        clone.run(edited)
    assert stored(clone) == before


def test_one_source_can_be_refitted_while_another_is_absent(clone):
    clone.write("one.csv", blobs(30, seed=3))
    assert fitted(clone) == 6


def test_extracts_go_with_the_view_that_asked_for_them(done):
    results = done.report(DESIGN + "slices: kind\nreport: [projection]").results
    assert {"slices", "projection"} < results.manifest.files.keys()
    done.run(DESIGN)
    assert not [name for name in stored(done) if name.startswith(("slices", "projection", "variance"))]


@pytest.mark.parametrize(
    "edited", [DESIGN + TREE, DESIGN + "metrics: log_loss", DESIGN + "slices: kind"], ids=range(3)
)
def test_stale_results_are_never_shown(done, edited):
    done.write("x.yaml", edited)
    with pytest.raises(UserError, match="out of date"):
        reportgen.render(root=done.root)
    with pytest.raises(UserError, match="out of date"):
        done.export("scores")


def test_a_failed_fit_is_recorded_and_tried_again_but_a_failed_draw_is_not(done):
    draws = "  drawn: {steps: KNeighborsClassifier, sample: {draws: 3, params: {n_neighbors: [500]}}}\n"
    with pytest.warns(RuntimeWarning, match="drawn failed"):
        assert fitted(done, DESIGN + draws) == 12
    assert done.cli("run").returncode == 0
    done.write("x.yaml", DESIGN + draws + "  negative: MultinomialNB")
    for _ in range(2):
        with pytest.warns(RuntimeWarning, match="Negative values"):
            ranking = done.run().set_index("model")
        assert (ranking["fitted"] == 6).all()
        assert ranking["mean"].isna().groupby("model").all().to_dict()["negative"]
    assert b"Negative values" not in b"".join(stored(done).values())


@pytest.mark.parametrize(
    "damage",
    [lambda b: b"junk" * 50, lambda b: b[: len(b) // 2], lambda b: b[:4096] + bytes(len(b) - 4096)],
    ids=range(3),
)
def test_a_damaged_cache_is_made_again(done, damage):
    before = done.export("predictions")
    for file in (done.root / ".cache").rglob("*.*"):
        if file.is_file() and file.stat().st_size:
            file.write_bytes(damage(file.read_bytes().ljust(4096)))
    assert fitted(done, DESIGN + TREE) == 6
    after = done.export("predictions").query("model != 'tree'")
    assert after["predicted"].tolist() == before["predicted"].tolist()


@pytest.mark.parametrize("name", ["manifest", "predictions", "splits"])
def test_damaged_results_are_an_error_until_forced(done, name):
    [file] = folder(done).glob(f"{name}*")
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(UserError, match=r"are damaged.*--force"):
        done.run()
    assert fitted(done, force=True) == 12


def test_results_of_a_newer_format_ask_for_an_upgrade(done):
    edit_in_disguise(folder(done) / "manifest.json", '"format": 2', '"format": 3')
    with pytest.raises(UserError, match="Upgrade reportgen"):
        done.run()


def test_results_survive_a_checkout_with_windows_line_ends(clone):
    manifest = folder(clone) / "manifest.json"
    manifest.write_bytes(manifest.read_bytes().replace(b"\n", b"\r\n"))
    assert fitted(clone, DESIGN.replace("\n", "\r\n").encode()) == 0


def test_a_published_column_can_be_withdrawn_without_the_data(sandbox):
    data = sandbox.write("t.csv", blobs().assign(site="north", ward="seven"))
    design = "data: t.csv\nmodels: [GaussianNB]\npublish: {items: true, columns: %s}\nslices: %s"
    sandbox.run(design % ("[site, ward]", "[site, ward]"))
    data.unlink()
    results = sandbox.report(design % ("[site]", "[site]")).results
    assert {*results.table("slices")["value"], *results.table("shown")["value"]} == {"north"}


def test_an_edit_behind_a_linked_folder_is_noticed(sandbox):
    for number in range(6):
        sandbox.write(f"texts/a/{number}.txt", "apples and pears")
        edited = sandbox.write(f"elsewhere/{number}.txt", "boats and ships")
    (sandbox.root / "experiments/texts/b").symlink_to(edited.parent)
    sandbox.run("data: texts\nsplit: {folds: 2}\nmodels: [MultinomialNB]")
    edited.write_text("apples and pears")
    assert sandbox.run()["fitted"].iloc[0] == 2


def test_a_module_that_a_notebook_imported_is_read_again(sandbox, monkeypatch):
    sandbox.write("mine.py", MODULE)
    monkeypatch.syspath_prepend(sandbox.write("constants.py", "K = 160").parent)
    old = importlib.import_module("mine")
    try:
        sandbox.write("constants.py", "K =   3")
        assert sandbox.run("data: {builtin: wine}\nmodels: [mine.Mine]")["mean"].iloc[0] > 0.6
        assert sys.modules["mine"] is old
    finally:
        del sys.modules["mine"], sys.modules["constants"]


def test_data_that_is_saved_while_it_is_read_is_not_fitted(sandbox, monkeypatch):
    sandbox.write("t.csv", blobs())
    load = plan.load
    monkeypatch.setattr(plan, "load", lambda *a: sandbox.write("t.csv", blobs(20)) and load(*a))
    with pytest.raises(UserError, match="changed while it was read"):
        sandbox.run("data: t.csv\nmodels: [GaussianNB]")


def test_naming_a_sparse_column_leaves_the_fits_as_they_are(sandbox):
    rows = np.random.default_rng(0).integers(3, size=(60, 6))
    head = "".join(f"@attribute a{i} numeric\n" for i in range(6)) + "@attribute y {p,q}\n@data\n"
    lines = (
        "{" + ",".join(f"{i} {v}" for i, v in enumerate([*row, "pq"[n % 2]])) + "}\n"
        for n, row in enumerate(rows)
    )
    sandbox.write("t.arff", f"@relation t\n{head}{''.join(lines)}")
    design = "data: t.arff\nmodels: [{DecisionTreeClassifier: {max_features: 1}}]\n"
    sandbox.run(design)
    first = sandbox.export("predictions")
    sandbox.run(design + "slices: [a3]", force=True)
    pd.testing.assert_frame_equal(sandbox.export("predictions"), first)


def test_an_edited_registry_selects_other_documents(sandbox):
    names = [f"{label}/{number}.txt" for label in "ab" for number in range(4)]
    files = [sandbox.write(f"texts/{name}", f"some words of {name[0] * 3}") for name in names]
    lines = [f"{n} {file_digest(f)} http://127.0.0.1/{n}\n" for n, f in zip(names, files, strict=True)]
    sandbox.write("list.txt", "".join(lines))
    sandbox.run("data: {path: texts, download: {registry: list.txt}}\nmodels: [MultinomialNB]")
    sandbox.write("list.txt", "".join(lines[1:]))
    assert sandbox.report().results.data["texts"].items == 7
