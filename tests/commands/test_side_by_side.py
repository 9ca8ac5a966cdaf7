"""Many experiments at once give what they give one by one."""

import pandas as pd
import pytest

import reportgen
from reportgen.commands import run
from reportgen.commands.run import MANY
from tests.tables import blobs


def project(sandbox):
    for seed in range(MANY):
        sandbox.write("t.csv", blobs())
        sandbox.write(f"e{seed}.yaml", f"data: t.csv\nseed: {seed}\nmodels: [DecisionTreeClassifier]")
    return sandbox


@pytest.mark.parametrize("most", [100, 0], ids=["finished", "handed back"])
def test_rankings_and_counts_are_those_of_one_worker(new_sandbox, monkeypatch, most):
    monkeypatch.setattr(run, "FEW_FITS", most)
    alone, together = (reportgen.run(root=project(new_sandbox()).root, jobs=jobs) for jobs in (1, 2))
    pd.testing.assert_frame_equal(alone, together)
    assert set(together["fitted"]) == {10}


def test_mistakes_failures_and_crashes_are_still_reported(sandbox):
    project(sandbox).write("bad.yaml", "data: t.csv\ntarget: lable")
    sandbox.write("fails.yaml", "data: t.csv\nmodels: [MultinomialNB]")
    sandbox.write("zcrash.yaml", "data: t.csv\nmodels: [crash.Crash]")
    sandbox.write(
        "crash.py",
        """
        import os
        from sklearn.naive_bayes import GaussianNB

        class Crash(GaussianNB):
            def fit(self, X, y):
                os._exit(1)
        """,
    )
    result = sandbox.cli("run", "--jobs", "2")
    assert result.returncode == 2
    assert result.stdout.count(": 10 fits") + result.stdout.count(": nothing to fit") == MANY + 1
    for message in ("Did you mean 'label'", "Negative values", "A worker died"):
        assert result.stderr.count(message) == 1
    assert "Traceback" not in result.stderr
