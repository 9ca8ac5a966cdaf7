"""Scores that were made elsewhere, and are shown as reported."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.analysis.scores.metrics import METRICS
from reportgen.data.formats.readers import exported_cells, integers
from reportgen.data.typing.numbers import is_total, numbers
from reportgen.errors import DataError, suggest
from reportgen.results.records import AXES, DEFAULTS, REPORTED
from reportgen.spec.experiment import ALL, AUTOMATIC
from reportgen.spec.source import WHOLE, File

LEVELS = dict(zip(AXES, [REPORTED, ALL, AUTOMATIC, REPORTED, DEFAULTS, "", "0"], strict=True)) | {"class": ""}


def read_reported(file: File, folder: Path, metric: str) -> pd.DataFrame:
    """A `scores` table in long form. `metric` is what a table holds that does not say."""
    cells = exported_cells(file, folder, [*LEVELS, "metric", "value", *METRICS])
    if metrics := [name for name in cells if name in METRICS]:
        cells = _stacked(cells, metrics, "metric", file)
    elif "value" in cells:
        cells = cells.assign(value=numbers(cells["value"], file.decimal))
    else:
        cells = cells.set_axis(["data", *cells.columns[1:]], axis=1)
        cells = _stacked(cells, list(cells.columns[1:]), "model", file)
    levels = LEVELS | {"metric": metric}
    table = cells.assign(**{name: level for name, level in levels.items() if name not in cells})[
        [*levels, "value"]
    ]
    table = table.replace({name: {"": level} for name, level in levels.items() if level})
    table = table.assign(size=integers(table["size"], WHOLE), repeat=integers(table["repeat"]))
    _check_reported(table)
    return table


def _stacked(cells: pd.DataFrame, columns: list[str], axis: str, file: File) -> pd.DataFrame:
    others = cells.drop(columns=columns)
    parts = [others.assign(**{axis: name, "value": numbers(cells[name], file.decimal)}) for name in columns]
    return pd.concat(parts or [others.assign(value=np.nan)], ignore_index=True)


def _check_reported(table: pd.DataFrame) -> None:
    if table["value"].isna().all():
        raise DataError("It holds no scores. Give a `value` column, or a column per model or per metric.")
    if totals := [name for name in table["data"].unique() if is_total(name)]:
        raise DataError(f"{totals[0]!r} would count as one more data set. Remove that row, or rename it.")
    if unknown := sorted(set(table["metric"]) - set(METRICS)):
        raise DataError(f"There is no metric {unknown[0]!r}. {suggest(unknown[0], METRICS)}")
    for params in table["params"].unique():
        try:
            json.loads(params).keys()
        except (ValueError, AttributeError):
            raise DataError(f'`params` takes JSON such as {{"C": 10}}, but has {params!r}.') from None
    if len(twice := table[table.drop(columns="value").duplicated()]):
        row = twice.iloc[0]
        raise DataError(
            f"The {row.metric} of {row.model!r} on {row.data!r} stands twice. "
            f"Tell the rows apart with one of the columns {', '.join(AXES)}."
        )
