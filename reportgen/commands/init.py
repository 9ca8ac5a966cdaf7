"""`init`: start a project."""

import json
import os
import re
import shlex
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from jinja2 import Environment, PackageLoader, StrictUndefined

from reportgen.errors import UserError
from reportgen.site.escape import markdown
from reportgen.spec.json_schema import schema_text
from reportgen.spec.source import named_sources

IGNORED = ["/.cache/", "/.venv/", "/site/", "/docs/results/", "/experiments/data/", "__pycache__/"]


@dataclass(frozen=True)
class Start:
    folder: Path
    data: Path | None = None
    target: str | None = None
    source: str | None = None

    def write(self) -> list[Path]:
        """Returns the files written. Those that exist are left alone, but .gitignore gains lines."""
        files = {self.folder / name: text for name, text in self._files().items()}
        written = [path for path in files if not path.exists()]
        for path in written:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(files[path].encode())
        return written + self._ignore()

    def advice(self) -> list[str]:
        go = "" if self.folder.resolve() == Path.cwd() else f"cd {shlex.quote(str(self.folder))} && "
        lines = ["Git ignores your data. The stored results, which you commit, hold each row's target."]
        if not self._source_url():
            lines.append(
                "This copy of reportgen has no public git URL. For GitHub Pages, set the repository variable "
                "REPORTGEN_SOURCE to one, such as git+https://HOST/OWNER/reportgen."
            )
        return [*lines, f"Next: {go}reportgen build && mkdocs serve"]

    def _files(self) -> dict[str, str]:
        if self.data is None and self.target:
            raise UserError("--target needs --data.")
        if self.data and not self.data.exists():
            raise UserError(f"There is no file or folder {self.data}.")
        if self.data and self.data.resolve().is_relative_to(self.folder.resolve() / "docs"):
            raise UserError(f"All of docs/ is published, so move {self.data} to experiments/data/ first.")
        data = self.data and Path(os.path.relpath(self.data, self.folder / "experiments")).as_posix()
        [name] = named_sources(self.data.resolve().name if self.data else "wine")
        templates = {
            "mkdocs.yml": "project/mkdocs.yml",
            "docs/index.md": "init/index.md",
            f"experiments/{name.lstrip('.')}.yaml": "init/experiment.yaml",
            ".github/workflows/pages.yml": "init/pages.yml",
        }
        jinja = Environment(
            loader=PackageLoader("site_templates", "."),
            undefined=StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        jinja.filters |= {"markdown": markdown, "quoted": lambda text: json.dumps(text, ensure_ascii=False)}
        values = {
            "name": self.folder.resolve().name,
            "data": data,
            "target": self.target,
            "source": self._source_url(),
        }
        files = {path: jinja.get_template(template).render(values) for path, template in templates.items()}
        return files | {"experiments/schema.json": schema_text()}

    def _source_url(self) -> str | None:
        """Without credentials. A URL on this machine is of no use to GitHub, unless it was asked for."""
        installed = json.loads(metadata.distribution("reportgen").read_text("direct_url.json") or "{}")
        url = self.source
        if not url and "vcs_info" in installed and not installed["url"].startswith("file:"):
            url = f"{installed['url']}@{installed['vcs_info']['commit_id']}"
        if not url:
            return None
        parts = urlsplit(url.removeprefix("git+"))
        if not parts.scheme:
            raise UserError("--source takes a git URL, such as https://HOST/OWNER/reportgen.")
        user = "git@" if parts.scheme == "ssh" else ""
        return f"git+{parts.scheme}://{user}{parts.netloc.rpartition('@')[2]}{parts.path}"

    def _ignore(self) -> list[Path]:
        path, wanted = self.folder / ".gitignore", list(IGNORED)
        if self.data and self.folder.resolve() in (data := self.data.resolve()).parents:
            wanted.append(
                "/" + re.sub(r"([][*?\\])", r"\\\1", data.relative_to(self.folder.resolve()).as_posix())
            )
        present = path.read_bytes() if path.exists() else b""
        lines = [line for line in map(str.encode, wanted) if line not in present.splitlines()]
        with path.open("ab") as file:
            file.writelines(line + b"\n" for line in ([b""] if present and lines else []) + lines)
        return [path] if lines else []
