"""The `text` view."""

from typing import Any

from pydantic import model_validator

from reportgen.analysis.report import Report
from reportgen.spec.base import Text
from reportgen.spec.views import View
from reportgen.views.kit.parts import Markdown, Part


class TextView(View):
    """The author's Markdown."""

    shows_reported = True
    useless_keys = ("where", "best", "average", "headline")

    text: Text
    """The Markdown. It serves for the whole mapping."""

    @model_validator(mode="before")
    @classmethod
    def _short(cls, raw: Any) -> Any:
        return {"text": raw} if isinstance(raw, str) else raw

    def draw(self, report: Report) -> list[Part]:
        return [Markdown(self.text)]
