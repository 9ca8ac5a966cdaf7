"""`check`: validate an experiment file and its data."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reportgen.analysis.inference.designs import fewest_data_sets, why_no_verdict
from reportgen.commands.update import opened
from reportgen.plan.missing import Missing
from reportgen.plan.plan import AbsentDataError, Plan, PlannedData
from reportgen.plan.stale import Checksums
from reportgen.project import Project
from reportgen.results.read import MANIFEST


@dataclass(frozen=True)
class Checked:
    name: str
    data: list[PlannedData]
    absent: list[str]  # sources that could not be checked
    fits: int
    no_verdicts: list[str]  # where the design could not show even the largest difference


def check(project: Project, file: Path) -> Checked:
    """Absent data is no mistake if it can be downloaded, or if there are stored results."""
    has_results = (project.results(file.stem) / MANIFEST).exists()
    with opened(file) as experiment:
        plan = Plan(Checksums.of(experiment), None, project.documents, {})
        missing = Missing(plan, None)
        missing.workloads()
        missing.reported()
    absent = {mistake: mistake.source for mistake in plan.mistakes if isinstance(mistake, AbsentDataError)}
    absent = {
        mistake: name for mistake, name in absent.items() if has_results or experiment.sources[name].download
    }
    if mistakes := [mistake for mistake in plan.mistakes if mistake not in absent]:
        raise experiment.document.error(mistakes)
    return Checked(
        experiment.name,
        list(plan.data.values()),
        list(absent.values()),
        missing.fits,
        list(dict.fromkeys(_no_verdicts(plan))),
    )


def _no_verdicts(plan: Plan) -> Iterator[str]:
    models = {name: len({(s.features, s.model) for s in one.keys}) - 1 for name, one in plan.data.items()}
    for planned in plan.data.values():
        source = plan.experiment.sources[planned.data.source]
        for task in planned.tasks if not planned.data.replicate else ():
            if reason := why_no_verdict(task, models[task.data], source.split.method == "leave_one_out"):
                yield f"The ranking on {planned.data.source} can show no difference. {reason}."
    # A ranking spans the replicates of a point, and another all data sets.
    spans = {f"the replicates of {one.data.source}": one.data.replicate for one in plan.data.values()}
    spans["the data sets"] = len({one.data.checksum for one in plan.data.values()})
    for place, count in spans.items():
        needed = fewest_data_sets(max(models.values(), default=0))
        if count and 1 < count < needed:
            yield f"The ranking across {place} can show no difference: that takes {needed}, not {count}."
