import pytest

THREADS = """
    from sklearn.dummy import DummyClassifier
    from threadpoolctl import threadpool_info

    class Counting(DummyClassifier):
        def predict(self, X):
            return [max(pool["num_threads"] for pool in threadpool_info())] * len(X)
"""


@pytest.mark.parametrize("jobs", [1, 2])
def test_every_fit_gets_one_thread(sandbox, jobs):
    sandbox.write("threads.py", THREADS)
    sandbox.run("{data: {builtin: iris}, split: {folds: 2}, models: {count: threads.Counting}}", jobs=jobs)
    predictions = sandbox.export("predictions").query("model == 'count'")
    assert set(predictions["predicted"]) == {"versicolor"}  # class number 1
