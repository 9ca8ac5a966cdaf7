"""`export`: one table of the results."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from reportgen.analysis.export import TABLES, export
from reportgen.commands.render import open_report
from reportgen.errors import UserError, suggest
from reportgen.project import Project


def pieces(project: Project, experiment: str | Path, table: str) -> Iterator[pd.DataFrame]:
    if table not in TABLES:
        raise UserError(f"There is no table {table!r}. {suggest(table, TABLES)}")
    [file] = project.find([experiment])
    return export(open_report(project, file), table)
