"""The templates. Each escapes what it is given for its own language, which its suffix tells."""

import traceback
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

import site_templates
from reportgen.errors import UserError
from reportgen.project import Project
from reportgen.site import escape

PACKAGED = Path(site_templates.__file__).parent
_ESCAPES: dict[str, Callable[[object], str]] = {
    ".md": escape.markdown,
    ".html": escape.html,
    ".tex": escape.latex,
    ".yml": escape.yaml,
}


class Templates:
    """A file in the project's `site_templates/` takes the place of the packaged file of that name."""

    def __init__(self, project: Project) -> None:
        self._folder = project.templates
        self._own = frozenset(file for file in project.templates.glob("*") if file.parent != PACKAGED)

    def path(self, name: str) -> Path:
        return next((file for file in self._own if file.name == name), PACKAGED / name)

    def render(self, name: str, /, **values: object) -> Markup:
        try:
            template = _environment(self._own, Path(name).suffix).get_template(name)
            return Markup(template.render(values, render=self.render))
        except UserError:
            raise
        except UnicodeDecodeError:
            raise UserError(f"A template in {self._folder} is not UTF-8 text. Save it as UTF-8.") from None
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            if own := [frame for frame in frames if Path(frame.filename) in self._own]:
                raise UserError(
                    f"{own[-1].filename}:{own[-1].lineno}: {error}. Mend this template, or delete it."
                ) from error
            raise

    def write(self, target: Path, name: str, /, **values: object) -> None:
        target.write_bytes(self.render(name, **values).encode())


@lru_cache
def _environment(own: frozenset[Path], suffix: str) -> Environment:
    escaped = _ESCAPES[suffix]
    environment = Environment(
        loader=FileSystemLoader([*{file.parent for file in own}, PACKAGED], encoding="utf-8-sig"),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else Markup(escaped(value)),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "fenced": lambda code, language: Markup(escape.fenced(code, language)),
        "keys": lambda text: Markup(escape.with_keys(text)),
        "yaml": lambda text: Markup(escape.yaml(text)),
    }
    return environment
