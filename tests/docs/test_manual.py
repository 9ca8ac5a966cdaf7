"""The manual's examples work as they are printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from reportgen import limits
from reportgen.fitting.validation import estimator_mistakes
from reportgen.spec.json_schema import schema
from reportgen.spec.load import load
from tests.docs import keys
from tests.tables import blobs

ROOT = Path(__file__).parents[2]
PAGES = [
    ROOT / "README.md",
    *(
        page
        for page in sorted(ROOT.glob("docs/**/*.md"))
        if "results" not in page.parent.parts[len(ROOT.parts) :]
    ),
]
BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```$', re.DOTALL | re.MULTILINE)
GIT = {f"GIT_{role}_{what}": "test" for role in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def write_the_readers_data(sandbox):
    random, rows = np.random.default_rng(0), []
    for number in range(36):
        genre = ["academic", "news"][number % 2]
        words = random.choice(f"the of and in that we said {genre} {genre}s".split(), 40)
        sandbox.write(f"data/texts/{genre}/{number}.txt", " ".join(words))
        rows.append(
            [
                f"{genre}/{number}.txt",
                f"author {number % 5}",
                ["English poetry", "Sermons; Sin", ""][number % 3],
            ]
        )
    sandbox.write("data/texts.csv", pd.DataFrame(rows, columns=["file", "author", "subjects"]))
    header = "@relation flowers\n" + "".join(f"@attribute {name} numeric\n" for name in "xyz")
    sandbox.write(
        "data/flowers.arff",
        f"{header}@attribute kind {{a,b,c}}\n@data\n{blobs().to_csv(index=False, header=False)}",
    )


def test_the_key_reference_is_that_of_the_schema():
    assert keys.PAGE.read_text(encoding="utf-8") == keys.page(), "Run python -m tests.docs.keys"


def test_the_limits_are_those_of_the_code():
    text = (ROOT / "docs/reference/limits.md").read_text(encoding="utf-8")
    for name, limit in vars(limits).items():
        if name.isupper() and name != "GIB":
            assert any(
                form in text for form in (f"{limit:,}", f"{limit / 2**30:g} GiB", f"{limit / 2**20:g} MiB")
            ), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_loose_examples_are_valid(sandbox, page):
    validator = Draft202012Validator(schema())
    for text in (text for language, _, text in blocks(page) if language == "yaml"):
        content = YAML(typ="safe").load(text)
        assert [error.message for error in validator.iter_errors(content)] == []
        if "my_models" not in text and content.keys() & {"data", "scores"}:
            assert list(estimator_mistakes(load(sandbox.write("x.yaml", text)))) == []


@pytest.mark.parametrize(
    "page", [p for p in PAGES if any(title for _, title, _ in blocks(p))], ids=lambda page: page.stem
)
def test_following_a_page_gives_a_report(sandbox, page):
    """Blocks with a title are files, and `sh` and `python` blocks are run, in order."""
    environment = (
        os.environ | GIT | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    )
    if page.stem != "tutorial":
        write_the_readers_data(sandbox)
    for language, title, text in [*blocks(page), ("sh", "", "reportgen build --strict")]:
        if title:
            sandbox.write(f"../{title}", text)
        elif command := {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}.get(language):
            result = subprocess.run(
                [*command, text], cwd=sandbox.root, env=environment, capture_output=True, text=True
            )
            assert result.returncode == 0, text + result.stdout + result.stderr
    assert len(list(sandbox.root.glob("docs/results/*/index.md"))) == len(
        list(sandbox.root.glob("experiments/*.yaml"))
    )
