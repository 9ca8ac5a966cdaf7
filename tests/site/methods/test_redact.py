import pytest
from ruamel.yaml import YAML

from reportgen.spec import private
from reportgen.spec.document import as_yaml, read_document


@pytest.fixture
def public(tmp_path):
    def public(text):
        (tmp_path / "x.yaml").write_text(text, encoding="utf-8")
        return as_yaml(private.public(read_document(tmp_path / "x.yaml").content))

    return public


@pytest.mark.parametrize(
    "text",
    [
        "data: SECRET/iris.csv  # SECRET",
        "data: [SECRET/a.csv, {path: SECRET/b.csv}]",
        "data: {path: SECRET/a.csv, test: SECRET}",
        "data: {a: SECRET}",
        "data: {a: {path: SECRET, metadata: SECRET, where: {file: [SECRET]}}}",
        "data: {a: {path: x, metadata: {path: SECRET}, download: {registry: SECRET}}}",
        "data: {a: {path: x, download: {url: 'https://SECRET:SECRET@x.org:80/SECRET?k=SECRET#SECRET'}}}",
        "data: {a: {path: x, download: {url: 'https://SECRET:12/SECRET@x.org/a'}}}",
        "data: {a: {path: x, download: {url: 'https://x.org?SECRET'}}}",
        "data: {a: {path: x, download: {url: 'file:///home/SECRET/a'}}}",
        "data: {a: &shared {path: SECRET}, b: {<<: *shared}}",
        "scores: SECRET",
        "scores: {path: SECRET}",
        "models: {m: {predictions: SECRET}}",
        "models: [{my.Net: {weights: /home/SECRET, vocabulary: SECRET.txt, cache_dir: SECRET}}]",
        "models: {m: {my.Net: {weights: 'C:\\Users\\SECRET\\w', other: '..\\SECRET', more: data/SECRET}}}",
        "models: {m: {my.Net: {api_key: SECRET, token: SECRET, server: 'postgres://u:SECRET@db/x'}}}",
        "models: {m: {my.Net: {auth: {name: SECRET}, headers: {Authorization: SECRET}}}}",
        "models: {m: {steps: my.Net, sweep: {weights: [~/SECRET]}}}",
        "models: {m: {my.Net: {inner: {my.Part: {weights: [/SECRET/a]}}}}}",
        "features: {f: {column: text, steps: [{my.Vectors: {path: SECRET}}]}}",
    ],
)
def test_no_path_credential_or_comment_is_shown(public, text):
    shown = public(text)
    assert "SECRET" not in shown
    assert "…" in shown


def test_everything_else_means_what_was_typed(public):
    text = r"""
title: 'a: b # c'
description: |
  Two lines, and/or
  a ``` fence.
data: {wine: {builtin: wine, where: {wave: ['01', YES]}}}
classes: {'1.10': 日本語}
split: {column: part, train: TRAIN, test: TEST}
features:
  words: {column: in/out, steps: [{CountVectorizer: {token_pattern: '(\S+)/\S+', stop_words: english}}]}
  odd: {steps: [{CountVectorizer: {token_pattern: '\w+', lowercase: false, max_df: null}}]}
models:
  mine: {label: A/B, my_models.Stacker: {C: 1e-3, kernel: '1', func: numpy.log1p}}
"""
    yaml = YAML(typ="safe", pure=True)
    assert yaml.load(public(text)) == yaml.load(text)
    assert "C: 1e-3" in public(text)
    assert "positive: 01" in public("positive: 01")
