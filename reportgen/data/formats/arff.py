"""Weka's ARFF, dense and sparse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from reportgen.columns import Kind
from reportgen.data.formats.raw import RawTable, Request, check_dense, check_names, places, text_array
from reportgen.data.typing.numbers import numbers
from reportgen.errors import DataError, suggest
from reportgen.text import quoted

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
TOKEN = re.compile(rf"""{QUOTED}|[{{}},]|%.*|[^\s{{}},%'"][^\s{{}},%]*|\S""")
SPECIAL = re.compile(r"""[\s{}%'"]""")
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
KINDS: dict[str, Kind] = {"numeric": "number", "real": "number", "integer": "number", "date": "date"}

Lines = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: Kind | None  # None for a string, which may be free text, a category or an id
    values: tuple[str, ...] = ()  # of a nominal attribute
    pattern: str = ""  # of a date

    @property
    def numeric(self) -> bool:
        """Whether it can stand in a sparse matrix. Word presence is declared as {0,1}."""
        return self.kind == "number" or self.values == ("0", "1")


def read(request: Request) -> RawTable:
    text, encoding = request.text()
    stripped = enumerate(map(str.strip, text.split("\n")), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    attributes = _header(lines, request.name)
    body = dict(lines)
    index = places("line", list(body), request.name)
    is_sparse = any(line.startswith("{") for line in body.values())
    table = (_sparse if is_sparse else _dense)(list(body.values()), attributes, index)
    kinds = {each.name: each.kind for each in attributes if each.kind and each.name in table.cells}
    return replace(table, kinds=kinds, target=attributes[-1].name, notes=(encoding,))


def _header(lines: Lines, name: str) -> list[Attribute]:
    attributes: list[Attribute] = []
    for number, line in lines:
        place = f"line {number} of {name}"
        keyword, *tokens = _tokens(line, place)
        if keyword.lower() == "@data" and attributes:
            check_names([attribute.name for attribute in attributes], name)
            return attributes
        if keyword.lower() == "@attribute" and len(tokens) > 1:
            while tokens[1] == "{" and "}" not in tokens and (more := next(lines, None)):
                tokens += _tokens(more[1], place)
            attributes.append(_attribute(tokens, place))
        elif keyword.lower() != "@relation":
            raise DataError(f"On {place}, `@attribute NAME TYPE` was expected, not {quoted(line)}.")
    raise DataError(f"{name} has no @data line, so it is not a whole ARFF file.")


def _attribute(tokens: list[str], place: str) -> Attribute:
    name, declared = _unquoted(tokens[0]), tokens[1].lower().partition("[")[0]
    if declared == "{" and tokens[-1] == "}":
        return Attribute(name, "category", tuple(_values(tokens[2:-1])))
    if declared not in (*KINDS, "string"):
        raise DataError(f"The type on {place} can't be read. Use numeric, string, date or {{a, b}}.")
    return Attribute(name, KINDS.get(declared), pattern=" ".join(map(_unquoted, tokens[2:])))


def _tokens(line: str, place: str) -> list[str]:
    tokens = []
    for found in TOKEN.finditer(line):
        if found[0] in ("'", '"'):
            raise DataError(f"A quote on {place} is not closed.")
        if not found[0].startswith("%"):
            tokens.append(found[0])
    return tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda found: ESCAPES.get(found[1], found[1]), token[1:-1]).strip()


def _value(token: str) -> str:
    return "" if token == "?" else _unquoted(token)


def _values(tokens: list[str]) -> list[str]:
    """As in Weka, commas and spaces both separate."""
    return [_value(token) for token in tokens if token != ","]


def _row(line: str, width: int, place: str) -> list[str]:
    if SPECIAL.search(line):
        values = _values(_unweighted(_tokens(line, place), place))
    else:
        values = ["" if token == "?" else token for token in line.split(",") if token]
    if len(values) != width:
        raise DataError(
            f"There are {len(values)} values on {place}, for {width} attributes. "
            "Write ? for a missing value, and quote values that hold spaces or commas."
        )
    return values


def _unweighted(tokens: list[str], place: str) -> list[str]:
    if "{" in tokens[1:]:
        raise DataError(f"There is an instance weight on {place}. Weights are not supported: remove them.")
    return tokens


def _pairs(line: str, width: int, place: str) -> dict[int, str]:
    if not line.startswith("{"):
        return dict(enumerate(_row(line, width, place)))
    tokens = _unweighted(_tokens(line, place), place)
    values = _values(tokens[1:-1])
    keys = [int(key) if key.isdecimal() and len(key) < 10 else width for key in values[::2]]
    if tokens[-1] != "}" or len(values) != 2 * len(set(keys)) or max(keys, default=0) >= width:
        raise DataError(f"Write {place} as {{index value, …}}, with each index once and below {width}.")
    return dict(zip(keys, values[1::2], strict=True))


def _dense(lines: list[str], attributes: list[Attribute], index: pd.Index) -> RawTable:
    rows = [_row(line, len(attributes), place) for line, place in zip(lines, index, strict=True)]
    columns = zip(*rows, strict=True) if rows else [()] * len(attributes)
    cells = {
        a.name: _checked(a, pd.Series(text_array(c), index)) for a, c in zip(attributes, columns, strict=True)
    }
    return RawTable(pd.DataFrame(cells, index))


def _sparse(lines: list[str], attributes: list[Attribute], index: pd.Index) -> RawTable:
    """A value that is left out is 0, or the first of a nominal attribute."""
    rows = [_pairs(line, len(attributes), place) for line, place in zip(lines, index, strict=True)]
    numeric = [at for at, attribute in enumerate(attributes[:-1]) if attribute.numeric]
    column = {at: position for position, at in enumerate(numeric)}
    check_dense(len(rows), len(attributes) - len(numeric))
    cells = {}
    for at, attribute in enumerate(attributes):
        if at not in column:
            absent = "0" if attribute.kind == "number" else next(iter(attribute.values), "")
            values = text_array([row.get(at, absent) for row in rows])
            cells[attribute.name] = _checked(attribute, pd.Series(values, index))
    entries = [
        (i, column[at], text) for i, row in enumerate(rows) for at, text in row.items() if at in column
    ]
    i, j, texts = zip(*entries, strict=True) if entries else ((), (), ())
    values = numbers(pd.Series(text_array(texts), index.take(np.array(i, int))), ".").to_numpy()
    matrix = sparse.csr_matrix((values, (i, j)), shape=(len(rows), len(numeric)))
    matrix.eliminate_zeros()
    names = tuple(attributes[at].name for at in numeric)
    return RawTable(pd.DataFrame(cells, index), matrix=matrix, attributes=names)


def _checked(attribute: Attribute, cells: pd.Series) -> pd.Series:
    if attribute.kind == "category":
        wrong = ~cells.isin([*attribute.values, ""])
        advice = suggest(cells[wrong].iloc[0], attribute.values) if wrong.any() else ""
    elif attribute.kind == "date":
        dates = _dates(cells, attribute.pattern)
        wrong, advice = dates.isna() & (cells != ""), "Check the pattern of its dates."
    else:
        return cells
    if wrong.any():
        raise DataError(
            f"{quoted(cells[wrong].iloc[0])} on {wrong.idxmax()} is not a value that "
            f"the attribute {attribute.name!r} declares. {advice}"
        )
    return dates if attribute.kind == "date" else cells


JAVA = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "H": "%H", "h": "%I"}
JAVA |= {"m": "%M", "s": "%S", "S": "%f", "a": "%p", "E": "%a", "EEEE": "%A", "Z": "%z", "X": "%z", "z": "%Z"}


def _dates(cells: pd.Series, pattern: str) -> pd.Series:
    """Patterns are those of Java's SimpleDateFormat."""

    def code(found: re.Match[str]) -> str:
        return found[2] or JAVA.get(found[0]) or JAVA.get(found[1], found[0])

    codes = re.sub(r"([A-Za-z])\1*|'([^']+)'", code, pattern) or "ISO8601"
    try:
        return pd.to_datetime(cells, format=codes, errors="coerce", utc=True).dt.tz_localize(None)
    except (ValueError, re.error):
        raise DataError(f"The date pattern {quoted(pattern)} can't be read. Use yyyy-MM-dd.") from None
