import json

import pytest

from reportgen.data.formats.generated import variants
from reportgen.data.load import load
from reportgen.spec.load import load as load_experiment


@pytest.fixture
def put(tmp_path):
    """Writes a file, text as UTF-8, and gives its name."""

    def write(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def define(tmp_path):
    """An experiment with one source, `x`. `top` holds keys of the top level."""

    def experiment(path=None, top=None, **keys):
        source = keys | ({"path": str(path)} if path else {})
        file = tmp_path / "study.yaml"
        file.write_text(json.dumps({"data": {"x": source}, **(top or {})}, ensure_ascii=False), "utf-8")
        return load_experiment(file)

    return experiment


@pytest.fixture
def read(define, tmp_path):
    def dataset(*args, **keys):
        experiment = define(*args, **keys)
        return load(experiment, "x", variants("x", experiment.sources["x"])[0], tmp_path / "cache")

    return dataset


@pytest.fixture
def table(read, put):
    """The data set of delimited text."""
    return lambda content, **keys: read(put("t.csv", content), **keys)


@pytest.fixture
def column(table):
    """The values of these cells, and how they were understood."""

    def understood(cells, name="x", labels="ab", **keys):
        rows = [f'"{cell}"\t{labels[len(labels) * i // len(cells)]}\n' for i, cell in enumerate(cells)]
        dataset = table(f"{name}\tlabel\n" + "".join(rows), separator="\t", **keys)
        return dataset.frame.iloc[:, 0], dataset.columns[0]

    return understood
