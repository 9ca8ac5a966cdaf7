"""The command line."""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from reportgen.commands.context import TOLERANCE, Context
from reportgen.commands.run import runner
from reportgen.errors import RunError, UserError
from reportgen.project import Project
from reportgen.terminal import Terminal

DONE, FAILED, MISTAKE = 0, 1, 2

app = typer.Typer(
    help="Compare models from a short YAML file, and publish a site that reviewers can check.",
    epilog="Example: reportgen init demo && cd demo && reportgen build && mkdocs serve",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
project, terminal = Project(Path()), Terminal()
context = Context(project, terminal)


def _names(incomplete: str) -> list[str]:
    return [file.stem for file in project.experiments() if file.stem.startswith(incomplete)]


Files = Annotated[
    list[str] | None,
    typer.Argument(
        help="Names or paths of experiment files. Default: experiments/*.yaml.", autocompletion=_names
    ),
]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, help="Worker processes. Default: one per core.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Fit on this Dask scheduler's workers.")
]
Force = Annotated[bool, typer.Option("--force", help="Fit everything again.")]


@contextmanager
def _reporting(statuses: list[int]) -> Iterator[None]:
    """Turn what a user can mend into a message and an exit status."""
    try:
        yield
    except UserError as error:
        terminal.warn(str(error), "red")
        statuses.append(FAILED if isinstance(error, RunError) else MISTAKE)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        terminal.warn(f"{place}{error.strerror or error}. Stored results are unharmed.", "red")
        statuses.append(FAILED)
    finally:
        terminal.end_progress()


def _each(names: list[str] | None, step: Callable[[Path], int], is_rendering: bool = False) -> None:
    """A mistake in one experiment does not hold up the others."""
    files, statuses = project.find(names or ()), [DONE]
    for file in files:
        with _reporting(statuses):
            statuses.append(step(file))
    if is_rendering:
        from reportgen.commands.render import render_home

        render_home(context, files)
        if max(statuses) == DONE:
            terminal.say(f"The pages are in {project.pages}. See them with `mkdocs serve`.")
    raise typer.Exit(max(statuses))


def _runner(names: list[str] | None, context: Context) -> Callable[[Path], int]:
    run = runner(context, project.find(names or ()))

    def step(file: Path) -> int:
        outcome = run(file)
        terminal.outcome(outcome)
        return FAILED if outcome.failed else DONE

    return step


def _render(file: Path) -> int:
    from reportgen.commands.render import render

    render(context, file)
    return DONE


@app.command(epilog="Example: reportgen init study --data penguins.csv --target species")
def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to start the project.")] = Path(),
    data: Annotated[Path | None, typer.Option(help="Your table, or folder of documents.")] = None,
    target: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column to predict.")] = None,
    source: Annotated[
        str | None, typer.Option(metavar="URL", help="The git URL that the workflow installs reportgen from.")
    ] = None,
) -> None:
    """Start a project: a site, one experiment and a GitHub Pages workflow. Overwrites nothing."""
    from reportgen.commands.init import Start

    start = Start(folder, data, target, source)
    for path in start.write():
        terminal.say(f"Wrote {path}", "dim")
    for line in start.advice():
        terminal.say(line)


@app.command(epilog="Example: reportgen check penguins")
def check(files: Files = None) -> None:
    """Validate files and data, and show how each column was read and how many fits there are."""
    from reportgen.commands.check import check

    def step(file: Path) -> int:
        terminal.checked(check(project, file))
        return DONE

    _each(files, step)


@app.command(epilog="Example: reportgen run penguins --jobs 4")
def run(files: Files = None, jobs: Jobs = None, scheduler: Scheduler = None, force: Force = False) -> None:
    """Fit what is missing, and print the ranking."""
    _each(files, _runner(files, Context(project, terminal, jobs, scheduler, force)))


@app.command(epilog="Example: reportgen render && mkdocs serve")
def render(files: Files = None) -> None:
    """Turn stored results into Markdown pages. Needs no data."""
    _each(files, _render, is_rendering=True)


@app.command(epilog="Example: reportgen build --strict && mkdocs build --strict")
def build(
    files: Files = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    force: Force = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if a fit failed.")] = False,
) -> None:
    """Run, then render."""
    run = _runner(files, Context(project, terminal, jobs, scheduler, force))

    def step(file: Path) -> int:
        status = run(file)
        _render(file)
        return status if strict else DONE

    _each(files, step, is_rendering=True)


@app.command(epilog="Example: reportgen fetch reuters-learning-curve")
def fetch(files: Files = None) -> None:
    """Download the declared data, and check its checksums."""
    from reportgen.commands.fetch import fetch

    def step(file: Path) -> int:
        sources = [f"{name} is complete, {new:,} downloaded" for name, new in fetch(file, terminal).items()]
        terminal.say(f"{file.stem}: {'; '.join(sources) or 'nothing to download'}")
        return DONE

    _each(files, step)


@app.command(epilog="Example: reportgen verify penguins --tolerance 0")
def verify(
    files: Files = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    tolerance: Annotated[float, typer.Option(min=0, help="How far a score may move.")] = TOLERANCE,
) -> None:
    """Fit again and compare with the stored results, which stay as they are."""
    from reportgen.commands.verify import verify

    def step(file: Path) -> int:
        verdict = verify(Context(project, terminal, jobs, scheduler), file, tolerance)
        terminal.verdict(verdict)
        return DONE if verdict.passed else FAILED

    _each(files, step)


@app.command(epilog="Example: reportgen export penguins scores > scores.csv")
def export(
    name: Annotated[str, typer.Argument(help="An experiment.", autocompletion=_names)],
    table: Annotated[
        str, typer.Argument(help="splits, predictions, scores, fold_scores, ranking or comparisons.")
    ],
) -> None:
    """Write one table as CSV to standard output."""
    from reportgen.analysis.export import csv_text
    from reportgen.commands.render import exported

    for number, piece in enumerate(exported(project, name, table)):
        sys.stdout.buffer.write(csv_text(piece, header=number == 0).encode())


@app.command(epilog="Example: reportgen clean")
def clean() -> None:
    """Delete caches and superseded fits. Stored results stay."""
    from reportgen.commands.clean import clean

    terminal.say(f"Freed {clean(context) / 1e6:,.1f} MB.")


@app.command(epilog="Example: reportgen schema > experiments/schema.json")
def schema() -> None:
    """Write the JSON Schema of experiment files to standard output."""
    from reportgen.spec.json_schema import schema_text

    sys.stdout.buffer.write(schema_text().encode())


def _version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        terminal.say(f"reportgen {version('reportgen')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None: ...


def main() -> None:
    # These save a fifth of a short run: importing makes many objects but no garbage, and fits use one thread.
    gc.set_threshold(100_000, 50, 100)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    statuses: list[int] = []
    with _reporting(statuses):
        app(prog_name="reportgen")
    sys.exit(max(statuses))
