from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from reportgen.spec.json_schema import schema

EXPERIMENTS = sorted((Path(__file__).parents[2] / "experiments").glob("**/*.yaml"))


@pytest.fixture(scope="module")
def validator():
    Draft202012Validator.check_schema(schema())
    return Draft202012Validator(schema())


@pytest.mark.parametrize("file", EXPERIMENTS, ids=lambda file: file.stem)
def test_the_shipped_experiments_are_valid(validator, file):
    assert [error.message for error in validator.iter_errors(YAML(typ="safe").load(file))] == []


@pytest.mark.parametrize(
    "text",
    [
        "titel: x",
        "metrics: [acuracy]",
        "split: {folds: three}",
        "data: {path: a.csv, drpo: x}",
        "data: {a: {path: a.csv, drpo: x}}",
        "models: {m: {steps: SVC, swep: {C: [1]}}}",
        "report: [{table: {row: model}}]",
    ],
)
def test_an_editor_sees_mistakes(validator, text):
    assert not validator.is_valid(YAML(typ="safe").load(text))
