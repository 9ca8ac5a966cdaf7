"""Writing docs/results/."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.project import Project
from reportgen.site.escape import folder_name
from reportgen.site.generated import RECORD, generating
from reportgen.site.svg import vega_bundle
from reportgen.site.templates import Templates

if TYPE_CHECKING:
    from reportgen.analysis.report import Report

CARD = ".card.json"  # what the home page shows of an experiment
ASSETS = ["reportgen.css", "reportgen.js"]


def folder(project: Project, name: str) -> Path:
    return project.pages / folder_name(name)


def render(project: Project, report: "Report") -> None:
    """Write the pages of one experiment."""
    from reportgen.site.pages import write_pages  # The home page does without pandas and Altair.

    with generating(project, folder(project, report.experiment.name)) as stage:
        card = write_pages(project, report, stage)
        (stage / CARD).write_bytes(json.dumps(card).encode())


def render_home(project: Project, names: Iterable[str]) -> None:
    """Write the home page and the shared files, and remove the pages of experiments not in `names`."""
    kept = [folder(project, name) for name in names]
    for stale in {record.parent for record in project.pages.glob(f"*/{RECORD}")}.difference(kept):
        with generating(project, stale):
            pass
    cards = {path.name: json.loads((path / CARD).read_bytes()) for path in kept if (path / CARD).exists()}
    templates = Templates(project)
    with generating(project, project.pages) as stage:
        templates.write(stage / "index.md", "home.md", cards=cards)
        entries = [(card["title"], target) for target, card in cards.items()]
        templates.write(stage / ".nav.yml", "nav.yml", title="Results", entries=entries)
        for asset in ASSETS:
            shutil.copyfile(templates.path(asset), stage / asset)
        notice = templates.path("vega-licence.txt").read_bytes()
        (stage / "vega.js").write_bytes(b"/*!\n" + notice + b"*/\n" + vega_bundle(project.cache))
