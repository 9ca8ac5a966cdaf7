"""A target of classes, encoded as their positions in sorted order."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.errors import DataError, suggest
from reportgen.spec.experiment import Experiment
from reportgen.spec.source import Source
from reportgen.spec.views import MetricName
from reportgen.targets.base import Cells, Target, Values, Words, labelled, mixins, neighbours
from reportgen.text import find

MOST_LISTED = 40


class Classes(Target):
    problem = "classification"
    dtype = "int16"
    words = Words(
        model="classifier",
        baseline="a majority-class baseline",
        baseline_rule="always predicts the largest class",
        extent=" in {} classes",
        stratified="stratified ",
        drawn=" with the data’s class shares",
        explained="the class of {} of the items",
        page="Per class",
    )

    @staticmethod
    def read(cells: Cells, source: Source) -> pd.Series:
        return cells.as_classes()

    @classmethod
    def encode(cls, truth: pd.Series, source: Source) -> tuple[Self, Values]:
        codes, names = pd.factorize(truth, sort=True)
        classes, positive = tuple(names), source.positive
        if len(classes) < 2:
            raise DataError(f"The target needs two classes or more, and has {list(classes)}.", ("target",))
        found = positive and find(positive, classes)
        if positive and not found:
            raise DataError(f"There is no class {positive!r}. {suggest(positive, classes)}", ("positive",))
        return cls(classes, classes.index(found) if found else None), codes

    @staticmethod
    def strata(truth: Any) -> NDArray[np.intp]:
        return np.asarray(pd.factorize(truth, sort=True)[0])

    @staticmethod
    def likeness(truth: pd.Series) -> float:
        codes = pd.factorize(truth)[0]
        by_chance = 1 - np.sum((np.bincount(codes) / len(codes)) ** 2)
        return float(1 - np.mean(np.diff(codes) != 0) / by_chance) if by_chance else 0.0

    @staticmethod
    def default_metrics(experiment: Experiment) -> list[MetricName]:
        if not experiment.data:
            return ["accuracy"]
        if all(source.positive or source.tasks for source in experiment.sources.values()):
            return ["accuracy", "sensitivity", "specificity", "f1", "roc_auc"]
        return ["accuracy", "balanced_accuracy", "f1"]

    @staticmethod
    def default_models(sparse: bool) -> dict[str, Any]:
        scaler = "MaxAbsScaler" if sparse else "StandardScaler"
        by_distance = [scaler, "Normalizer"] if sparse else [scaler]
        models: dict[str, tuple[str, list[Any]]] = {
            "logistic": ("Logistic regression", [scaler, {"LogisticRegression": {"max_iter": 1000}}]),
            "svm": ("Linear SVM", [scaler, {"LinearSVC": {"max_iter": 5000}}]),
            "bayes": ("Naive Bayes", ["Binarizer", "ComplementNB"] if sparse else [scaler, "GaussianNB"]),
            "knn": ("Nearest neighbours", [*by_distance, "KNeighborsClassifier"]),
            "tree": ("Decision tree", ["DecisionTreeClassifier"]),
            "forest": ("Random forest", ["RandomForestClassifier"]),
        }
        return labelled(models)

    @staticmethod
    def model_mistake(estimator: type) -> str | None:
        advice = "is not a classifier. To read the target as numbers, add `problem: regression`."
        return advice if "RegressorMixin" in mixins(estimator) else None

    def as_seen(self, truth: Values, positive_last: bool) -> tuple[Self, Values]:
        """Some libraries allow no gaps among class numbers, and some take the second for positive."""
        order = np.flatnonzero(np.bincount(truth))
        if positive_last and self.positive == 0 and len(self.classes) == 2:
            order = order[::-1]
        codes = np.zeros(len(self.classes), truth.dtype)
        codes[order] = np.arange(len(order))
        return replace(self, classes=tuple(self.classes[code] for code in order), positive=None), codes[truth]

    def decode(self, values: Values) -> Values:
        return np.array([*self.classes, None], dtype=object)[values]  # A failed fit has -1.

    def parse(self, cells: pd.Series, as_numbers: Callable[[pd.Series], pd.Series]) -> Values:
        codes: Values = pd.Index(self.classes).get_indexer(cells)
        if (codes < 0).any():
            name = cells.iloc[codes.argmin()]
            raise DataError(f"`{cells.name}` has {name!r}, which is no class. {suggest(name, self.classes)}")
        return codes

    def checked(self, predicted: Values, seen: Target) -> Values:
        if not set(predicted.tolist()).issubset(range(len(seen.classes))):
            raise ValueError("It predicted something other than the class numbers that it was fitted on.")
        return np.array(self.codes(seen), self.dtype).take(predicted.astype(int))

    def outputs(self, needs: Collection[str]) -> set[str]:
        """One score ranks the items for two classes. More classes need a probability each."""
        return {"probabilities" if name == "score" and len(self.classes) > 2 else name for name in needs}

    @property
    def kept(self) -> set[str]:
        return {"predicted", "score"} if len(self.classes) == 2 else {"predicted"}

    def baseline(self, seen: Values, everything: Values | None) -> dict[str, Any]:
        """A fold that takes more of one class leaves another the largest, which is then more often wrong."""
        counts = np.bincount(seen if everything is None else everything, minlength=len(self.classes))
        shares = counts / counts.sum()
        return {"predicted": shares.argmax(), "score": shares[self.scored_class], "probabilities": shares}

    def errors_by(self, columns: NDArray[Any], truth: Values, ordered: bool) -> tuple[NDArray[Any], float]:
        """An item is predicted by the one before it. Nothing is known of a category at its first item."""
        sorted_truth, is_first = neighbours(columns, truth)
        wrong = (np.diff(sorted_truth) != 0) | (is_first & (not ordered))
        chance = len(truth) - np.sum(np.bincount(truth) ** 2) / len(truth)
        return wrong.sum(axis=1) - len(np.unique(truth)) + 1, float(chance)

    def summary(self, truth: Values) -> str:
        counts = [f"{name} ({(truth == code).sum():,})" for code, name in enumerate(self.classes)]
        return f"Classes: {', '.join(counts if len(counts) <= MOST_LISTED else [*counts[:MOST_LISTED], '…'])}"
