"""Whether stored results answer to an experiment file. This needs no data."""

from reportgen.errors import ResultsError
from reportgen.results.store import Results
from reportgen.spec.definition import code_checksums, definition, extracts
from reportgen.spec.experiment import Experiment
from reportgen.spec.rules import metric_mistakes


def why_stale(experiment: Experiment, results: Results) -> str | None:
    manifest = results.manifest
    if manifest.definition != definition(experiment):
        return "the experiment file has changed"
    if not code_checksums(experiment).items() <= manifest.inputs.items():
        return "your code has changed"
    class_counts = {len(task.classes) for task in results.tasks.values()}
    if not set(filter(experiment.needs_probabilities, class_counts)) <= set(manifest.probabilities):
        return "a metric or view needs class probabilities, which were not kept"
    if not {extract.key for extract in extracts(experiment, manifest.inputs)} <= set(manifest.extracts):
        return "a view needs more from the data"
    return None


def require_current(experiment: Experiment, results: Results) -> None:
    if reason := why_stale(experiment, results):
        name = experiment.name
        raise ResultsError(f"The results of {name} are out of date: {reason}. Run `reportgen run {name}`.")
    tasks = results.tasks.values()
    if mistakes := [m for task in tasks for m in metric_mistakes(experiment, task.classes, task.positive)]:
        raise experiment.document.error(mistakes)
