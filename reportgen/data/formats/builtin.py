"""The data sets that come with scikit-learn."""

import pandas as pd

from reportgen.data.table import Table, text_array


def read(name: str) -> Table:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    cells = pd.DataFrame(bunch.data, columns=list(map(str, bunch.feature_names)))
    cells["label"] = text_array([str(bunch.target_names[index]) for index in bunch.target])
    return Table(cells)
