import numpy as np
from loop import evaluate, read_stories
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

bodies, topics = read_stories()
pipeline = make_pipeline(TfidfVectorizer(token_pattern="[a-z]{4,}"), SVC(kernel="linear"))
evaluate(
    {("words", "svm", "{}"): pipeline},
    lambda data, task: (bodies, np.array([task in story for story in topics])),
)
