"""Time reportgen, and print Markdown tables. The exit status is 1 if a target was missed."""

import argparse
import contextlib
import os
import platform
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

from tests.benchmarks import races, upkeep

TABLES = [(races.HEADER, races.RACES), (upkeep.HEADER, upkeep.UPKEEP)]


def arguments():
    names = [name for _, cases in TABLES for name in cases]
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", default=names, help=f"default: {' '.join(names)}")
    parser.add_argument(
        "--scale", type=float, default=1, help="a share of the full size; targets are set for 1"
    )
    parser.add_argument("--keep", type=Path, help="a new folder to leave the projects in, for profiling")
    options = parser.parse_args()
    if unknown := set(options.names) - set(names):
        parser.error(f"unknown: {' '.join(sorted(unknown))}. Choose from {' '.join(names)}.")
    return options


def show(cells):
    words = [("yes" if cell else "**no**") if isinstance(cell, bool) else cell for cell in cells]
    print(f"| {' | '.join(words)} |", flush=True)
    return all(cell is not False for cell in cells)


def run(name, case, folder, scale):
    """Whether the case met its targets. One that fails leaves the others to run."""
    folder.mkdir(parents=True)
    try:
        return all([show(row) for row in case(folder, scale)])  # noqa: C419  Every row must be shown.
    except RuntimeError as error:
        print(f"{name}: {error}", file=sys.stderr)
        return False


def main():
    options, start, met = arguments(), time.monotonic(), True
    with contextlib.nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory() as root:
        for header, cases in TABLES:
            if chosen := [name for name in cases if name in options.names]:
                show(header)
                show(["---"] * len(header))
                for name in chosen:
                    met &= run(name, cases[name], Path(root).resolve() / name, options.scale)
                print()
    machine = f"{os.cpu_count()} cores ({platform.machine()}), Python {platform.python_version()}"
    print(f"{machine}, scikit-learn {version('scikit-learn')}; {time.monotonic() - start:.0f} s in all.")
    return 0 if met else 1


sys.exit(main())
