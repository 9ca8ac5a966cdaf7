from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from altair.utils.schemapi import debug_mode
from ruamel.yaml import YAML

from reportgen.spec.views import parse_view
from reportgen.views.kit.parts import Figure, Panel, Paragraph, Section, Table
from reportgen.views.sections import sections


@dataclass
class Drawn:
    """The parts of a view, with their panels opened."""

    parts: list

    def every(self, kind):
        def walk(parts):
            for part in parts:
                yield part
                yield from walk(part.parts) if isinstance(part, Panel | Section) else ()

        return [part for part in walk(self.parts) if isinstance(part, kind)]

    tables = property(lambda self: self.every(Table))
    figures = property(lambda self: self.every(Figure))
    text = property(lambda self: " ".join(part.text for part in self.every(Paragraph)))
    panels = property(lambda self: {panel.title: Drawn(panel.parts) for panel in self.every(Panel)})

    def frame(self, field="value", number=0):
        """One field of a table's cells. A column under a group is named "group: heading"."""
        table = self.tables[number]
        groups, lead = table.groups or [""] * len(table.header), table.row_headers
        names = [": ".join(filter(None, pair)) for pair in zip(groups, table.header, strict=True)]
        index = ["/".join(cell.text for cell in row[:lead]) for row in table.rows]
        cells = [[getattr(cell, field) for cell in row[lead:]] for row in table.rows]
        return pd.DataFrame(cells, index, names[lead:])

    def points(self, kind=None, number=0, data="rows"):
        rows = pd.DataFrame(self.figures[number].spec["datasets"][data])
        return rows[rows["kind"] == kind] if kind else rows


class Study:
    def __init__(self, sandbox, yaml):
        self.report, self.export = sandbox.report(yaml), sandbox.export

    def draw(self, entry):
        """One entry of `report`, as YAML or as a mapping."""
        raw = YAML(typ="base", pure=True).load(entry) if isinstance(entry, str) else entry
        view = parse_view(raw)
        with debug_mode(False):
            return Drawn(view.draw(self.report))

    def pages(self):
        return Drawn(sections(self.report))

    def scores(self, metric, **values):
        """From the export. Unless `values` says otherwise: overall scores at the defaults."""
        rows = self.export("scores").astype({"class": object}).fillna({"class": "", "size": 0})
        for column, value in ({"metric": metric, "params": "{}", "class": ""} | values).items():
            rows = rows if value is None else rows[rows[column] == value]
        return rows.astype(dict.fromkeys(["data", "task", "features", "model", "params"], str))


def blobs(classes, each, seed=0):
    random, truth = np.random.default_rng(seed), np.repeat(np.arange(len(classes)), each)
    values = random.normal(size=(len(classes), 4))[truth] + random.normal(size=(len(truth), 4))
    frame = pd.DataFrame(values, columns=list("abcd"))
    return frame.assign(
        label=np.array(list(classes))[truth], decade=random.choice(["9", "10", "100"], len(truth))
    )


@pytest.fixture(scope="session")
def study(new_sandbox):
    """Runs an experiment. `blobs.csv` holds `each` items of each of `classes`."""

    def run(yaml, classes=("x", "y", "z"), each=20, **files):
        sandbox = new_sandbox()
        for name, content in ({"blobs": blobs(classes, each)} | files).items():
            sandbox.write(f"{name}.csv", content)
        return Study(sandbox, yaml)

    return run


@pytest.fixture(scope="session")
def genres(study):
    """Feature sets by models by sizes. The model `bad` fails."""
    return study("""
        data: blobs.csv
        features: {left: {columns: [a, b]}, right: {columns: [c, d]}}
        models: {nb: GaussianNB, knn: {KNeighborsClassifier: {n_neighbors: 3}}, bad: MultinomialNB}
        split: {folds: 3, repeats: 2}
        sizes: [6, 12, all]
        metrics: [accuracy, f1, log_loss]
        slices: decade
        publish: {items: true, columns: decade}
    """)


@pytest.fixture(scope="session")
def clouds(study):
    """Replicates of generated data, with a sweep, random draws and tuning."""
    return study("""
        data: {generate: gaussian, classes: 3, per_class: 12, dimensions: [10, 2], separation: 2,
               replicates: 6}
        models:
          nb: GaussianNB
          knn:
            steps: {KNeighborsClassifier: {n_neighbors: 3}}
            sweep: {n_neighbors: [1, 7, 11]}
            sample: {draws: 12, params: {n_neighbors: [1, 2, 5, 99]}}
          tree: {steps: DecisionTreeClassifier, sweep: {max_depth: [2, 1]}}
          tuned: {steps: NearestCentroid, tune: {shrink_threshold: [0.1, 1]}}
        split: {folds: 2}
        metrics: accuracy
        report: [{projection: {where: {replicate: 1}}}]
    """)


@pytest.fixture(scope="session")
def tags(study):
    """Tasks at two ratios and three sizes, beside reported figures."""
    published = pd.DataFrame(
        {"task": task, "model": "nb", "size": size, "metric": "sensitivity", "value": value}
        for task, values in {"x": [0.11, 0.22], "Test 2": [0.33, 0.44]}.items()
        for size, value in zip([4, 100], values, strict=True)
    )
    return study(
        """
        data: blobs.csv
        tasks: {one_vs_rest: [x, y], negatives_per_positive: [2, 1]}
        models: {nb: GaussianNB, knn: {KNeighborsClassifier: {n_neighbors: 3}}}
        split: {test_size: 0.4, repeats: 3}
        sizes: [6, 10, 20]
        scores: published.csv
        metrics: [sensitivity, specificity, roc_auc]
        """,
        published=published,
    )
