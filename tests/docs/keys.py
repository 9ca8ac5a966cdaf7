"""Writes docs/reference/keys.md from the schema: `python -m tests.docs.keys`."""

import json
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal, get_args, get_origin

from pydantic import BaseModel

from reportgen.spec import experiment, models, source, views

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "keys.md"
VIEWS = {f"`{name}`": resolve_name(path) for name, path in views.VIEWS.items()}
SECTIONS = {  # title -> the entry, and the one whose keys are listed elsewhere
    "Top level": (experiment.Experiment, source.Design),
    "Top level, or in a source": (source.Design, None),
    "A source": (source.Source, (source.Design, source.File)),
    "A source, `metadata` or `scores`": (source.File, None),
    "`generate: gaussian`": (source.Generator, None),
    "`download`": (source.Download, None),
    "`tasks`": (source.Tasks, None),
    "`split`": (source.Splitting, None),
    "`sizes`": (source.Sizes, None),
    "A feature set": (models.Features, None),
    "A model": (models.Model, None),
    "`sample`": (models.Sample, None),
    "A parameter in `sample`": (models.Distribution, None),
    "`publish`": (experiment.Publish, None),
    "Every view": (views.View, None),
} | {f"The view {name}": (view, views.View) for name, view in VIEWS.items()}


def choices(annotation):
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in choices(part)]


def row(name, field):
    text = " ".join(field.description.split())
    if options := list(filter(None, choices(field.annotation))):
        text += f" Values: {', '.join(f'`{option}`' for option in options)}."
    default = field.default
    is_plain = (
        not field.is_required()
        and not isinstance(default, BaseModel | dict)
        and default not in (None, [], "")
    )
    shown = json.dumps(default).replace('"', "") if is_plain else ""
    return f"| `{name}` | {f'`{shown}`' if shown else 'required' * field.is_required()} | {text} |"


def page():
    lines = ["# All keys", "", "<!-- Written by `python -m tests.docs.keys`, from the schema. -->", ""]
    lines += ["[The experiment file](experiment-file.md) says how they work together."]
    for title, (entry, others) in SECTIONS.items():
        others = others if isinstance(others, tuple) else filter(None, [others])
        listed = {name for other in others for name in other.model_fields}
        rows = [row(name, field) for name, field in entry.model_fields.items() if name not in listed]
        lines += ["", f"## {title}", "", " ".join(entry.__doc__.split())]
        lines += ["", "| Key | Default | Meaning |", "|---|---|---|", *rows] if rows else []
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
