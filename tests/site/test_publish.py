import gzip
import html
import shutil
import subprocess
import sys

import pandas as pd
import pytest

import reportgen
from reportgen.site.methods import page as downloads

IRIS = """
data: {builtin: iris}
split: {folds: 2}
models: [GaussianNB]
report: []
"""


def stamps(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*") if file.is_file()}


def text(page):
    return html.unescape(page.read_text(encoding="utf-8"))


def test_only_pages_with_content_exist(sandbox):
    pages = sandbox.build(IRIS.replace("[]", "[confusion]"))
    assert {page.name for page in pages.glob("*.md")} == {"index.md", "per-class.md", "methods.md"}
    sandbox.build(IRIS)
    assert {page.name for page in pages.glob("*.md")} == {"index.md", "methods.md"}


def test_home_and_summary_state_the_finding_and_summary_the_notes(sandbox):
    pages = sandbox.build(IRIS.replace("GaussianNB", "DummyClassifier") + "description: My *own* words.")
    report = sandbox.report()
    assert report.finding.sentence in text(pages.parent / "index.md")
    assert report.notes
    for words in ["My *own* words.", report.finding.sentence, *(note.title for note in report.notes)]:
        assert words in text(pages / "index.md")


def test_rendering_again_without_the_cache_touches_nothing(sandbox):
    pages = sandbox.build(IRIS).parent
    before = stamps(pages)
    shutil.rmtree(sandbox.root / ".cache")
    reportgen.render("x", root=sandbox.root)
    assert stamps(pages) == before


def test_a_renamed_experiment_loses_its_pages_but_not_its_results_or_hand_written_files(sandbox):
    old = sandbox.build(IRIS)
    (old / "mine.md").write_text("# Mine")
    (sandbox.root / "experiments" / "x.yaml").unlink()
    shutil.rmtree(sandbox.root / ".cache")
    new = sandbox.build(IRIS, name="Tom's 日本語")
    assert [file.name for file in old.iterdir()] == ["mine.md"]
    assert (sandbox.root / "experiments" / "results" / "x" / "manifest.json").exists()
    assert f"({new.name}/index.md)" in text(new.parent / "index.md")
    assert "(x/index.md)" not in text(new.parent / "index.md")
    assert """reportgen verify 'Tom'"'"'s 日本語'""" in text(new / "methods.md")


def test_a_project_overrides_templates_and_assets(sandbox):
    pages = sandbox.build(IRIS)
    (sandbox.root / "site_templates").mkdir()
    (sandbox.root / "site_templates" / "summary.md").write_text("Only {{ title }}")
    (sandbox.root / "site_templates" / "reportgen.css").write_text("body {}")
    sandbox.build()
    assert (text(pages / "index.md"), text(pages.parent / "reportgen.css")) == ("Only X", "body {}")


@pytest.mark.parametrize("items", [False, True])
def test_single_items_are_offered_only_if_published(sandbox, items):
    pages = sandbox.build(f"{IRIS}publish: {{items: {items}}}")
    assert [(pages / f"{table}.csv").exists() for table in ["predictions", "splits"]] == [items, items]
    assert list(pd.read_csv(pages / "scores.csv").value) == pytest.approx(
        list(sandbox.export("scores").value)
    )


def test_a_large_download_is_compressed_without_a_time_stamp(sandbox, monkeypatch):
    monkeypatch.setattr(downloads, "LARGEST_PLAIN", 3000)
    pages = sandbox.build(IRIS + "publish: {items: true}")
    packed = (pages / "predictions.csv.gz").read_bytes()
    assert packed[4:8] == bytes(4)
    assert gzip.decompress(packed).count(b"\n") == 1 + 2 * 150
    assert not (pages / "predictions.csv").exists()


def test_the_home_page_needs_no_heavy_import(sandbox):
    sandbox.build(IRIS)
    script = """
import pathlib, sys
from reportgen.project import Project
from reportgen.site.publish import render_home
render_home(Project(pathlib.Path()), ["x"])
print(*{"pandas", "altair", "sklearn"} & set(sys.modules), end="")
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=sandbox.root) == b""
    assert "BSD-3-Clause" in text(sandbox.root / "docs" / "results" / "vega.js")[:1000]
