import pytest

import reportgen
from tests.tables import blobs

UNSEEDED = """
import numpy as np
from sklearn.naive_bayes import GaussianNB

class Dice(GaussianNB):
    def predict(self, X):
        return np.full(len(X), int(open(__file__.replace("dice.py", "luck.txt")).read()))
"""


def files(sandbox):
    return {path: path.read_bytes() for path in (sandbox.root / "experiments").rglob("*") if path.is_file()}


@pytest.fixture
def done(sandbox):
    sandbox.write("t.csv", blobs(40, "abbb"))
    sandbox.write("dice.py", UNSEEDED)
    sandbox.write("luck.txt", "0")
    sandbox.run("data: t.csv\nsplit: {folds: 2}\nmodels: {tree: DecisionTreeClassifier, dice: dice.Dice}")
    return sandbox


def test_the_same_fits_pass_and_nothing_changes(done):
    before = files(done)
    [verdict] = reportgen.verify(root=done.root, jobs=1, tolerance=0).itertuples()
    assert (verdict.passed, verdict.predictions, verdict.differing) == (True, 120, 0)
    assert files(done) == before


def test_other_predictions_fail_beyond_the_tolerance(done):
    done.write("luck.txt", "1")
    result = done.cli("verify")
    assert result.returncode == 1
    assert "40 of 120 predictions differ" in result.stdout
    assert reportgen.verify(root=done.root, jobs=1, tolerance=0.6)["passed"].all()


def test_other_data_fails_even_if_the_scores_hold(done):
    done.write("t.csv", blobs(40, "abbb").assign(x=lambda table: table["x"] + 1e-6))
    [verdict] = reportgen.verify(root=done.root, jobs=1).itertuples()
    assert (verdict.passed, verdict.changed) == (False, "t")
