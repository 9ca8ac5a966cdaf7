"""Running batches on a Dask cluster."""

import logging
import os
import pickle
import sys
import threading
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

from threadpoolctl import threadpool_limits

from reportgen.errors import RunError
from reportgen.plan.batches import Batch, Done, Workload
from reportgen.results.records import Fit
from reportgen.spec.code import modules_beside
from reportgen.workers.pool import as_finished

try:
    from distributed import Client, KilledWorker, WorkerPlugin, get_worker
except ImportError as error:
    raise RunError("--scheduler needs Dask. Install it with `pip install 'dask[distributed]'`.") from error

LOST = (OSError, RuntimeError, CancelledError, AttributeError)  # what a client without its scheduler raises
AHEAD = 8  # batches for each worker, which hide the network's delay
CONNECT_SECONDS = 5
WORKER_SECONDS = 60  # how long to wait while the scheduler has no worker


@dataclass
class Shipment(WorkerPlugin):  # type: ignore[misc]
    """What a worker gets once for a run."""

    name: str
    packed: dict[str, bytes]  # Workloads are unpickled only once the versions are known to match.
    sources: dict[str, bytes]  # the user's modules, by path
    versions: dict[str, str]
    workloads: dict[str, Workload] = field(default_factory=dict)

    # Imports and warning filters belong to the whole process, so it runs one batch of one shipment at a time.
    lock: ClassVar = threading.Lock()
    imports: ClassVar = ExitStack()
    current: ClassVar[str] = ""

    def run(self, batch: Batch) -> list[Fit]:
        with self.lock:
            if Shipment.current != self.name:
                self._check_versions()
                self._install_modules()
            if batch.data not in self.workloads:
                self.workloads[batch.data] = pickle.loads(self.packed.pop(batch.data))
            with threadpool_limits(1):
                return self.workloads[batch.data].run(batch)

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


@dataclass(frozen=True)
class Cluster:
    """The counterpart of `Local`."""

    address: str
    modules: Mapping[str, Sequence[Path]]  # the user's own, each with its files
    versions: Mapping[str, str]  # which every worker must have

    @cached_property
    def workers(self) -> int:
        with self._connected() as client:
            return self._await_workers(client)

    def run(self, workloads: Mapping[str, Workload], batches: Iterator[Batch]) -> Done:
        packed = {data: pickle.dumps(workload) for data, workload in workloads.items()}
        shipment = Shipment(f"reportgen-{uuid.uuid4().hex}", packed, self._sources(), dict(self.versions))
        with self._connected() as client, _shipped(client, shipment):
            submit = partial(client.get_executor(pure=False).submit, run_batch, shipment.name)
            yield from as_finished(submit, batches, lambda: AHEAD * self._await_workers(client))

    def _sources(self) -> dict[str, bytes]:
        """The user's files, by their paths below the folder that they are imported from."""
        sources: dict[str, bytes] = {}
        for name, files in self.modules.items():
            common = Path(os.path.commonpath(files))
            folder = next(path for path in (common, *common.parents) if path.stem == name).parent
            sources |= {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
        return sources

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        # Dask would print tracebacks of its own for a lost scheduler.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        try:
            client = Client(self.address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise RunError(
                f"No Dask scheduler answers at {self.address}. Start one with `dask scheduler`, "
                "and give the address that it prints, as in tcp://HOST:8786."
            ) from error
        try:
            yield client
        except KilledWorker as error:
            raise RunError(
                "The same fits ended several workers: they ran out of memory, or an estimator crashed. "
                "The finished fits are kept. Run again to go on."
            ) from error
        except Exception as error:  # What Dask raises depends on how far its client has got in giving up.
            if client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise RunError(
                "The scheduler was lost. The finished fits are kept. Run again to go on."
            ) from error
        finally:
            with suppress(*LOST):
                client.close()

    def _await_workers(self, client: Any) -> int:
        """How many workers there are, as soon as there is one."""
        deadline = time.monotonic() + WORKER_SECONDS
        while not (workers := len(client.nthreads())):
            if time.monotonic() > deadline:
                raise RunError(
                    f"The scheduler has had no worker for {WORKER_SECONDS} seconds. "
                    f"Start some with `dask worker {self.address} --nworkers N --nthreads 1`."
                )
            time.sleep(0.2)
        return workers


@contextmanager
def _shipped(client: Any, shipment: Shipment) -> Iterator[None]:
    """The scheduler hands a plugin to every worker, also to one that joins later."""
    try:
        try:
            client.register_plugin(shipment)
        except ImportError as error:
            raise RunError(f"A worker lacks {error.name}. Install reportgen on every worker.") from error
        yield
    finally:
        with suppress(*LOST):  # The scheduler may be gone, and that must not hide the first error.
            client.unregister_worker_plugin(shipment.name)


def _version(name: str) -> str:
    if name == "Python":
        return f"{sys.version_info.major}.{sys.version_info.minor}"
    return next((found.version for found in metadata.distributions(name=name)), "missing")


def run_batch(shipment: str, batch: Batch) -> list[Fit]:
    fits: list[Fit] = get_worker().plugins[shipment].run(batch)
    return fits
