"""The experiments that are timed. Each function writes its data into a folder, and returns experiment files.

`scale` is 1 for the full size.
"""

import json
import os
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

WORDS = r"(\S+)/\S+"  # Brown's tokens are word/tag.
BROWN = {"path": "../data/brown/brown.zip/brown", "metadata": "../genres.csv", "target": "genre"}


def write(folder, experiments):
    """JSON is YAML too."""
    (folder / "experiments").mkdir(exist_ok=True)
    for name, keys in experiments.items():
        (folder / "experiments" / f"{name}.yaml").write_text(json.dumps({"metrics": ["accuracy"]} | keys))


def scaled(count, scale, least=1):
    return max(round(count * scale), least)


def write_table(path, rows, columns, classes, seed=0):
    """Gaussian classes, each with its own covariance."""
    random = np.random.default_rng(seed)
    shape = (rows // classes, columns)
    clouds = [
        random.normal(size=shape) @ random.normal(size=(columns, columns)) + 2 * random.normal(size=columns)
        for _ in range(classes)
    ]
    table = pd.DataFrame(np.vstack(clouds).round(6)).add_prefix("x")
    table.assign(label=np.repeat([f"c{label}" for label in range(classes)], shape[0])).to_csv(
        path, index=False
    )
    return f"../{path.name}"


def _link_corpora(folder):
    if "REPORTGEN_TEST_DATA" not in os.environ:
        raise RuntimeError("Set REPORTGEN_TEST_DATA to the folder that holds reuters21578/ and brown/.")
    (folder / "data").symlink_to(Path(os.environ["REPORTGEN_TEST_DATA"]).resolve())


def _brown(folder, scale):
    _link_corpora(folder)
    with zipfile.ZipFile(folder / "data/brown/brown.zip") as archive, archive.open("brown/cats.txt") as file:
        genres = pd.read_csv(file, sep=" ", names=["file", "genre"]).sort_values("file")
    genres.head(scaled(500, scale, 100)).to_csv(folder / "genres.csv", index=False)
    return BROWN


def _text(vectorizer, **arguments):
    return {"column": "text", "steps": [{vectorizer: arguments}]}


def reuters(folder, scale):
    _link_corpora(folder)
    source = {"path": "../data/reuters21578", "format": "reuters", "where": {"topics_flag": "YES"}}
    modapte = {"column": "lewis_split", "train": "TRAIN", "test": "TEST"}
    keys = {
        "data": source | {"require": ["body"], "target": "topics"},
        "tasks": {"one_vs_rest": ["earn", "acq", "crude", "grain"]},
        "features": {"words": _text("TfidfVectorizer", token_pattern="[a-z]{4,}") | {"column": "body"}},
        "models": {"svm": {"SVC": {"kernel": "linear"}}},
        "split": modapte | {"repeats": scaled(10, scale)},
        "sizes": [2, 5, 10, 20, 30, 50, 75, 100, 200, 300, 400, 500],
    }
    return {"reuters": keys}


def brown(folder, scale):
    features = {
        "words": _text("TfidfVectorizer", token_pattern=WORDS, min_df=2),
        "style": _text("TfidfVectorizer", token_pattern=WORDS, min_df=0.75, use_idf=False),
        "tags": _text("TfidfVectorizer", token_pattern=r"\S+/(\S+)", ngram_range=[1, 2]),
    }
    models = {
        "bayes": {"MultinomialNB": {"alpha": 0.01}},
        "svm": {"SVC": {"kernel": "linear"}},
        "forest": "RandomForestClassifier",
    }
    return {"brown": {"data": _brown(folder, scale), "features": features, "models": models}}


def gaussian(folder, scale):
    sweeps = {
        "knn": ("KNeighborsClassifier", {"n_neighbors": [1, 2, 3, 5, 7, 9, 13, 17, 25, 35]}),
        "forest": ("RandomForestClassifier", {"n_estimators": [1, 2, 5, 10, 20, 50, 100, 200]}),
        "svm": ("SVC", {"C": [0.01, 0.1, 1.0, 10, 100]}),
        "tree": ("DecisionTreeClassifier", {"min_samples_leaf": [1, 2, 5, 10, 20]}),
        "logistic": ("LogisticRegression", {"C": [0.01, 0.1, 1.0, 10, 100]}),
        "bayes": ("GaussianNB", {"var_smoothing": [1e-9, 1e-3, 1e-1]}),
    }
    models = {
        name: {"steps": ["MinMaxScaler", last], "sweep": sweep} for name, (last, sweep) in sweeps.items()
    }
    data = [
        write_table(folder / f"clouds{seed}.csv", 400, (2, 10)[seed % 2], 10, seed)
        for seed in range(scaled(6, scale))
    ]
    return {"gaussian": {"data": data, "models": models}}


def leave_one_out(folder, scale):
    keys = {
        "data": _brown(folder, scale),
        "features": {"words": _text("CountVectorizer", token_pattern=WORDS)},
        "models": {"bayes": "MultinomialNB"},
        "split": "leave_one_out",
    }
    return {"loo": keys}


def _tables(folder, count, rows, columns):
    models = {
        "logistic": ["StandardScaler", "LogisticRegression"],
        "bayes": "GaussianNB",
        "tree": {"DecisionTreeClassifier": {"max_depth": 8}},
    }
    paths = [write_table(folder / f"table{seed}.csv", rows, columns, 2, seed) for seed in range(count)]
    return {Path(path).stem: {"data": path, "models": models} for path in paths}


def table(folder, scale):
    return _tables(folder, 1, scaled(100_000, scale), 20)


def experiments(folder, scale):
    return _tables(folder, scaled(50, scale), 300, 5)


def tiny(folder, scale):
    return _tables(folder, 1, 150, 4)


def documents(folder, scale):
    """Texts of 80 words from a Zipf distribution, whose rarer words depend on the class."""
    random = np.random.default_rng(0)
    for label in range(4):
        (folder / "texts" / f"c{label}").mkdir(parents=True)
        ranks = random.zipf(1.3, (scaled(12_500, scale), 80)) % 50_000
        for number, words in enumerate(ranks + (ranks % 50 == 49) * label):
            (folder / "texts" / f"c{label}" / f"{number:05}.txt").write_text(" ".join(f"w{w}" for w in words))
    keys = {
        "data": "../texts",
        "features": {"words": _text("TfidfVectorizer")},
        "models": {"bayes": "MultinomialNB", "svm": "LinearSVC"},
        "split": {"folds": 5},
    }
    return {"documents": keys}


def _one_text_model(folder, scale, features, models):
    keys = {"data": _brown(folder, scale), "features": {"words": features}, "models": models}
    return {"text": keys | {"split": {"folds": 4}}}


def characters(folder, scale):
    features = _text("TfidfVectorizer", analyzer="char", ngram_range=[2, 3], min_df=2)
    return _one_text_model(folder, scale, features, {"svm": "LinearSVC"})


def kernel(folder, scale):
    features = _text("TfidfVectorizer", token_pattern=WORDS)
    return _one_text_model(folder, scale, features, {"svm": {"SVC": {"kernel": "rbf", "C": 10}}})


def tune(folder, scale):
    bayes = {"steps": "MultinomialNB", "tune": {"CountVectorizer.min_df": [1, 5], "alpha": [0.01, 0.1, 1]}}
    return _one_text_model(folder, scale, _text("CountVectorizer", token_pattern=WORDS), {"bayes": bayes})
