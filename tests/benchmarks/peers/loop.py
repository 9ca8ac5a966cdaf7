"""What the expert's scripts share. They import nothing of reportgen.

The loop is that of `cross_validate(n_jobs=2)`, written out because that function returns no predictions.
"""

import pickle
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import accuracy_score
from sklearn.utils import _safe_indexing
from sklearn.utils.parallel import Parallel, delayed


def read_brown(selection):
    listed = pd.read_csv(selection)
    with zipfile.ZipFile("data/brown/brown.zip") as archive:
        texts = [archive.read(f"brown/{name}").decode() for name in listed["file"]]
    return texts, listed["genre"].to_numpy(str)


def read_table(path):
    table = pd.read_csv(path)
    return table.drop(columns="label").to_numpy(), table["label"].to_numpy(str)


def read_stories():
    """All Reuters stories: their bodies, and their topics."""
    sgml = "".join(file.read_text("latin-1") for file in sorted(Path("data/reuters21578").glob("*.sgm")))
    bodies, topics = [], []
    for story in sgml.split("<REUTERS ")[1:]:
        body = story.partition("<BODY>")[2].partition("</BODY>")[0]
        bodies.append(re.sub(r"&#?\w+;", " ", body))
        topics.append(re.findall("<D>(.*?)</D>", story.partition("</TOPICS>")[0]))
    return bodies, topics


def fit(pipeline, X, y, train, test, seed):
    seeds = {name: seed for name in pipeline.get_params() if name.endswith("random_state")}
    fitted = clone(pipeline).set_params(**seeds).fit(_safe_indexing(X, train), y[train])
    predicted = fitted.predict(_safe_indexing(X, test))
    return predicted, accuracy_score(y[test], predicted)


def evaluate(pipelines, read, jobs=2):
    """`pipelines` are keyed by features, model and params. `read` gives X and y for a data set and task."""
    splits = pd.read_pickle("splits.pickle")
    inputs = {key: read(*key) for key in dict.fromkeys(zip(splits["data"], splits["task"], strict=True))}
    fits = [(split, setting) for split in splits.itertuples() for setting in pipelines]
    results = Parallel(n_jobs=jobs)(
        delayed(fit)(
            pipelines[setting], *inputs[split.data, split.task], split.train, split.test, split.repeat
        )
        for split, setting in fits
    )
    rows = [
        (*split[1:6], *setting, result[0]) for (split, setting), result in zip(fits, results, strict=True)
    ]
    Path("predicted.pickle").write_bytes(pickle.dumps(rows))
    print(np.mean([accuracy for _, accuracy in results]))
