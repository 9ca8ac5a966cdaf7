"""Lines of YAML that mend what a check found. Each replaces the key's present value, so it repeats that."""

import json
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from reportgen.private import redacted
from reportgen.spec.models import Model, Step
from reportgen.spec.source import Design, Source

if TYPE_CHECKING:
    from reportgen.analysis.report import Report

PLAIN = re.compile(r"(?!(?i:true|false|null|none)\Z)[A-Za-z][\w.]*")


@dataclass(frozen=True)
class Fix:
    key: str
    value: Any
    under: str = ""  # where it goes; empty for the top level

    def __str__(self) -> str:
        return f"{flow(self.key)}: {flow(self.value)}{f'  # under {self.under}' if self.under else ''}"


def flow(value: Any) -> str:
    """YAML on one line. Text is quoted unless it is surely read as that text."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(flow, value))}]"
    if isinstance(value, str) and PLAIN.fullmatch(value):
        return value
    return json.dumps(value, ensure_ascii=not str(value).isprintable())


def source_of(report: "Report", data: str) -> Source:
    return report.experiment.sources[report.results.data[data].source]


def in_source(report: "Report", data: str, key: str, value: Any) -> Fix:
    """A key of a data set's source. With one source, a key that it can inherit goes to the top level."""
    experiment, name = report.experiment, report.results.data[data].source
    if len(experiment.data) > 1:
        return Fix(key, value, f"data, in {flow(name)}")
    inherited = key in Design.model_fields and key not in experiment.data[name].model_fields_set
    return Fix(key, value, "" if inherited else "data, beside `path`")


def in_design(report: "Report", data: str, key: str, **changes: Any) -> Fix:
    """Changes to a source's `split` or `tasks`."""
    present = getattr(source_of(report, data), key).model_dump(exclude_defaults=True)
    return in_source(report, data, key, present | changes)


def model_of(report: "Report", data: str, name: str) -> Model:
    return report.experiment.models_for(report.results.data[data].sparse)[name]


def in_model(name: str, model: Model, key: str, value: Any) -> Fix | None:
    """One key of a model. A model that is only steps has no keys, so its entry is replaced."""
    value = list(map(_step, value)) if key == "steps" else value
    if model.model_fields_set == {"steps"}:
        return public(Fix(name, value, "models"))
    return public(Fix(key, value, f"models, in {flow(name)}"))


def new_model(name: str, steps: list[Step], **keys: Any) -> Fix | None:
    return public(
        Fix(name, {"steps": list(map(_step, steps))} | {k: v for k, v in keys.items() if v}, "models")
    )


def public(fix: Fix) -> Fix | None:
    """There is no fix if an argument may be a path or a credential."""
    return fix if redacted(fix.value) == fix.value else None


def _step(step: Step) -> Any:
    return {step.name: step.args} if step.args else step.name
