"""The sparse format of LIBSVM and SVMlight."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from reportgen import limits
from reportgen.data.formats.raw import RawTable, Request, places, text_array
from reportgen.data.typing.numbers import PLAIN
from reportgen.errors import DataError
from reportgen.text import quoted

LOOKS = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|#.*\n|[-+\d.,]+ *\r?\n)*+[-+\d.,]+[ \t]+(?:qid|\d+):[-+\d.e]+(?:\s|$)"
)
LINE = re.compile(r"([^\s:]+(?!\S))?\s*(?:qid:\S+)?(.*)", re.DOTALL)


def read(request: Request) -> RawTable:
    """Column i of the matrix holds index i, so that two files agree whichever indices each uses."""
    text, encoding = request.text()
    stripped = (line.partition("#")[0].strip() for line in text.split("\n"))
    lines = {n: found for n, line in enumerate(stripped, 1) if line and (found := LINE.match(line))}
    index = places("line", list(lines), request.name)
    cells = pd.DataFrame({"label": text_array([line[1] for line in lines.values()])}, index)
    matrix = _matrix([line[2].strip() for line in lines.values()], index)
    return RawTable(cells, matrix=matrix, notes=(encoding,))


def _matrix(lines: list[str], index: pd.Index) -> sparse.csr_matrix:
    split = pc.utf8_split_whitespace(pa.array([line or None for line in lines], pa.large_string()))
    pairs, rows = split.flatten(), pc.list_parent_indices(split).to_numpy()

    def refuse(wrong: np.ndarray, problem: str) -> None:
        if wrong.any():
            at = wrong.argmax()
            raise DataError(f"On {index[rows[at]]}, {quoted(pairs[at].as_py())} {problem}")

    good = pc.match_substring_regex(pairs, rf"^\d{{1,12}}:{PLAIN}$").to_numpy(zero_copy_only=False)
    refuse(~good, "is not index:number. A line of LIBSVM data reads `1 3:0.5 7:2`.")
    parts = pc.split_pattern(pairs, ":").flatten()
    columns, values = parts[::2].cast(pa.int64()).to_numpy(), parts[1::2].cast(pa.float64()).to_numpy()
    refuse(np.isinf(values), "is too large a number.")
    width = int(columns.max(initial=0)) + 1
    most = limits.DENSE_BYTES // 16  # Even a linear model keeps a few dense rows of this width.
    refuse(columns > most, f"is over the limit of {most:,} for an index. Number the features from 1.")
    matrix = sparse.csr_matrix((values, (rows, columns)), shape=(len(lines), width))
    if matrix.nnz < len(values):
        refuse(pd.Index(rows * width + columns).duplicated(), "repeats an index. Keep one of the two.")
    matrix.eliminate_zeros()
    return matrix
