"""The rules of docs/architecture.md."""

import ast
import graphlib
import os
import re
import shutil
from pathlib import Path

import grimp
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import reportgen
from tests.tables import blobs

PACKAGE = Path(reportgen.__file__).parent
OUTPUT = """
from reportgen.fitting.fold import Output

def weights(fitted):
    if not hasattr(fitted.model, "coef_"):
        return None
    return dict(zip(fitted.features.names, fitted.model.coef_[0].tolist(), strict=True))

WEIGHTS = Output(weights, "json", needs_names=True)
"""
VIEW = """
import pandas as pd
from reportgen.spec.views import View
from reportgen.views.kit.parts import Cell, by_columns, score_cell

class WeightsView(View):
    heading = "Weights"
    needs = ("weights",)
    top: int = 9

    def draw(self, report):
        means = pd.DataFrame(report.results.values("weights", report.index)).mean()[: self.top]
        columns = {"Feature": map(Cell, means.index), "Weight": map(score_cell, means)}
        return [by_columns("Mean weights", "", columns)]
"""


def register(file, line, entry):
    text = file.read_text(encoding="utf-8")
    assert text.count(line) == 1
    file.write_text(text.replace(line, f"{line}    {entry},\n"), encoding="utf-8")


def test_a_new_output_and_a_view_that_needs_it_take_a_module_and_a_line_each(sandbox):
    copy = shutil.copytree(PACKAGE, sandbox.root / "reportgen")
    (copy / "fitting/weights.py").write_text(OUTPUT)
    (copy / "views/weights.py").write_text(VIEW)
    imported = "__import__('reportgen.fitting.weights', fromlist=['WEIGHTS']).WEIGHTS"
    register(copy / "fitting/outputs.py", "OUTPUTS = {\n", f"'weights': {imported}")
    register(copy / "spec/views.py", "VIEWS = {\n", "'weights': 'reportgen.views.weights.WeightsView'")
    table, environment = blobs(60, "ab"), os.environ | {"PYTHONPATH": str(sandbox.root)}
    sandbox.write("t.csv", table)
    design = (
        "data: t.csv\nsplit: {folds: 3}\nmodels: {linear: [StandardScaler, LogisticRegression], svm: SVC}\n"
    )
    sandbox.run(design)
    splits = sandbox.export("splits").query("role == 'train'")

    sandbox.write("x.yaml", design + "report: [{weights: {top: 2}}]")
    assert "needs the fits' weights" in sandbox.cli("render", env=environment).stderr
    assert "x: 6 fits" in sandbox.cli("build", "--strict", env=environment).stdout
    shutil.rmtree(sandbox.root / ".cache")
    (sandbox.root / "experiments/t.csv").unlink()
    sandbox.write("x.yaml", design.replace("linear:", "renamed:") + "report: [{weights: {top: 2}}]")
    assert "nothing to fit" in sandbox.cli("build", "--strict", env=environment).stdout

    folds = (table.iloc[rows["item"]] for _, rows in splits.groupby("fold"))
    models = [
        LogisticRegression().fit(StandardScaler().fit_transform(f[list("xyz")]), f["label"]) for f in folds
    ]
    shown = pd.read_csv(sandbox.root / "docs/results/x/mean-weights.csv")
    assert list(shown["Feature"]) == ["x", "y"]
    np.testing.assert_allclose(shown["Weight"], np.mean([model.coef_[0, :2] for model in models], axis=0))


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions, and those for types alone, count too."""
    graph = grimp.build_graph("reportgen", cache_dir=None)
    imports = {
        module: graph.find_modules_directly_imported_by(module) - {"reportgen"} for module in graph.modules
    }
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports) > 100


def is_question(node):
    asks_type = isinstance(node, ast.Call) and ast.unparse(node.func) in ("isinstance", "issubclass")
    return asks_type or isinstance(node, ast.Compare | ast.MatchValue | ast.MatchClass)


def test_only_the_targets_ask_which_kind_a_target_is():
    kinds = re.compile(r"\b(Classes|Numbers)\b|'(classification|regression)'")
    trees = (ast.parse(file.read_bytes()) for file in PACKAGE.rglob("*.py") if file.parent.name != "targets")
    questions = [ast.unparse(node) for tree in trees for node in ast.walk(tree) if is_question(node)]
    assert len(questions) > 500
    assert list(filter(kinds.search, questions)) == []
