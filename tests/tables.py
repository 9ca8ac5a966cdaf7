"""Small tables for the tests."""

import numpy as np
import pandas as pd

from reportgen.results.records import Predictions
from reportgen.targets.classes import Classes


def blobs(rows=90, classes="abc", seed=0, spread=1.0):
    """Overlapping classes in three measurements."""
    random = np.random.default_rng(seed)
    codes = random.permutation(np.arange(rows) % len(classes))
    values = random.normal(codes[:, None], spread, (rows, 3)).round(5)
    return pd.DataFrame(values, columns=list("xyz")).assign(label=np.array(list(classes))[codes])


def predictions_of(truth, predicted, classes=2, positive=1, fold=None, **outputs):
    """Of a task with so many classes. Each output has a row for each setting."""
    truth, given = np.asarray(truth), {name: rows for name, rows in outputs.items() if rows is not None}
    target = Classes(tuple(map(str, range(classes))), positive)
    return Predictions(
        target, truth, 0 * truth if fold is None else fold, given | {"predicted": np.asarray(predicted)}
    )


def prices(rows=60, seed=0, unit=1.0):
    """A number that depends on two of three measurements."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, 3)).round(5)
    price = (10 + values @ [2, -1, 0] + random.normal(size=rows)).round(4)
    return pd.DataFrame(values, columns=list("xyz")).assign(label=price * unit)
