"""The pages of one experiment, with the files that their tables and charts link to."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from markupsafe import Markup

from reportgen.analysis.report import Report
from reportgen.project import Project
from reportgen.site.escape import Slugs, one_line
from reportgen.site.layout import Layout
from reportgen.site.methods.page import audit, method_sections
from reportgen.site.svg import write_chart
from reportgen.site.templates import Templates
from reportgen.spec.views import Page
from reportgen.views.kit.parts import Figure, Markdown, Panel, Paragraph, Part, Section, Table
from reportgen.views.sections import headline, sections

Trail = tuple[str, ...]  # the headings that a part stands under


@dataclass(frozen=True)
class Writer:
    """Writes into one experiment's folder."""

    folder: Path
    cache: Path
    templates: Templates
    files: Slugs = field(default_factory=lambda: Slugs("scores", "predictions", "splits"))
    anchors: Slugs = field(default_factory=lambda: Slugs("checks", "experiment-file", "downloads", "verify"))

    def section(self, section: Section) -> Markup:
        return self.part(Panel(section.title, section.parts), ())

    def part(self, part: Part, trail: Trail) -> Markup:
        match part:
            case Markdown(text):
                return Markup(text)
            case Paragraph(text):
                return self.templates.render("paragraph.md", text=text)
            case Table():
                return self._table(part, trail)
            case Figure():
                return self.templates.render("figure.md", **self.figure(part, trail))
            case Panel():
                return self._panel(part, trail)

    def figure(self, figure: Figure, trail: Trail) -> dict[str, object]:
        """Write the chart's files, and return what `figure.md` needs."""
        file = self.files(*trail[1:], figure.title, "chart")
        width, height = write_chart(figure, self.folder / file, self.cache)
        words = {"title": _own_title(figure, trail), "caption": figure.caption, "alt": figure.alt}
        return words | {"file": file, "width": width, "height": height}

    def _table(self, table: Table, trail: Trail) -> Markup:
        file, layout = self.files(*trail[1:], table.title or "table"), Layout(table)
        (self.folder / f"{file}.csv").write_bytes(layout.csv().encode("utf-8-sig"))  # The mark is for Excel.
        title = ": ".join(dict.fromkeys(filter(None, [*trail[1:], table.title])))
        self.templates.write(
            self.folder / f"{file}.tex", "table.tex", table=table, layout=layout, title=title
        )
        return self.templates.render(
            "table.md", table=table, layout=layout, file=file, title=_own_title(table, trail)
        )

    def _panel(self, panel: Panel, trail: Trail) -> Markup:
        trail = (*trail, panel.title)
        anchor = self.anchors(*trail)
        parts = [self.part(part, trail) for part in panel.parts]
        return self.templates.render(
            "panel.md", panel=panel, parts=parts, anchor=anchor, level=len(trail) + 1
        )


def _own_title(part: Table | Figure, trail: Trail) -> str:
    """Nothing, if the heading above says the same."""
    return "" if part.title in trail[-1:] else part.title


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
