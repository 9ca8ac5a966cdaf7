import subprocess

import pytest
from ruamel.yaml import YAML

import reportgen
from tests.tables import blobs


def workflow_source(root):
    steps = YAML(typ="safe").load(root / ".github/workflows/pages.yml")["jobs"]["publish"]["steps"]
    return next(step["env"]["REPORTGEN_SOURCE"] for step in steps if "env" in step)


def test_awkward_names_give_a_project_that_runs_and_git_ignores_the_data(tmp_path):
    data = tmp_path / "my #1 [data]: é.csv"
    blobs(30).rename(columns={"label": 'the "kind": no'}).to_csv(data, index=False)
    reportgen.init(tmp_path, data=data, target='the "kind": no')
    assert len(reportgen.run(root=tmp_path, jobs=1)) == 7
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    listed = subprocess.check_output(
        ["git", "ls-files", "-oz", "--exclude-standard"], cwd=tmp_path, text=True
    )
    assert "manifest.json" in listed
    assert ".csv" not in listed
    assert ".cache" not in listed


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "mkdocs.yml").write_text("mine")
    (tmp_path / ".gitignore").write_text("secret")
    reportgen.init(tmp_path)
    assert (tmp_path / "mkdocs.yml").read_text() == "mine"
    assert (tmp_path / ".gitignore").read_text().startswith("secret\n")
    assert reportgen.init(tmp_path) == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("https://me:hunter2@example.org/a/reportgen@v1", "git+https://example.org/a/reportgen@v1"),
        ("git+ssh://git@example.org/a/reportgen", "git+ssh://git@example.org/a/reportgen"),
    ],
)
def test_the_workflow_installs_from_a_git_url_without_credentials(tmp_path, source, expected):
    reportgen.init(tmp_path, source=source)
    assert workflow_source(tmp_path) == expected


def test_data_among_the_pages_is_refused(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "t.csv").touch()
    with pytest.raises(reportgen.UserError, match="is published"):
        reportgen.init(tmp_path, data=tmp_path / "docs" / "t.csv")
