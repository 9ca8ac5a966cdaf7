"""CSV and other delimited text."""

import csv
import re
from collections.abc import Iterator

from reportgen.data.formats.raw import RawTable, Request
from reportgen.data.formats.rows import Rows, to_frame
from reportgen.errors import DataError

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}


def read(request: Request) -> RawTable:
    text, encoding = request.text()
    declared = re.match(r'"?sep=(.)"?[,;\t]*$', text[:100], re.IGNORECASE | re.MULTILINE)
    text = text[declared.end() :] if declared else text
    detected, quote = _dialect(text)
    separator = (request.file.separator or (declared[1] if declared else detected)).replace("\\t", "\t")
    try:
        lines = Rows(_rows(text, separator, quote, request.name))
    except DataError:
        if separator != "\t":
            raise
        lines = Rows(line.split("\t") for line in text.split("\n"))  # Many writers of TSV never quote.
    cells, skipped = to_frame(lines, request)
    note = f"Cells are separated by {SEPARATORS.get(separator, repr(separator))}."
    # Semicolons come from countries where 1.234 may be a thousand and more.
    return RawTable(cells, doubted=".," if separator == ";" else ",", notes=(encoding, note, *skipped))


def _dialect(text: str) -> tuple[str, str]:
    """The separator and the quote."""
    import clevercsv  # Slow to import, and of no use to other formats.

    # What stands in quotes says nothing about the separator, and a sample must not end inside it.
    outline = re.sub(r'"[^"]*(?:"|\Z)', '"x"', text[:200_000].replace("\0", ""))
    sample = "\n".join(outline[:20_000].split("\n")[:40])
    dialect = clevercsv.Detector().detect(sample, delimiters=list(SEPARATORS))
    return (dialect and dialect.delimiter) or ",", "'" if dialect and dialect.quotechar == "'" else '"'


def _rows(text: str, separator: str, quote: str, name: str) -> Iterator[list[str]]:
    if separator == " ":
        text = "\n".join(line.strip() for line in text.replace("\t", " ").split("\n"))
    else:
        text = re.sub(rf"{quote} +(?={re.escape(separator)}|$)", quote, text, flags=re.MULTILINE)
    if len(separator) > 1 or separator in (quote, "\n", "\r"):
        text, separator = text.replace(separator, "\x1f"), "\x1f"
    csv.field_size_limit(2**31 - 1)
    lines = (line[0] for line in re.finditer(".*\n?", text))
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
    done = 0
    try:
        for row in reader:
            yield row
            done = reader.line_num
    except csv.Error:
        raise DataError(
            f"Line {done + 1} of {name} has a cell that starts with {quote} but does not end with it. "
            "Close the quote, write quotes inside a cell twice, or give the right `separator`."
        ) from None
