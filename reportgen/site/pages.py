"""The pages of one experiment."""

from pathlib import Path
from typing import get_args

from reportgen.analysis.report import Report
from reportgen.project import Project
from reportgen.site.escape import one_line
from reportgen.site.methods.page import audit, method_sections
from reportgen.site.templates import Templates
from reportgen.site.writer import Writer
from reportgen.spec.views import Page
from reportgen.views.sections import headline, sections


def write_pages(project: Project, report: Report, folder: Path) -> dict[str, object]:
    """Fill `folder`, and return the experiment's card for the home page."""
    writer = Writer(folder, project.cache, Templates(project))
    content = [*sections(report), *method_sections(report)]
    used = {"Summary", *(section.page for section in content)}
    pages = {page: _file(page) for page in get_args(Page) if page in used}
    shared = {"report": report, "title": _title(report), "pages": pages}
    for page, file in pages.items():
        body = [writer.section(section) for section in content if section.page == page]
        template = {"Summary": "summary.md", "Methods": "methods.md"}.get(page, "page.md")
        more = audit(project, report, folder) if page == "Methods" else {}
        writer.templates.write(folder / file, template, page=page, sections=body, **shared, **more)
    writer.templates.write(folder / ".nav.yml", "nav.yml", title=_title(report), entries=pages.items())
    figure = headline(report)
    return {
        "title": _title(report),
        "finding": report.finding.sentence,
        "notes": len(report.notes),
        "pages": pages,
        "figure": figure and writer.figure(figure, ("", "headline")),
    }


def _title(report: Report) -> str:
    name = one_line(report.experiment.name.replace("-", " ").replace("_", " ")) or report.experiment.name
    return report.experiment.title or name[:1].upper() + name[1:]


def _file(page: Page) -> str:
    return "index.md" if page == "Summary" else f"{page.lower().replace(' ', '-')}.md"
