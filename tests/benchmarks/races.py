"""reportgen beside the expert's script."""

import pickle
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

import reportgen
from tests.benchmarks import workloads
from tests.benchmarks.measure import REPORTGEN, measure

HEADER = ["Workload", "Script", "reportgen", "Gain", "CPU gain", "Target", "Met", "Predictions that differ"]
SPLIT = ["data", "task", "size", "repeat", "fold"]
SETTING = ["features", "model", "params"]
API = (sys.executable, "-c", "import reportgen; reportgen.run(jobs=2)")


@dataclass(frozen=True)
class Race:
    title: str
    workload: Callable
    target: float | None = None
    """How many times faster. Without one: never slower by more than a second or 5%."""
    peer: str = ""
    """The script, if it is not named as the workload is."""
    command: tuple[str, ...] = (REPORTGEN, "run", "--jobs", "2")

    def __call__(self, folder, scale):
        experiments = self.workload(folder, scale)
        workloads.write(folder, experiments)
        ours = measure(folder, *self.command)
        splits, predictions = (_export(folder, experiments, table) for table in ("splits", "predictions"))
        _gather(splits).to_pickle(folder / "splits.pickle")
        script = Path(__file__).with_name("peers") / f"{self.peer or self.workload.__name__}.py"
        peer = measure(folder, sys.executable, script)
        differing, compared = _compare(predictions, pickle.loads((folder / "predicted.pickle").read_bytes()))
        allowed = peer.seconds / self.target if self.target else max(peer.seconds + 1, peer.seconds * 1.05)
        yield [
            self.title,
            *(f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB" for cost in (peer, ours)),
            f"{peer.seconds / ours.seconds:.1f}×",
            f"{peer.cpu / ours.cpu:.1f}×",
            f"{self.target:g}×" if self.target else "not slower",
            ours.seconds <= allowed and differing * 100_000 <= compared,
            f"{differing} of {compared:,}",
        ]


def _export(folder, names, table):
    """Sizes become text, so that an empty one equals itself."""
    rows = pd.concat([reportgen.export(name, table, root=folder) for name in names])
    return rows.assign(size=rows["size"].astype("string").fillna(""))


def _gather(splits):
    """A row for each split, so that the script spends no time on reading them."""
    rows = [
        (*key, *(items["item"].to_numpy()[items["role"] == role] for role in ("train", "test")))
        for key, items in splits.groupby(SPLIT, sort=False)
    ]
    return pd.DataFrame(rows, columns=[*SPLIT, "train", "test"])


def _compare(predictions, peer):
    fits = predictions[predictions["model"] != "baseline"].groupby(SPLIT + SETTING)["predicted"]
    ours, theirs = {key: labels.to_numpy(str) for key, labels in fits}, {row[:-1]: row[-1] for row in peer}
    if ours.keys() != theirs.keys():
        raise RuntimeError(f"Only one side fitted {min(ours.keys() ^ theirs.keys())}.")
    differing = 0
    for key, labels in theirs.items():
        task = key[1]
        differing += int((labels != (ours[key] == task if labels.dtype == bool else ours[key])).sum())
    return differing, sum(map(len, theirs.values()))


RACES = {
    "reuters": Race("Reuters learning curve", workloads.reuters, 12),
    "brown": Race("Brown, 3 feature sets by 3 models", workloads.brown, 2.5),
    "gaussian": Race("Sweeps on small Gaussian sets", workloads.gaussian, 3),
    "leave-one-out": Race("Leave-one-out on Brown", workloads.leave_one_out, 10),
    "table": Race("A table of 100,000 rows", workloads.table, peer="tables"),
    "documents": Race("50,000 documents", workloads.documents),
    "experiments": Race("50 experiments", workloads.experiments, peer="tables"),
    "tiny": Race("One tiny experiment", workloads.tiny, peer="tables"),
    "characters": Race("Character n-grams", workloads.characters),
    "kernel": Race("RBF kernel on text", workloads.kernel),
    "tune": Race("`tune` on text", workloads.tune),
    "api-tiny": Race("One tiny experiment, from Python", workloads.tiny, peer="tables", command=API),
    "api-kernel": Race("RBF kernel on text, from Python", workloads.kernel, command=API),
}
