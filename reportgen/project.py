"""Where a project keeps its files."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import UserError, suggest


@dataclass(frozen=True)
class Project:
    root: Path

    @property
    def cache(self) -> Path:
        return self.root / ".cache" / "reportgen"

    @property
    def documents(self) -> Path:
        return self.cache / "documents"

    @property
    def pages(self) -> Path:
        return self.root / "docs" / "results"

    @property
    def templates(self) -> Path:
        return self.root / "site_templates"

    def results(self, name: str) -> Path:
        return self.root / "experiments" / "results" / name

    def experiments(self) -> list[Path]:
        files = (self.root / "experiments").glob("[!.]*")
        return sorted(file for file in files if file.suffix.lower() in (".yaml", ".yml"))

    def find(self, wanted: Iterable[str | Path] = ()) -> list[Path]:
        """The experiment files with these paths or names; all of them if none is given."""
        known = self.experiments()
        files = list(dict.fromkeys(self._find(Path(name), known) for name in wanted)) or known
        if not files:
            raise UserError("There are no experiment files in experiments/. Start with `reportgen init`.")
        seen: dict[str, Path] = {}
        for file in [*known, *files]:
            if not (first := seen.setdefault(file.stem.casefold(), file)).samefile(file):
                raise UserError(f"{first} and {file} would share their results. Rename one of them.")
        return files

    def _find(self, name: Path, known: list[Path]) -> Path:
        if (self.root / name).is_file():
            return self.root / name
        for file in known:
            if str(name) in (file.stem, file.name):
                return file
        raise UserError(
            f"There is no experiment {str(name)!r}. {suggest(name.stem, (f.stem for f in known))}"
        )
