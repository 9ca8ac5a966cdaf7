import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata

from reportgen.results import write
from tests.tables import blobs

close_together = st.builds(
    lambda base, step: base + step * 1e-12, st.sampled_from([0.0, 0.5, 1.0]), st.integers(-5, 5)
)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(allow_nan=False) | close_together, min_size=1))
def test_shortened_scores_keep_their_order_and_their_ties(scores):
    short = write.shortened(np.array(scores))
    assert rankdata(short).tolist() == rankdata(scores).tolist()
    np.testing.assert_allclose(short, scores, rtol=1e-7, atol=1e-44)


def test_the_size_of_the_pieces_changes_nothing(new_sandbox, monkeypatch):
    exports = []
    for values in (write.ROW_GROUP_VALUES, 100):
        monkeypatch.setattr(write, "ROW_GROUP_VALUES", values)
        sandbox = new_sandbox()
        sandbox.write("t.csv", blobs(30, "ab"))
        sandbox.run(
            "data: t.csv\nsplit: {folds: 2, repeats: 2}\nmetrics: log_loss\n"
            "models: {m: {steps: KNeighborsClassifier, sweep: {n_neighbors: [1, 2, 3, 4, 6, 7]}}}"
        )
        tables = [sandbox.export(name).astype(str).fillna("") for name in ("predictions", "scores")]
        exports.append([sorted(table.to_numpy().tolist()) for table in tables])
    assert exports[0] == exports[1]
