"""With a real scheduler and real workers on loopback, which see nothing of the project's folder."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from importlib import metadata
from types import SimpleNamespace

import pandas as pd
import pytest

from reportgen.errors import RunError

pytest.importorskip("distributed")

from distributed import Client

from reportgen.fitting import estimators as versions
from reportgen.workers import cluster

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
EXPERIMENT = """
    data: [{builtin: breast_cancer}, {builtin: iris}]
    split: {folds: 6}
    models:
      knn: {steps: [StandardScaler, KNeighborsClassifier], sweep: {n_neighbors: [1, 3]}}
      tuned: {steps: DecisionTreeClassifier, tune: {max_depth: [1, 2]}}
      own: mine.models.Own
"""
MODELS = """
    import os
    from contextlib import suppress

    from sklearn.tree import DecisionTreeClassifier

    import depth

    class Own(DecisionTreeClassifier):
        def fit(self, X, y):
            if len(set(y)) == 3 and "LAST_WORDS" in os.environ:
                with suppress(FileNotFoundError):
                    os.remove(os.environ["LAST_WORDS"])
                    os.kill(os.getpid(), 9)
            self.max_depth = depth.DEPTH
            return super().fit(X, y)
"""


class Dask:
    def __init__(self, folder, stack):
        self.folder, self.stack, self.workers = folder, stack, []
        self.last_words = folder / "last-words"  # The worker that finds this file dies.
        self.scheduler = self.start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        for _ in range(600):
            with suppress(FileNotFoundError, ValueError):
                self.address = json.loads((folder / "scheduler.json").read_text())["address"]
                return
            time.sleep(0.1)
        pytest.fail("The scheduler did not start.")

    def start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        variables = os.environ | {
            "LAST_WORDS": str(self.last_words),
            "DASK_TEMPORARY_DIRECTORY": str(self.folder),
        }
        process = subprocess.Popen(command, cwd=self.folder, env=variables, stderr=subprocess.DEVNULL)
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def living(self):
        return [worker for worker in self.workers if worker.poll() is None]

    def with_two_workers(self):
        while len(self.living()) < 2:
            self.workers.append(self.start("worker", self.address, "--nthreads", "2", "--no-nanny"))
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        return self


@pytest.fixture(scope="module")
def shared_dask(tmp_path_factory):
    with ExitStack() as stack:
        yield Dask(tmp_path_factory.mktemp("dask"), stack)


@pytest.fixture
def dask(shared_dask):
    return shared_dask.with_two_workers()


def predictions(sandbox, depth=1, **options):
    sandbox.write("mine/__init__.py", "")
    sandbox.write("mine/models.py", MODELS)
    sandbox.write("depth.py", f"DEPTH = {depth}")
    sandbox.run(EXPERIMENT, **options)
    return sandbox.export("predictions")


def assert_same(one, other):
    pd.testing.assert_frame_equal(one, other, check_exact=True)


def test_a_cluster_equals_a_local_run_before_and_after_an_edit_of_the_users_code(dask, sandbox, new_sandbox):
    before, after = (predictions(sandbox, depth, scheduler=dask.address) for depth in (1, 3))
    assert not before.equals(after)
    assert_same(before, predictions(new_sandbox(), 1))
    assert_same(after, predictions(new_sandbox(), 3))


def test_a_worker_killed_midway_changes_nothing(dask, sandbox, new_sandbox):
    dask.last_words.touch()
    remote = predictions(sandbox, scheduler=dask.address)
    assert len(dask.living()) == 1
    assert_same(remote, predictions(new_sandbox()))


def test_other_versions_are_refused_and_no_data_stays_on_the_workers(dask, sandbox, monkeypatch):
    real = metadata.version
    monkeypatch.setattr(versions, "_version", lambda name: "0.1" if name == "scipy" else real(name))
    with pytest.raises(RunError, match=f"scipy {real('scipy')} instead of 0.1"):
        predictions(sandbox, scheduler=dask.address)
    with Client(dask.address, set_as_default=False) as client:
        assert "reportgen" not in str(client.run(lambda dask_worker: list(dask_worker.plugins)))


def test_a_scheduler_without_workers_and_one_that_is_lost_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 0)
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 2)
    with ExitStack() as stack:
        idle = Dask(tmp_path, stack)
        executor = cluster.Cluster(idle.address, {}, {})
        with pytest.raises(RunError, match="no worker"):
            _ = executor.workers
        monkeypatch.setattr(cluster, "WORKER_SECONDS", 60)
        monkeypatch.setattr(
            cluster, "time", SimpleNamespace(monotonic=time.monotonic, sleep=lambda _: idle.scheduler.kill())
        )
        with pytest.raises(RunError, match="scheduler was lost"):
            list(executor.run({}, []))


def test_an_unreachable_scheduler_is_named(sandbox, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(RunError, match=f"No Dask scheduler answers at {address}"):
            predictions(sandbox, scheduler=address)


def test_without_dask_the_error_says_what_to_install(sandbox, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "reportgen.workers.cluster")
    with socket.socket() as deaf, pytest.raises(RunError, match="pip install"):
        deaf.bind(("127.0.0.1", 0))
        predictions(sandbox, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
