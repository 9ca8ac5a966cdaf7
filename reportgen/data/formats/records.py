"""Parquet and JSON Lines, whose values have types."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from reportgen import limits
from reportgen.columns import Kind
from reportgen.data.files.storage import check_unpacked, read_bytes
from reportgen.data.formats.raw import (
    RawTable,
    Request,
    check_dense,
    check_names,
    places,
    spelled,
    text_array,
)
from reportgen.errors import DataError


def read_parquet(request: Request) -> RawTable:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(read_bytes(request.path)))
        check_dense(file.metadata.num_rows, file.metadata.num_columns)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_unpacked(sum(group.total_byte_size for group in groups), request.name)
        table = file.read()
        while any(pa.types.is_struct(kind) for kind in table.schema.types):
            table = table.flatten()
        check_names(table.column_names, request.name)
        columns = {name: _arrow_column(table[name]) for name in table.column_names}
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise DataError(
            f"{request.name} is not Parquet that can be read ({error}). Export it again."
        ) from None
    declared: dict[str, Kind] = {f.name: "category" for f in table.schema if pa.types.is_dictionary(f.type)}
    return _table(columns, places("row", range(1, len(table) + 1), request.name), declared, ())


def read_jsonl(request: Request) -> RawTable:
    text, encoding = request.text()
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    records = [_record(line, f"Line {number} of {request.name}") for number, line in lines.items()]
    names = dict.fromkeys(name for record in records for name in record)
    check_dense(len(records), len(names))
    try:
        columns = {name: _column([record.get(name) for record in records]) for name in names}
        return _table(columns, places("line", list(lines), request.name), {}, (encoding,))
    except UnicodeError:
        raise DataError(f"{request.name} holds half of a \\u escape pair. Export it again.") from None


def _table(
    columns: dict[str, Any], index: pd.Index, kinds: dict[str, Kind], notes: tuple[str, ...]
) -> RawTable:
    tags: dict[str, Kind] = {name: "tags" for name, cells in columns.items() if isinstance(cells, list)}
    return RawTable(pd.DataFrame(columns, index), kinds | tags, notes=notes)


def _arrow_column(values: Any) -> Any:
    if pa.types.is_floating(values.type):
        return values.cast(pa.float64()).to_numpy()
    try:
        return text_array(values)
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists and bytes
        return _column(values.to_pylist())


# Numbers stay as they were typed, so that the label 1.10 is not 1.1.
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def _record(line: str, place: str) -> dict[str, Any]:
    try:
        record = DECODER.decode(line)
        if isinstance(record, dict):
            return _flat(record, "", 0)
    except json.JSONDecodeError:
        pass
    except RecursionError:
        raise DataError(
            f"{place} nests deeper than the limit of {limits.NESTING} levels. Flatten it."
        ) from None
    raise DataError(f"{place} is not a JSON object. JSON Lines has one whole {{…}} on each line.")


def _flat(record: dict[str, Any], prefix: str, depth: int) -> dict[str, Any]:
    if depth > limits.NESTING:
        raise RecursionError
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}.", depth + 1)
        else:
            flat[prefix + key] = value
    return flat


def _column(values: Sequence[Any]) -> Any:
    """Text cells, or tuples of tags if there are lists."""
    if not any(isinstance(value, list) for value in values):
        return text_array([value if isinstance(value, str) else spelled(value) for value in values])
    lists = [value if isinstance(value, list) else [value] for value in values]
    return [tuple(filter(None, (spelled(tag).strip() for tag in tags))) for tags in lists]
