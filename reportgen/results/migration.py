"""Format 1 as format 2, while it is read. The files stay as they are."""

import json
import re
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from reportgen.spec.code import strings
from reportgen.spec.experiment import Experiment

# What reportgen 0.1.0 fitted by default: the label, the steps on a table, and those on sparse data.
_LOGISTIC, _SVM = {"LogisticRegression": {"max_iter": 1000}}, {"LinearSVC": {"max_iter": 5000}}
_MENDED = re.compile(r"(.*[._])?(\w+ThresholdClassifier\w*|scoring|pos_label|scale_pos_weight|dtype|XGB\w+)")
_KNN = "KNeighborsClassifier"
_MODELS = {
    "logistic": ("Logistic regression", ["StandardScaler", _LOGISTIC], ["MaxAbsScaler", _LOGISTIC]),
    "svm": ("Linear SVM", ["StandardScaler", _SVM], ["MaxAbsScaler", _SVM]),
    "bayes": ("Naive Bayes", ["StandardScaler", "GaussianNB"], ["Binarizer", "ComplementNB"]),
    "knn": ("Nearest neighbours", ["StandardScaler", _KNN], ["MaxAbsScaler", "Normalizer", _KNN]),
    "tree": ("Decision tree", ["DecisionTreeClassifier"], ["DecisionTreeClassifier"]),
    "forest": ("Random forest", ["RandomForestClassifier"], ["RandomForestClassifier"]),
}


def upgraded_manifest(old: dict[str, Any], folder: Path) -> dict[str, Any]:
    positives = pq.read_table(folder / old["files"]["tasks"], columns=["positive"])["positive"]
    others = (
        ["balanced_accuracy", "f1"]
        if positives.null_count
        else ["sensitivity", "specificity", "f1", "roc_auc"]
    )
    dense, sparse = (
        {name: {"label": row[0], "steps": row[i]} for name, row in _MODELS.items()} for i in (1, 2)
    )
    defaults = {
        "problem": "classification",
        "metrics": ["accuracy", *others] if old["data"] else ["accuracy"],
        "models": dense,
        "models_on": {data["source"]: sparse for data in old["data"] if data["sparse"]},
    }
    data = [data | {"problem": "classification", "rules": 1} for data in old["data"]]
    return old | {"experiment": None, "defaults": defaults, "arguments": old["defaults"], "data": data}


def upgraded_table(old: dict[str, Any], table: pa.Table) -> pa.Table:
    """Any of the tables, or some of its columns."""
    if "classes" in table.column_names:
        outputs = [
            [
                "predicted",
                *(["score"] if count == 2 else []),
                *(["probabilities"] if count in old["probabilities"] else []),
            ]
            for count in pc.list_value_length(table["classes"]).to_pylist()
        ]
        return table.append_column("outputs", pa.array(outputs, pa.list_(pa.string())))
    if "chosen" in table.column_names:
        folds = (json.loads(text or "[]") for text in table["chosen"].to_pylist())
        chosen = [json.dumps([params or None for params in each]) if each else None for each in folds]
        return table.drop_columns("chosen").append_column("chosen", pa.array(chosen, pa.string()))
    return table.rename_columns({"train": "drawn"}) if "train" in table.column_names else table


def mended_steps(experiment: Experiment) -> list[str]:
    """What in an experiment file reportgen 0.1.0 may have fitted wrongly."""
    chains = [*experiment.features.values(), *experiment.models.values()]
    words = {word for chain in chains for word in strings(chain.model_dump(exclude={"label"}))}
    return sorted(word for word in words if _MENDED.fullmatch(word))
