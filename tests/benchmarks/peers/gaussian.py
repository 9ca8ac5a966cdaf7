import json
from pathlib import Path

from loop import evaluate, read_table
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

models = {
    "knn": KNeighborsClassifier(),
    "forest": RandomForestClassifier(),
    "svm": SVC(),
    "tree": DecisionTreeClassifier(),
    "logistic": LogisticRegression(),
    "bayes": GaussianNB(),
}
pipelines = {}
for name, model in json.loads(Path("experiments/gaussian.yaml").read_text())["models"].items():
    for params in [{}, *({key: value} for key, values in model["sweep"].items() for value in values)]:
        last = clone(models[name]).set_params(**params)
        pipelines["automatic", name, json.dumps(params)] = make_pipeline(MinMaxScaler(), last)
evaluate(pipelines, lambda data, task: read_table(f"{data}.csv"))
