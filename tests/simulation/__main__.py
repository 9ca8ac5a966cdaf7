"""Measure how often equal models get a verdict, as a Markdown table. Exits with 1 if a target is missed."""

import argparse
import sys
import tempfile
from itertools import product
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from tests.simulation import designs

BATCH = 50  # runs in one experiment
LIMITS = {
    "ruled out": (0, 0.07),
    "pair differs": (0, 0.07),
    "score covered": (0.92, 1),
    "difference covered": (0.92, 1),
}


def cell(folder, design, problem, learner, size, runs):
    batches = [
        designs.simulate(folder / str(seed), design, problem, learner, size, min(runs, BATCH), seed)
        for seed in range(max(runs // BATCH, 1))
    ]
    ranking, pairs = (pd.concat(tables) for tables in zip(*batches, strict=True))
    place = {"problem": problem, "learner": learner, "sizes": bool(size)}
    rows = [{"design": design} | place | designs.rates(ranking, pairs)]
    if design == "holdout":
        across = designs.over_data_sets(folder / "across", ranking, problem, runs)
        rows.append({"design": "10 data sets"} | place | designs.rates(*across))
    print(*rows, sep="\n", file=sys.stderr)
    return rows


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.simulation", description=__doc__)
    parser.add_argument(
        "designs", nargs="*", default=list(designs.SPLITS), help=f"default: {list(designs.SPLITS)}"
    )
    parser.add_argument("--runs", type=int, default=1_000)
    options = parser.parse_args()
    cells = product(options.designs, designs.LEARNERS, [None, designs.SIZE])
    with tempfile.TemporaryDirectory() as root:
        rows = Parallel(-1)(
            delayed(cell)(Path(root, str(number)), design, *learner, size, options.runs)
            for number, (design, learner, size) in enumerate(cells)
        )
        power = designs.power(Path(root, "power"), min(options.runs, 400))
    table = pd.DataFrame(row for own in rows for row in own).dropna()
    print("| Design | Ruled out | Pair differs | Score covered | Difference covered |\n|---|--:|--:|--:|--:|")
    for design, own in table.groupby("design", sort=False):
        print(
            f"| {design} |",
            " | ".join(f"{own[name].min():.1%} to {own[name].max():.1%}" for name in LIMITS),
            "|",
        )
    print(f"\nA gap of 5 points on 1,000 items was found in {power:.0%} of the runs.")
    return int(power < 0.45 or not all(table[name].between(*limits).all() for name, limits in LIMITS.items()))


if __name__ == "__main__":
    sys.exit(main())
