from pathlib import Path

from loop import evaluate, read_table
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

pipelines = {
    ("automatic", "logistic", "{}"): make_pipeline(StandardScaler(), LogisticRegression()),
    ("automatic", "bayes", "{}"): GaussianNB(),
    ("automatic", "tree", "{}"): DecisionTreeClassifier(max_depth=8),
}
tiny = sum(file.stat().st_size for file in Path().glob("table*.csv")) < 100_000  # not worth a second process
evaluate(pipelines, lambda data, task: read_table(f"{data}.csv"), jobs=1 if tiny else 2)
