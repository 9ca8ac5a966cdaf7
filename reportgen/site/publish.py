"""Writing docs/results/, where generated files lie beside hand-written ones.

A record in each folder holds the checksums of what was generated. Only those files are replaced or deleted.
"""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from filelock import FileLock

from reportgen.errors import UserError
from reportgen.files import file_digest, write_if_changed
from reportgen.project import Project
from reportgen.site.escape import folder_name
from reportgen.site.svg import vega_bundle
from reportgen.site.templates import Templates

RECORD = ".generated.json"

Entries = set[tuple[str, str]]  # the name and the checksum of each file
if TYPE_CHECKING:
    from reportgen.analysis.report import Report

CARD = ".card.json"  # what the home page shows of an experiment
ASSETS = ["reportgen.css", "reportgen.js"]


@contextmanager
def generating(project: Project, folder: Path) -> Iterator[Path]:
    """Yield an empty folder. If the block succeeds, its files become the generated files of `folder`."""
    project.cache.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=project.cache, prefix="pages-") as stage:
        yield Path(stage)
        with FileLock(project.cache / "pages.lock"):
            _replace(folder, Path(stage))


def _replace(folder: Path, stage: Path) -> None:
    new, recorded = _entries(stage, {file.name for file in stage.iterdir()}), _recorded(folder)
    wanted = {name for name, _ in new}
    present = _entries(folder, wanted | {name for name, _ in recorded})
    if foreign := sorted(name for name, _ in present - recorded - new if name in wanted):
        raise UserError(
            f"{folder / foreign[0]} was written or edited by hand, and a generated file needs its place. "
            "Move or delete it. To change a generated page, override its template in site_templates/."
        )
    if present == new == recorded and new:
        return
    _record(folder, recorded | new)  # Wherever a kill strikes from here on, every file is known to be ours.
    for name, _ in (present & recorded) - new:
        if name not in wanted:
            (folder / name).unlink()
    for name, _ in new - present:
        Path(shutil.move(stage / name, folder / f"{RECORD}.next")).replace(folder / name)
    _record(folder, new)


def _entries(folder: Path, names: set[str]) -> Entries:
    files = folder.iterdir() if folder.is_dir() else ()
    return {(file.name, file_digest(file) if file.is_file() else "") for file in files if file.name in names}


def _recorded(folder: Path) -> Entries:
    try:
        return {(name, checksum) for name, checksum in json.loads((folder / RECORD).read_bytes())}
    except (FileNotFoundError, ValueError, TypeError):
        return set()


def _record(folder: Path, entries: Entries) -> None:
    if entries:
        write_if_changed(folder / RECORD, json.dumps(sorted(entries)).encode())
        return
    (folder / RECORD).unlink(missing_ok=True)
    with suppress(OSError):  # Hand-written files keep their folder.
        folder.rmdir()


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
