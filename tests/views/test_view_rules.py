import pytest

from reportgen.errors import ExperimentError
from reportgen.spec.load import load

FILE = """\
data: {clouds: {generate: gaussian, dimensions: [2, 10], replicates: 3}}
models: {knn: {steps: KNeighborsClassifier, sweep: {n_neighbors: [1]}}}
report:
  - VIEW
"""


def read(sandbox, view):
    return load(sandbox.write("x.yaml", FILE.replace("VIEW", view)))


@pytest.mark.parametrize(
    ("view", "message"),
    [
        ("table: {rows: modle}", "Did you mean 'model'?"),
        ("table: {rows: model, average: model}", "is in `rows` already"),
        ("table: {where: {model: kn}}", "Did you mean 'knn'?"),
        ("table: {where: {dimension: 2}}", "Did you mean 'dimensions'?"),
        ("table: {where: {dimensions: 3}}", "no dimensions '3'"),
        ("table: {where: {replicate: 0}}", "no replicate '0'"),
        ("table: {where: {size: 0.2}}", "'largest'"),
        ("table: {gap: dimensions, summary: mean}", "a table each"),
        ("table: {best: model, average: model}", "either the best or the average"),
        ("curve", "needs `sizes`"),
        ("curve: {x: n_neighbours}", "Did you mean 'n_neighbors'?"),
        ("curve: {x: model}", "not an axis that `x` can take"),
        ("per_class: {metrics: accuracy}", "no value per class"),
        ("errors", "publish: {items: true}"),
        ("slices", "slices: [publisher]"),
        ("projection: {where: {model: knn}}", "has no model"),
        ("compare: {average: model}", "can't average"),
        ("roc: {show: []}", "nothing to show"),
    ],
)
def test_a_mistake_is_named_with_its_line_before_any_fit(sandbox, view, message):
    with pytest.raises(ExperimentError, match=r"x\.yaml:4: report") as caught:
        read(sandbox, view)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    "view",
    [
        "table: {where: {dimensions: 2.0, separation: 5, replicate: 3, model: baseline, size: all}}",
        "table: {where: {data: 'clouds (dimensions 2, replicate 1)'}}",
        "curve: {x: n_neighbors, lines: dimensions}",
    ],
)
def test_values_that_exist_pass(sandbox, view):
    assert len(read(sandbox, view).views) == 1
