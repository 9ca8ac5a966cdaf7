"""Estimators of the user's that behave unlike scikit-learn's."""

import pytest

from reportgen.commands import evaluate
from tests.tables import blobs

MODULE = """
import os, sys, warnings
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler

class Reversed:
    def __init__(self, login=os.environ.get("LOGIN")):
        self.login = login
    def fit(self, X, y):
        self.inner = GaussianNB().fit(X, y)
        self.classes_ = self.inner.classes_[::-1]
    def predict(self, X):
        return self.inner.predict(X)
    def predict_proba(self, X):
        return self.inner.predict_proba(X)[:, ::-1]

class Leaves(GaussianNB):
    def fit(self, X, y):
        sys.exit(0)

class Tired(StandardScaler):
    def fit(self, X, y=None):
        warnings.warn("", ConvergenceWarning)
        return super().fit(X)
"""


@pytest.fixture
def own(sandbox):
    sandbox.write("odd.py", MODULE)
    sandbox.write("t.csv", blobs())
    return sandbox


def test_probabilities_follow_the_estimators_classes_and_its_text_defaults_stay_private(own, monkeypatch):
    monkeypatch.setenv("LOGIN", "hushhush")
    means = own.run("data: t.csv\nmetrics: log_loss\nmodels: {a: odd.Reversed, b: GaussianNB}")["mean"]
    assert means[0] == pytest.approx(means[1])
    assert "hushhush" not in (own.root / "experiments/results/x/manifest.json").read_text()


def test_an_exit_is_a_failed_fit(own):
    with pytest.warns(RuntimeWarning, match="SystemExit"):
        own.run("data: t.csv\nmodels: [odd.Leaves]")


def test_a_shared_step_that_stops_early_counts_for_every_model(own):
    models = "{a: [odd.Tired, GaussianNB], b: [odd.Tired, MinMaxScaler, GaussianNB]}"
    index = own.report(f"data: t.csv\nmodels: {models}").results.index
    assert list(index["unconverged"]) == [10, 10, 0]


def test_fits_of_an_older_library_do_not_come_back_with_their_model(own, monkeypatch):
    def run(models, **versions):
        monkeypatch.setattr(evaluate, "current_versions", lambda _: {"Python": "3"} | versions)
        return own.run(f"data: t.csv\nmodels: {models}")["fitted"][0]

    run("[GaussianNB, SVC]", library="1")
    assert run("[GaussianNB]") == 0
    assert run("[GaussianNB, SVC]", library="2") == 10
