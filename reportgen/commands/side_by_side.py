"""Small experiments, each on a worker of its own. Most of their time goes into what one process does."""

import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from joblib.externals.loky import BrokenProcessPool
from threadpoolctl import threadpool_limits

from reportgen.commands.options import Options
from reportgen.commands.run import Attempt, run
from reportgen.errors import UserError
from reportgen.evaluation import evaluate  # noqa: F401  Forked workers inherit it.
from reportgen.evaluation.contents import read_paths
from reportgen.evaluation.pool import FORKS, as_finished, pool, worker_count
from reportgen.listener import Listener
from reportgen.project import Project
from reportgen.spec.load import load

LARGEST_FILE = 2**20  # bytes
PATIENCE = 0.5  # seconds of fitting, after which an experiment is left for all cores


def side_by_side(
    project: Project, files: list[Path], options: Options, listener: Listener
) -> dict[Path, Attempt]:
    """What is not finished here is run in the usual way, which also reports its mistakes."""
    attempts: dict[Path, Attempt] = {}
    workers = min(worker_count(options.jobs), len(files))
    if FORKS and workers > 1:
        work = partial(_attempt, project, replace(options, jobs=1))
        with suppress(BrokenProcessPool), threadpool_limits(1), pool(work, workers) as submit:
            for file, attempt in as_finished(submit, files, lambda: 2 * workers):
                attempts[file] = attempt
                listener.progress("Experiments", len(attempts), len(files))
    return attempts


class _TooLongError(Exception): ...


@dataclass
class _Impatient(Listener):
    name: str
    attempt: Attempt = field(default_factory=Attempt)
    started: float = 0

    def say(self, text: str) -> None:
        raise _TooLongError  # It is waiting, or starting anew.

    def warn(self, text: str) -> None:
        self.attempt.warnings.append(text)

    def progress(self, what: str, done: int, total: int) -> None:
        if what != self.name:  # a download
            raise _TooLongError
        self.started, self.attempt.fitted = self.started or time.monotonic(), done
        if done < total and time.monotonic() - self.started > PATIENCE:
            raise _TooLongError


def _attempt(project: Project, options: Options, file: Path) -> Attempt:
    listener = _Impatient(file.stem)
    with suppress(UserError, OSError, _TooLongError):
        paths = [path for path in read_paths(load(file)) if path.exists()]
        if all(path.is_file() and path.stat().st_size <= LARGEST_FILE for path in paths):
            listener.attempt.outcome = run(project, file, options, listener)
    return listener.attempt
