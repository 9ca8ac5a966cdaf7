"""reportgen's own costs: building again, and growing tenfold."""

import shutil
import sys
from pathlib import Path

from tests.benchmarks.measure import REPORTGEN, measure
from tests.benchmarks.workloads import scaled, write, write_table

HEADER = ["Case", "Measured", "Target", "Met"]
THRESHOLD = "own_models.Threshold"


def _build(folder, experiments):
    write(folder, experiments)
    shutil.copy(Path(__file__).with_name("own_models.py"), folder / "experiments")
    return measure(folder, REPORTGEN, "build", "--jobs", "2")


def _edit(folder, experiments):
    """Build after an edit. Gives the `cut` of each fit, and the experiments whose pages were written."""
    log, pages = folder / "fits.log", folder / "docs" / "results"
    log.write_text("")
    before = {file: file.stat().st_mtime_ns for file in pages.glob("*/**/*.md")}
    _build(folder, experiments)
    written = [file for file in pages.glob("*/**/*.md") if file.stat().st_mtime_ns != before.get(file)]
    return log.read_text().split(), sorted({file.relative_to(pages).parts[0] for file in written})


def rebuild(folder, scale):
    models = {f"m{cut}": {THRESHOLD: {"cut": cut, "log": str(folder / "fits.log")}} for cut in range(3)}
    keys = {"data": write_table(folder / "table.csv", 400, 2, 2), "models": dict(list(models.items())[:2])}
    _build(folder, {"first": keys, "second": keys})
    idle, importing = (
        min(measure(folder, *command).seconds for _ in range(3))
        for command in ([REPORTGEN, "build"], [sys.executable, "-c", "import sklearn"])
    )
    measured = f"{idle:.2f} s; `import sklearn` takes {importing:.2f} s"
    yield ["`build` with nothing changed", measured, "half of that", idle <= importing / 2]

    edits = {"adding a model": ({"models": models}, ["2"] * 10), "editing a title": ({"title": "New"}, [])}
    for title, (edit, expected) in edits.items():
        keys |= edit
        fits, pages = _edit(folder, {"first": keys})
        measured, target = (
            f"{len(fitted)} fits, pages of {count}" for fitted, count in ((fits, len(pages)), (expected, 1))
        )
        yield [
            f"`build` after {title} in one of 2 experiments",
            measured,
            target,
            (fits, pages) == (expected, ["first"]),
        ]


def _project(folder, rows=400, data_sets=1, settings=1, experiments=1):
    folder.mkdir()
    data = [write_table(folder / f"table{seed}.csv", rows, 10, 2, seed) for seed in range(data_sets)]
    sweep = {"sweep": {"cut": [step / settings for step in range(settings)]}} if settings > 1 else {}
    keys = {"data": data, "models": {"threshold": {"steps": THRESHOLD} | sweep}}
    return _build(folder, {f"study{seed}": keys | {"seed": seed} for seed in range(experiments)})


def _growth(title, small, large):
    time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
    measured = f"{time:.1f}× the time ({large.seconds:.0f} s), {memory:.1f}× the memory"
    return [f"`build` with 10 times the {title}", measured, "12×", max(time, memory) <= 12]


def more_rows(folder, scale):
    rows = scaled(50_000, scale)
    costs = (_project(folder / str(count), rows=count) for count in (rows, 10 * rows))
    yield _growth(f"rows ({10 * rows:,})", *costs)


def more_experiments(folder, scale):
    few = scaled(3, scale)
    costs = (_project(folder / str(count), experiments=count) for count in (few, 10 * few))
    yield _growth(f"experiments ({10 * few})", *costs)


def more_fits(folder, scale):
    """Ten folds of 400 rows make 40 predictions a fit."""
    few, settings = scaled(10, scale), 1000
    small, large = (
        _project(folder / str(count), data_sets=count, settings=settings) for count in (few, 10 * few)
    )
    fits = 10 * few * settings * 10
    yield _growth(f"fits ({fits:,})", small, large)
    title = f"{fits:,} fits of 40 predictions: fit, store, score, render"
    yield [title, f"{large.megabytes:,.0f} MB", "2,000 MB", large.megabytes <= 2000]


UPKEEP = {
    "rebuild": rebuild,
    "more-rows": more_rows,
    "more-experiments": more_experiments,
    "more-fits": more_fits,
}
