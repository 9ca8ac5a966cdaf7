"""Which data sets share items, and so are not independent."""

from itertools import combinations

import numpy as np
import pandas as pd

from reportgen.results.read import Results
from reportgen.results.records import Task

OVERLAP = 0.15  # The cosine of sketches that share a quarter of their rows. Unrelated ones have 0 ± 0.03.


def families(results: Results, evidence: pd.DataFrame) -> dict[str, str]:
    """A key for each data set, equal for those that use the same rows of a file, or many equal rows."""
    sketches = evidence[evidence.kind == "sketch"]
    signs = np.array([list(map(int, sketch)) for sketch in sketches.subject], dtype=float, ndmin=2) - 1
    signs /= np.linalg.norm(signs, axis=1, keepdims=True).clip(1)
    names, by_content = list(sketches.data), dict[str, list[Task]]()
    pairs = [(names[i], names[j]) for i, j in np.argwhere(np.triu(signs @ signs.T, 1) > OVERLAP)]
    for task in results.tasks.values():
        by_content.setdefault(results.data[task.data].checksum, []).append(task)
    for first, second in (pair for tasks in by_content.values() for pair in combinations(tasks, 2)):
        if first.data != second.data and np.isin(first.items, second.items).any():
            pairs.append((first.data, second.data))
    family = {name: name for name in results.data}
    for first_name, second_name in dict.fromkeys(pairs):
        old, new = family[second_name], family[first_name]
        family = {name: new if key == old else key for name, key in family.items()}
    return family
