"""`verify`: fit everything again, apart from the stored results, and compare."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from reportgen.analysis.report import Report
from reportgen.commands.locks import locked
from reportgen.commands.render import open_report
from reportgen.commands.update import Update, opened
from reportgen.evaluation.contents import Contents
from reportgen.results.records import AXES
from reportgen.results.store import Results

SCORE_AXES = [axis for axis in AXES if axis != "repeat"] + ["metric"]


@dataclass(frozen=True)
class Verdict:
    name: str
    predictions: int
    differing: int
    scores: pd.DataFrame  # SCORE_AXES, stored, refitted and difference; means over the repeats
    changed: list[str]  # data and other inputs that are not those of the stored results
    tolerance: float

    @property
    def moved(self) -> pd.DataFrame:
        return self.scores[self.scores["difference"] > self.tolerance]

    @property
    def passed(self) -> bool:
        return self.moved.empty and not self.changed


def verify(update: Update, file: Path, tolerance: float) -> Verdict:
    with locked(update.project, file.stem, update.listener), TemporaryDirectory() as scratch:
        stored = open_report(update.project, file)
        with opened(file) as experiment:
            folders = Path(scratch, "fits"), Path(scratch, "results")
            contents, results, _ = update.evaluate(Contents.of(experiment, None), *folders)
        changed = replace(contents, stored=stored.results).changed()
        if not _figures(results).equals(_figures(stored.results)):
            changed.append("the reported figures")
        scores = _compare_scores(stored, Report(experiment, results))
        return Verdict(file.stem, *_compare_predictions(stored.results, results), scores, changed, tolerance)


def _figures(results: Results) -> pd.DataFrame:
    return results.table("reported").astype(str)


def _compare_scores(stored: Report, refitted: Report) -> pd.DataFrame:
    """A score that only one side has differs without bound."""
    means = {
        name: report.scores.groupby(SCORE_AXES, observed=True)["value"].mean()
        for name, report in {"stored": stored, "refitted": refitted}.items()
    }
    table = pd.concat(means, axis=1).dropna(how="all").reset_index()
    return table.assign(difference=(table["stored"] - table["refitted"]).abs().fillna(np.inf))


def _compare_predictions(stored: Results, refitted: Results) -> tuple[int, int]:
    """How many predictions are stored, and how many of them were not made again."""
    rows = refitted.index.groupby(["data", "task", "size", "repeat"], observed=True).indices
    total = equal = 0
    for block in stored.blocks():
        total += block.predicted.size
        place = block.task.data, block.task.name, block.size, block.repeat
        mine = {setting[:3]: row for setting, row in zip(block.settings, block.predicted, strict=True)}
        for other in refitted.blocks(refitted.index.iloc[rows.get(place, [])]):
            if np.array_equal(other.task.items[other.rows], block.task.items[block.rows]):
                pairs = zip(other.settings, other.predicted, strict=True)
                equal += sum(int((mine[s[:3]] == row).sum()) for s, row in pairs if s[:3] in mine)
    return total, total - equal
