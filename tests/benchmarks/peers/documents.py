from pathlib import Path

import numpy as np
from loop import evaluate
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

files = sorted(Path("texts").glob("*/*.txt"))
texts, labels = [file.read_text() for file in files], np.array([file.parent.name for file in files])
pipelines = {
    ("words", name, "{}"): make_pipeline(TfidfVectorizer(), model, memory="memory")
    for name, model in {"bayes": MultinomialNB(), "svm": LinearSVC()}.items()
}
evaluate(pipelines, lambda data, task: (texts, labels))
