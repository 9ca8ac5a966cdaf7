"""Whatever stops a run, the old results stay whole and the next run ends like a clean one."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

from reportgen.results.read import Results
from tests.conftest import Sandbox
from tests.tables import blobs

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")

MODULE = """
import os, pathlib, time
from sklearn.naive_bayes import GaussianNB

class Slow(GaussianNB):
    def fit(self, X, y):
        with open("fits.log", "a") as log:
            log.write(".")
        if pathlib.Path("crash").exists() and os.path.getsize("fits.log") > 30:
            os._exit(9)
        time.sleep(0.05)
        return super().fit(X, y)
"""
OLD = "data: t.csv\nsplit: {folds: 10, repeats: 6}\nmodels:\n  nb: GaussianNB\n"
NEW = OLD + "  slow: slow.Slow\n"
KILLS = int(os.environ.get("REPORTGEN_TEST_KILLS", "4"))


@pytest.fixture(scope="module")
def prepared(new_sandbox):
    """A project whose results are one edit behind, and the predictions that a clean run gives."""
    clean, behind = new_sandbox(), new_sandbox()
    for sandbox in (clean, behind):
        sandbox.write("t.csv", blobs(200, "ab"))
        sandbox.write("slow.py", MODULE)
        sandbox.write("x.yaml", NEW)
    behind.run(OLD)
    behind.write("x.yaml", NEW)
    assert clean.cli("run").returncode == 0
    return behind, clean.export("predictions")


@pytest.fixture
def sandbox(prepared, tmp_path):
    return Sandbox(shutil.copytree(prepared[0].root, tmp_path / "project"))


def hear_ctrl_c():
    """A shell that runs the tests in the background has them ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def start(sandbox, *arguments):
    command = [sys.executable, "-m", "reportgen", *arguments, "--jobs", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(
        command, cwd=sandbox.root, start_new_session=True, preexec_fn=hear_ctrl_c, **pipes
    )


def fits_begun(sandbox):
    log = sandbox.root / "fits.log"
    return log.stat().st_size if log.exists() else 0


def wait_for_fits(sandbox, process, count):
    while fits_begun(sandbox) < count and process.poll() is None:
        time.sleep(0.005)


def assert_whole_then_finishes(sandbox, expected):
    results = Results(sandbox.root / "experiments" / "results" / "x")
    assert sum(block.predicted.size for block in results.blocks()) in (2400, 3600)
    assert sandbox.cli("run", timeout=300).returncode == 0
    pd.testing.assert_frame_equal(sandbox.export("predictions"), expected)
    assert len(list(results.folder.iterdir())) == len(Results(results.folder).manifest.files) + 1


@pytest.mark.parametrize("seed", range(KILLS))
def test_kill_at_a_random_moment(sandbox, prepared, seed):
    """Odd seeds aim at the moments after the last fit, when the results are written."""
    draw, process = random.Random(seed), start(sandbox, "run")
    wait_for_fits(sandbox, process, 60 if seed % 2 else draw.randint(0, 59))
    time.sleep(draw.uniform(0, 0.2))
    process.kill()
    process.communicate(timeout=60)  # This returns only once the workers have gone too.
    assert_whole_then_finishes(sandbox, prepared[1])


def test_the_next_run_removes_what_a_kill_left_of_the_old_results(sandbox):
    keys = "data: {builtin: iris}\nmodels: [GaussianNB]"
    sandbox.run(keys)
    left = sandbox.root / "experiments/results/x/predictions-0123456789abcdef.parquet"
    left.touch()
    assert not sandbox.run(f"{keys}\ntitle: New")["fitted"].any()
    assert not left.exists()


def test_ctrl_c_keeps_the_finished_fits(sandbox, prepared):
    process = start(sandbox, "run")
    wait_for_fits(sandbox, process, 30)
    os.killpg(process.pid, signal.SIGINT)
    output, _ = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "Traceback" not in output
    assert_whole_then_finishes(sandbox, prepared[1])
    assert fits_begun(sandbox) < 75


def test_a_crashed_worker(sandbox, prepared):
    (sandbox.root / "crash").touch()
    result = sandbox.cli("run", "--jobs", "2")
    assert (result.returncode, "A worker died" in result.stderr, "Traceback" in result.stderr) == (
        1,
        True,
        False,
    )
    (sandbox.root / "crash").unlink()
    assert_whole_then_finishes(sandbox, prepared[1])


@pytest.mark.parametrize("has_cache", [True, False])
def test_a_full_disk(sandbox, prepared, has_cache):
    """A limit on the size of files makes writes fail as a full disk does."""
    import resource

    if has_cache:  # The fits are all there, so the write that fails is that of the results.
        sandbox.cli("run")
        sandbox.run(OLD)
        sandbox.write("x.yaml", NEW)
    result = sandbox.cli("run", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)))
    assert (result.returncode, "Traceback" in result.stderr) == (1, False), result.stderr
    assert_whole_then_finishes(sandbox, prepared[1])


def test_two_builds_at_once_fit_once(sandbox, prepared):
    processes = [start(sandbox, "build"), start(sandbox, "build")]
    outputs = [process.communicate(timeout=300)[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], outputs
    assert fits_begun(sandbox) == 60
    assert_whole_then_finishes(sandbox, prepared[1])
