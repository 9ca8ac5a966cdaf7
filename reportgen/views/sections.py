"""From `report`, or the automatic choice, to the sections of an experiment's pages."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from altair.utils.schemapi import debug_mode

from reportgen.analysis.report import Report
from reportgen.spec import views
from reportgen.spec.view_axes import GENERATOR_AXES, RATIO
from reportgen.views import labels
from reportgen.views.automatic import automatic_views, headline_views
from reportgen.views.breakdown import per_class, slices
from reportgen.views.compare import compare
from reportgen.views.confusion import confusion
from reportgen.views.curve import curve
from reportgen.views.errors import errors
from reportgen.views.parts import Figure, Markdown, Page, Panel, Paragraph, Part, Section
from reportgen.views.projection import projection
from reportgen.views.ranking import headline_figure, ranking_sections
from reportgen.views.roc import roc
from reportgen.views.table import table
from reportgen.views.tuning import tuning


class Kind(NamedTuple):
    draw: Callable[[Report, Any], list[Part]]
    title: str
    page: Page


KINDS: dict[type[views.View], Kind] = {
    views.TableView: Kind(table, "Scores", "Summary"),
    views.PerClassView: Kind(per_class, "Scores per class", "Per class"),
    views.ConfusionView: Kind(confusion, "Confusion", "Per class"),
    views.CurveView: Kind(curve, "Scores", "Parameters"),
    views.CompareView: Kind(compare, "Pairwise comparison", "Comparison"),
    views.TuningView: Kind(tuning, "Tuning", "Parameters"),
    views.SlicesView: Kind(slices, "Slices", "Per class"),
    views.RocView: Kind(roc, "ROC and precision-recall curves", "Per class"),
    views.ProjectionView: Kind(projection, "Principal components", "Data"),
    views.ErrorsView: Kind(errors, "Items most often misclassified", "Per class"),
    views.TextView: Kind(lambda _, view: [Markdown(view.text)], "", "Summary"),
}
# A curve or a gap goes on the page of its axis.
PAGES: dict[str | None, Page] = {"size": "Training size", **dict.fromkeys((*GENERATOR_AXES, RATIO), "Data")}
NOTHING = Paragraph("No results match this view.")


def sections(report: Report) -> list[Section]:
    is_automatic = report.experiment.report is None
    chosen = automatic_views(report) if is_automatic else report.experiment.views
    with debug_mode(False):  # Checking each object against the schema takes longer than drawing it.
        found, closing = ranking_sections(report)
        for index, view in enumerate(chosen):
            parts = KINDS[type(view)].draw(report, view)
            if parts or not is_automatic:
                found.append(Section(view.title or _title(view), _page(chosen, index), parts or [NOTHING]))
    return found + closing


def headline(report: Report) -> Figure | None:
    chosen = headline_views(report)
    with debug_mode(False):
        figures = (figure for view in chosen for figure in _figures(KINDS[type(view)].draw(report, view)))
        return next(figures, None) or headline_figure(report)


def _figures(parts: list[Part]) -> Iterator[Figure]:
    for part in parts:
        if isinstance(part, Figure):
            yield part
        elif isinstance(part, Panel):
            yield from _figures(part.parts)


def _along(view: views.View) -> str | None:
    return getattr(view, "x", None) or getattr(view, "gap", None)


def _title(view: views.View) -> str:
    title, axis = KINDS[type(view)].title, _along(view)
    if axis is None:
        return title
    return f"{title} by {labels.spoken(axis)}"


def _page(chosen: list[views.View], index: int) -> Page:
    """Text goes with the view that follows it, or else with the one before."""
    for view in (*chosen[index:], *reversed(chosen[:index])):
        if view.page:
            return view.page
        if not isinstance(view, views.TextView):
            return PAGES.get(_along(view), KINDS[type(view)].page)
    return "Summary"
