"""Small tables for the tests."""

import numpy as np
import pandas as pd


def blobs(rows=90, classes="abc", seed=0, spread=1.0):
    """Overlapping classes in three measurements."""
    random = np.random.default_rng(seed)
    codes = random.permutation(np.arange(rows) % len(classes))
    values = random.normal(codes[:, None], spread, (rows, 3)).round(5)
    return pd.DataFrame(values, columns=list("xyz")).assign(label=np.array(list(classes))[codes])
