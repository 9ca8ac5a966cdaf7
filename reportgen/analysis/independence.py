"""Which data sets share items, and so are not independent."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from reportgen.files import canonical
from reportgen.results.records import Data

OVERLAP = 0.15  # The cosine of sketches that share a quarter of their rows. Unrelated ones have 0 ± 0.03.


def families(data: Iterable[Data], evidence: pd.DataFrame) -> dict[str, str]:
    """A key for each data set, equal for those that read the same content or hold many of the same rows."""
    family = {one.name: canonical([one.checksum, one.parameters, one.replicate]) for one in data}
    sketches = evidence[evidence.kind == "sketch"]
    signs = np.array([list(map(int, sketch)) for sketch in sketches.subject], dtype=float, ndmin=2) - 1
    signs /= np.linalg.norm(signs, axis=1, keepdims=True).clip(1)
    names = list(sketches.data)
    for i, j in np.argwhere(np.triu(signs @ signs.T, 1) > OVERLAP):
        old, new = family[names[i]], family[names[j]]
        family = {name: new if key == old else key for name, key in family.items()}
    return family
