import functools
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
import vl_convert

import reportgen
from reportgen.commands.render import open_report
from reportgen.project import Project

vl_convert.javascript_bundle = functools.cache(vl_convert.javascript_bundle)  # It takes seconds.


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("REPORTGEN_TEST_DATA"):
        pytest.skip("REPORTGEN_TEST_DATA does not name the folder with the real corpora")
    return Path(os.environ["REPORTGEN_TEST_DATA"]).resolve()


@dataclass
class Sandbox:
    """A whole project in a folder. Its experiment is named `x` unless a test says otherwise."""

    root: Path

    def write(self, name, content):
        """A file in experiments/: text, bytes, or a DataFrame as CSV."""
        path = self.root / "experiments" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if hasattr(content, "to_csv"):
            content = content.to_csv(index=False)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return path

    def run(self, yaml=None, name="x", **options):
        """The ranking. Its column `fitted` says how many fits were made."""
        if yaml is not None:
            self.write(f"{name}.yaml", yaml)
        return reportgen.run(name, root=self.root, **{"jobs": 1} | options)

    def build(self, yaml=None, name="x"):
        """The folder of the pages."""
        self.run(yaml, name)
        return reportgen.render(name, root=self.root)[0]

    def report(self, yaml=None, name="x"):
        self.run(yaml, name)
        return open_report(Project(self.root), self.root / "experiments" / f"{name}.yaml")

    def export(self, table, name="x"):
        return reportgen.export(name, table, root=self.root)

    def cli(self, *arguments, **options):
        command = [sys.executable, "-m", "reportgen", *arguments]
        return subprocess.run(command, cwd=self.root, capture_output=True, text=True, **options)


@pytest.fixture
def sandbox(tmp_path):
    return Sandbox(tmp_path)


@pytest.fixture(scope="session")
def new_sandbox(tmp_path_factory):
    """For fixtures of a wider scope."""
    return lambda: Sandbox(tmp_path_factory.mktemp("project"))
