"""The commands as functions. They print nothing, and raise `UserError` for a mistake.

`experiments` are names or paths, by default all of the project's. `root` is the project's folder.
"""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any
from warnings import warn

from reportgen.commands.context import TOLERANCE, Context, Listener
from reportgen.project import Project

if TYPE_CHECKING:
    from pandas import DataFrame

PathLike = str | Path


class _Warner(Listener):
    def warn(self, text: str) -> None:
        warn(text, RuntimeWarning, stacklevel=2)


def _context(root: PathLike, *options: Any) -> Context:
    return Context(Project(Path(root)), _Warner(), *options)


def _frame(rows: Iterable[dict[str, Any]]) -> "DataFrame":
    import pandas as pd

    return pd.DataFrame(rows)


def init(
    folder: PathLike = ".",
    *,
    data: PathLike | None = None,
    target: str | None = None,
    source: str | None = None,
) -> list[Path]:
    """Start a project, and return the files that were written."""
    from reportgen.commands.init import Start

    return Start(Path(folder), Path(data) if data else None, target, source).write()


def check(*experiments: PathLike, root: PathLike = ".") -> "DataFrame":
    """Validate files and data, and return how each column was read."""
    from reportgen.commands.check import check

    project = Project(Path(root))
    return _frame(
        {"experiment": file.stem, "data": planned.data.name}
        | asdict(column)
        | {"left_out": str(column.left_out)}
        for file in project.find(experiments)
        for planned in check(project, file).data
        for column in planned.data.columns
    )


def run(
    *experiments: PathLike,
    root: PathLike = ".",
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> "DataFrame":
    """Fit what is missing, and return the ranking. Failed fits give a `RuntimeWarning`."""
    from reportgen.commands.run import runner

    context = _context(root, jobs, scheduler, force)
    files = context.project.find(experiments)
    outcomes = list(map(runner(context, files), files))
    return _frame(
        {"experiment": o.name} | row | {"fitted": o.fitted} for o in outcomes for row in o.standings
    )


def render(*experiments: PathLike, root: PathLike = ".") -> list[Path]:
    """Write the pages, and return each experiment's folder."""
    from reportgen.commands.render import render, render_home

    context = _context(root)
    files = context.project.find(experiments)
    folders = [render(context, file) for file in files]
    render_home(context, files)
    return folders


def build(
    *experiments: PathLike,
    root: PathLike = ".",
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> "DataFrame":
    """`run`, then `render`. Returns the ranking."""
    ranking = run(*experiments, root=root, jobs=jobs, scheduler=scheduler, force=force)
    render(*experiments, root=root)
    return ranking


def export(experiment: PathLike, table: str, *, root: PathLike = ".") -> "DataFrame":
    """One of the tables `splits`, `predictions`, `scores`, `fold_scores`, `ranking` and `comparisons`."""
    import pandas as pd

    from reportgen.commands.render import exported

    return pd.concat(exported(Project(Path(root)), experiment, table), ignore_index=True)


def fetch(*experiments: PathLike, root: PathLike = ".") -> int:
    """Download the declared data, check its checksums, and return how many files were downloaded."""
    from reportgen.commands.fetch import fetch

    return sum(sum(fetch(file, _Warner()).values()) for file in Project(Path(root)).find(experiments))


def verify(
    *experiments: PathLike,
    root: PathLike = ".",
    jobs: int | None = None,
    scheduler: str | None = None,
    tolerance: float = TOLERANCE,
) -> "DataFrame":
    """Fit again and compare with the stored results. Returns a row per experiment."""
    from reportgen.commands.verify import verify

    context = _context(root, jobs, scheduler)
    verdicts = [verify(context, file, tolerance) for file in context.project.find(experiments)]
    return _frame(
        {"experiment": v.name, "passed": v.passed, "predictions": v.predictions, "differing": v.differing}
        | {"largest_difference": v.scores["difference"].max(), "changed": ", ".join(v.changed)}
        for v in verdicts
    )


def clean(*, root: PathLike = ".") -> int:
    """Delete caches and superseded fits, and return the bytes freed."""
    from reportgen.commands.clean import clean

    return clean(_context(root))
