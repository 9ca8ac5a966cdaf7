"""What a check says, and the pieces that notes are made of."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from reportgen.analysis.words import counted, listing
from reportgen.spec.experiment import ALL

if TYPE_CHECKING:
    from reportgen.analysis.report import Report

SHOWN = 3  # cases in one note; the others are counted


@dataclass(frozen=True)
class Note:
    title: str
    evidence: str
    fix: str = ""  # YAML, under comments that say where it goes


def cases(report: "Report", found: Iterable[tuple[str, str, str]]) -> str:
    """Sentences from (data set, task, sentence), each with where it holds unless there is only one place."""
    places: dict[str, dict[str, None]] = {}
    for data, task, sentence in found:
        places.setdefault(sentence, {})[report.label.place(data, task or ALL)] = None
    several = len(report.results.tasks) > 1
    shown = [f"{text}{f' ({listing(where, 3)})' * several}." for text, where in list(places.items())[:SHOWN]]
    return " ".join(shown + [f"And {counted(len(places) - SHOWN, 'more case')}."] * (len(places) > SHOWN))


def quoted(names: Iterable[str], most: int = 4) -> str:
    return listing((f"“{name}”" for name in dict.fromkeys(names)), most)


def in_source(report: "Report", data: str, key: str, value: Any) -> str:
    """A line for the source of a data set. A key that it inherits is set at the top of the file."""
    name = report.results.data[data].source
    given = report.experiment.data[name].model_fields_set
    if key in type(report.experiment).model_fields and key not in given and len(report.experiment.data) == 1:
        return line(key, value)
    return line(key, value, f"data: {flow(name)}")


def line(key: str, value: Any, under: str = "") -> str:
    return f"{key}: {flow(value)}{f'  # under {under}' if under else ''}"


def flow(value: Any) -> str:
    """YAML on one line. Text is quoted unless it is surely read as that text."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(flow, value))}]"
    if isinstance(value, str) and re.fullmatch(r"(?!(?i:true|false|null|none)$)[A-Za-z][\w.]*", value):
        return value
    return json.dumps(value, ensure_ascii=isinstance(value, str) and not value.isprintable())
