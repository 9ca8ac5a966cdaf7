"""What a check says, and the line of YAML that mends it. A fix replaces a key, so it repeats its value."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from reportgen.analysis.inference.scoreboard import Scoreboard
from reportgen.analysis.prose.words import counted, listing, sentences
from reportgen.spec.base import Problem
from reportgen.spec.experiment import ALL
from reportgen.spec.models import Model, Step
from reportgen.spec.private import redacted
from reportgen.spec.source import Design, Source

SHOWN = 2  # cases in one note; the others are counted

PLAIN = re.compile(r"(?!(?i:true|false|null|none)\Z)[A-Za-z][\w.]*")


@dataclass(frozen=True)
class Fix:
    key: str
    value: Any
    under: str = ""  # where it goes; empty for the top level

    def __str__(self) -> str:
        return f"{flow(self.key)}: {flow(self.value)}{f'  # under {self.under}' if self.under else ''}"


@dataclass(frozen=True)
class Note:
    title: str
    evidence: str
    fix: str = ""  # YAML; a comment says where a line goes, unless that is the top level


class Case(NamedTuple):
    """One place where a check fires."""

    data: str
    task: str  # empty if it holds for the whole data set
    sentence: str  # without its full stop
    fix: Fix | None = None
    caveat: str = ""  # a clause for the finding, if the scores are inflated


@dataclass(frozen=True)
class Check:
    title: str
    meaning: str  # why its cases matter
    accepts: Problem | None
    cases: Callable[[Scoreboard], Iterable[Case]]

    def note(self, board: Scoreboard) -> Note | None:
        """One note for all cases, if there are any."""
        alike: dict[str, list[Case]] = {}
        for case in self.cases(board) if self.accepts in (None, board.target.problem) else ():
            alike.setdefault(case.sentence, []).append(case)
        shown, fixes = list(alike.values())[:SHOWN], dict[tuple[str, str], str]()
        texts = [f"{same[0].sentence}{_where(board, same)}." for same in shown]
        if len(alike) > SHOWN:
            texts.append(f"And {counted(len(alike) - SHOWN, 'more case')}.")
        for fix in (case.fix for same in shown for case in same[:SHOWN] if case.fix):
            fixes.setdefault((fix.under, fix.key), str(fix))  # Two lines for one key would undo each other.
        return Note(self.title, sentences(*texts, self.meaning), "\n".join(fixes.values())) if shown else None


def check(title: str, meaning: str, accepts: Problem | None = None) -> Callable[[Any], Check]:
    """Makes a check of a function that finds its cases."""
    return partial(Check, title, meaning, accepts)


def _where(board: Scoreboard, cases: Sequence[Case]) -> str:
    places = dict.fromkeys(board.label.place(case.data, case.task or ALL) for case in cases)
    return f" ({listing(places, 3)})" if len(board.results.tasks) > 1 else ""


def quoted(names: Iterable[str], most: int = 4) -> str:
    return listing((f"“{name}”" for name in dict.fromkeys(names)), most)


def flow(value: Any) -> str:
    """YAML on one line. Text is quoted unless it is surely read as that text."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(flow, value))}]"
    if isinstance(value, str) and PLAIN.fullmatch(value):
        return value
    return json.dumps(value, ensure_ascii=not str(value).isprintable())


def source_of(board: Scoreboard, data: str) -> Source:
    return board.experiment.sources[board.results.data[data].source]


def in_source(board: Scoreboard, data: str, key: str, value: Any) -> Fix:
    """A key of a data set's source. With one source, a key that it can inherit goes to the top level."""
    experiment, name = board.experiment, board.results.data[data].source
    if len(experiment.data) > 1:
        return Fix(key, value, f"data, in {flow(name)}")
    inherited = key in Design.model_fields and key not in experiment.data[name].model_fields_set
    return Fix(key, value, "" if inherited else "data, beside `path`")


def in_design(board: Scoreboard, data: str, key: str, **changes: Any) -> Fix:
    """Changes to a source's `split` or `tasks`."""
    present = getattr(source_of(board, data), key).model_dump(exclude_defaults=True)
    return in_source(board, data, key, present | changes)


def model_of(board: Scoreboard, data: str, name: str) -> Model:
    return board.experiment.models_on(board.results.data[data].source)[name]


def in_model(name: str, model: Model, key: str, value: Any) -> Fix | None:
    """One key of a model. A model that is only steps has no keys, so its entry is replaced."""
    value = list(map(_step, value)) if key == "steps" else value
    if model.model_fields_set == {"steps"}:
        return _if_public(Fix(name, value, "models"))
    return _if_public(Fix(key, value, f"models, in {flow(name)}"))


def new_model(name: str, steps: list[Step], **keys: Any) -> Fix | None:
    return _if_public(
        Fix(name, {"steps": list(map(_step, steps))} | {k: v for k, v in keys.items() if v}, "models")
    )


def _if_public(fix: Fix) -> Fix | None:
    """There is no fix if an argument may be a path or a credential."""
    return fix if redacted(fix.value) == fix.value else None


def _step(step: Step) -> Any:
    return {step.name: step.args} if step.args else step.name
