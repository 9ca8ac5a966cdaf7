"""`run`: fit what is missing."""

from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path

from reportgen.commands.context import Context, Listener, Outcome
from reportgen.commands.stamp import Stamp
from reportgen.errors import UserError

MANY = 8  # experiments that are worth running side by side
SMALL_FILE, FEW_FITS = (
    2**17,
    100,
)  # bytes and fits, up to which most of the time goes into what one process does


@dataclass
class _Warnings(Listener):
    texts: list[str] = field(default_factory=list)

    def warn(self, text: str) -> None:
        self.texts.append(text)


Finished = tuple[Outcome, list[str]]  # with its warnings


def runner(context: Context, files: list[Path]) -> Callable[[Path], Outcome]:
    """The function that runs one of these files. Many small ones are run before it returns."""
    finished: dict[Path, Finished] = {}
    if len(files) >= MANY and not context.scheduler:
        finished = {file: (saved, []) for file in files if (saved := _recalled(context, file))}
        if len(due := [file for file in files if file not in finished]) >= MANY:
            finished |= _side_by_side(context, due)

    def finish(file: Path) -> Outcome:
        outcome, warnings = finished.get(file) or (run(context, file), [])
        for text in warnings:
            context.listener.warn(text)
        return outcome

    return finish


def run(context: Context, file: Path) -> Outcome:
    with context.locked(file.stem):
        if saved := _recalled(context, file):
            return saved
        from reportgen.commands.update import update

        stamp = Stamp(context.project, file, "run")
        stamp.watch([file])
        outcome = update(context, file, stamp)
        if not outcome.failed:
            stamp.watch([context.project.results(file.stem)])
            stamp.save(asdict(replace(outcome, fitted=0)))
        return outcome


def _recalled(context: Context, file: Path) -> Outcome | None:
    saved = None if context.force else Stamp(context.project, file, "run").recall()
    return Outcome(**saved) if saved else None


def _side_by_side(context: Context, files: list[Path]) -> Iterator[tuple[Path, Finished]]:
    """A worker for each small experiment. The others run in the usual way, which reports mistakes."""
    from reportgen.commands import evaluate  # noqa: F401  Forked workers inherit it.
    from reportgen.workers.pool import FORKS, as_finished, pool, worker_count

    if FORKS and (workers := min(worker_count(context.jobs), len(files))) > 1:
        with suppress(BrokenExecutor), pool(partial(_if_small, context), workers) as submit:
            for done, (file, finished) in enumerate(as_finished(submit, files, lambda: 2 * workers), 1):
                context.listener.progress("Experiments", done, len(files))
                if finished:
                    yield file, finished


def _if_small(context: Context, file: Path) -> Finished | None:
    from reportgen.plan.stale import read_paths
    from reportgen.spec.load import load
    from reportgen.spec.rules import planned_fits

    with suppress(UserError, OSError):
        experiment, warnings = load(file), _Warnings()
        paths = [path for path in read_paths(experiment) if path.exists()]
        may_be_large = (
            s.generate or s.download or s.split.method == "leave_one_out" for s in experiment.sources.values()
        )
        is_small = all(path.is_file() and path.stat().st_size <= SMALL_FILE for path in paths)
        if is_small and planned_fits(experiment) <= FEW_FITS and not any(may_be_large):
            return run(replace(context, listener=warnings, jobs=1), file), warnings.texts
    return None
