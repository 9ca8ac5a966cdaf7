"""`verify`: fit everything again, apart from the stored results, and compare."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from reportgen.analysis.report import Report
from reportgen.analysis.scores.averages import CASE, average
from reportgen.analysis.scores.metrics import METRICS
from reportgen.commands.context import Context
from reportgen.commands.render import open_report
from reportgen.commands.update import evaluated, opened
from reportgen.plan.stale import Checksums
from reportgen.results.read import Results
from reportgen.targets.base import Values


@dataclass(frozen=True)
class Verdict:
    name: str
    predictions: int
    differing: int
    scores: pd.DataFrame  # the axes, metric, stored, refitted and difference; means over the repeats
    changed: list[str]  # data and other inputs that are not those of the stored results
    tolerance: float

    @property
    def moved(self) -> pd.DataFrame:
        return self.scores[self.scores["difference"] > self.tolerance]

    @property
    def passed(self) -> bool:
        return self.moved.empty and not self.changed


def verify(context: Context, file: Path, tolerance: float) -> Verdict:
    with context.locked(file.stem), TemporaryDirectory() as scratch:
        stored = open_report(context.project, file)
        folders = (Path(scratch, "fits"), Path(scratch, "results"))
        with opened(file) as experiment:
            checksums, results, _ = evaluated(context, Checksums.of(experiment), None, *folders)
        changed = checksums.changed(stored.results)
        if not results.table("reported").astype(str).equals(stored.results.table("reported").astype(str)):
            changed.append("the reported figures")
        scores = _compare_scores(stored, Report(experiment, results))
        return Verdict(file.stem, *_compare_predictions(stored.results, results), scores, changed, tolerance)


def _compare_scores(stored: Report, refitted: Report) -> pd.DataFrame:
    """A score that only one side has differs without bound. One in the target's unit differs by a share."""
    by, means = [*CASE, "metric"], {}
    for name, report in {"stored": stored, "refitted": refitted}.items():
        means[name] = average(report.scores[~report.scores["reported"]], by).means.set_index(by)["mean"]
    table = pd.concat(means, axis=1).dropna(how="all").reset_index()
    has_unit = table["metric"].isin([name for name, metric in METRICS.items() if metric.has_unit])
    unit = table["stored"].abs().where(has_unit & (table["stored"] != 0), 1)
    return table.assign(difference=((table["stored"] - table["refitted"]).abs() / unit).fillna(np.inf))


def _compare_predictions(stored: Results, refitted: Results) -> tuple[int, int]:
    """How many predictions are stored, and how many of them were not made again."""
    rows = refitted.index.groupby(["data", "task", "size", "repeat"], observed=True).indices
    total = equal = 0
    for block in stored.blocks():
        total += block.predicted.size
        place = block.task.data, block.task.name, block.size, block.repeat
        mine = dict(zip(block.settings, block.predicted, strict=True))
        for other in refitted.blocks(refitted.index.iloc[rows.get(place, [])]):
            if np.array_equal(other.task.items[other.rows], block.task.items[block.rows]):
                pairs = zip(other.settings, other.predicted, strict=True)
                equal += sum(_equal(mine[s], row) for s, row in pairs if s in mine)
    return total, total - equal


def _equal(stored: Values, refitted: Values) -> int:
    """Numbers may differ in their last digits."""
    noise = 1e-9 * np.nanmax(np.abs(stored), initial=0)
    return int(np.isclose(stored, refitted, rtol=0, atol=noise, equal_nan=True).sum())
