"""What a cluster's worker gets once for a run, and how it runs a unit with it."""

import pickle
import sys
import threading
from contextlib import ExitStack
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

from distributed import WorkerPlugin, get_worker
from threadpoolctl import threadpool_limits

from reportgen.errors import RunError
from reportgen.evaluation.work import Unit, Workload
from reportgen.results.records import Fit
from reportgen.spec.code import modules_beside


@dataclass
class Shipment(WorkerPlugin):  # type: ignore[misc]
    name: str
    packed: dict[str, bytes]  # Workloads are unpickled only once the versions are known to match.
    sources: dict[str, bytes]  # the user's modules, by path
    versions: dict[str, str]
    workloads: dict[str, Workload] = field(default_factory=dict)

    # Imports and warning filters belong to the whole process, so it runs one unit of one shipment at a time.
    lock: ClassVar = threading.Lock()
    imports: ClassVar = ExitStack()
    current: ClassVar[str] = ""

    def run(self, unit: Unit) -> list[Fit]:
        with self.lock:
            if Shipment.current != self.name:
                self._check_versions()
                self._install_modules()
            if unit.data not in self.workloads:
                self.workloads[unit.data] = pickle.loads(self.packed.pop(unit.data))
            with threadpool_limits(1):
                return self.workloads[unit.data].run(unit)

    def _check_versions(self) -> None:
        found = {name: _version(name) for name in self.versions}
        if differing := [f"{n} {found[n]} instead of {v}" for n, v in self.versions.items() if found[n] != v]:
            raise RunError(f"A worker has {', '.join(differing)}. Install the same versions everywhere.")

    def _install_modules(self) -> None:
        """They take the place of the last run's, which may be the same modules before an edit."""
        self.imports.close()
        folder = Path(self.imports.enter_context(TemporaryDirectory(dir=get_worker().local_directory)))
        for path, source in self.sources.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(source)
        self.imports.enter_context(modules_beside(folder))
        Shipment.current = self.name


def _version(name: str) -> str:
    if name == "Python":
        return f"{sys.version_info.major}.{sys.version_info.minor}"
    return next((found.version for found in metadata.distributions(name=name)), "missing")


def run_unit(shipment: str, unit: Unit) -> list[Fit]:
    fits: list[Fit] = get_worker().plugins[shipment].run(unit)
    return fits
