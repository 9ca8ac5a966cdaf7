"""Running units on a Dask cluster."""

import logging
import os
import pickle
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from reportgen.errors import RunError
from reportgen.evaluation.pool import as_finished
from reportgen.evaluation.work import Done, Unit, Workload

try:
    from distributed import Client, KilledWorker

    from reportgen.evaluation.shipment import Shipment, run_unit
except ImportError as error:
    raise RunError("--scheduler needs Dask. Install it with `pip install 'dask[distributed]'`.") from error

AHEAD = 8  # units for each worker, which hide the network's delay
CONNECT_SECONDS = 5
WORKER_SECONDS = 60  # how long to wait while the scheduler has no worker


@dataclass(frozen=True)
class Cluster:
    """The counterpart of `execute.Local`."""

    address: str
    modules: Mapping[str, Sequence[Path]]  # the user's own, each with its files
    versions: Mapping[str, str]  # which every worker must have

    @cached_property
    def workers(self) -> int:
        with self._connected() as client:
            return self._await_workers(client)

    def run(self, workloads: Mapping[str, Workload], units: Iterable[Unit]) -> Done:
        packed = {data: pickle.dumps(workload) for data, workload in workloads.items()}
        shipment = Shipment(f"reportgen-{uuid.uuid4().hex}", packed, self._sources(), dict(self.versions))
        with self._connected() as client, _shipped(client, shipment):
            submit = partial(client.get_executor(pure=False).submit, run_unit, shipment.name)
            yield from as_finished(submit, units, lambda: AHEAD * self._await_workers(client))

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
            with suppress(Exception):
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
        with suppress(Exception):  # The scheduler may be gone, and that must not hide the first error.
            client.unregister_worker_plugin(shipment.name)
