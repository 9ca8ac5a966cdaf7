"""A target of numbers."""

from collections.abc import Callable, Collection
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.errors import DataError
from reportgen.spec.experiment import Experiment
from reportgen.spec.source import Source
from reportgen.spec.views import MetricName
from reportgen.targets.base import Cells, Target, Values, Words, labelled, mixins, neighbours


class Numbers(Target):
    problem = "regression"
    dtype = "float64"
    words = Words(
        model="regression model",
        baseline="a baseline that predicts the mean",
        baseline_rule="always predicts the mean of the training items",
        extent="",
        stratified="",
        drawn="",
        explained="{} of the target’s variation",
        page="Errors",
    )

    @staticmethod
    def read(cells: Cells, source: Source) -> pd.Series:
        for key in ("positive", "classes", "tasks", "balance"):
            if getattr(source.sizes if key == "balance" else source, key, None):
                advice = "Remove it, or set `problem: classification`."
                message = f"`{key}` is for classes, and the target is read as numbers. {advice}"
                raise DataError(message, ("sizes", key) if key == "balance" else (key,))
        return cells.as_numbers()

    @classmethod
    def encode(cls, truth: pd.Series, source: Source) -> tuple[Self, Values]:
        if truth.nunique() < 2:
            raise DataError("The target has the same number in every row.", ("target",))
        return cls(), truth.to_numpy(float)

    @staticmethod
    def strata(truth: Any) -> NDArray[np.intp]:
        return np.zeros(len(truth), np.intp)

    @staticmethod
    def likeness(truth: pd.Series) -> float:
        ranks = truth.rank().to_numpy()
        return float(1 - np.mean(np.diff(ranks) ** 2) / (2 * ranks.var())) if ranks.var() else 0.0

    @staticmethod
    def default_metrics(experiment: Experiment) -> list[MetricName]:
        """Errors in different units can't be averaged, so several sources are ranked by R²."""
        return ["r2", "rmse", "mae"] if len(experiment.data) > 1 else ["rmse", "mae", "r2"]

    @staticmethod
    def default_models(sparse: bool) -> dict[str, Any]:
        """None of them depends on the target's unit."""
        scaler = "MaxAbsScaler" if sparse else "StandardScaler"
        by_distance = [scaler, "Normalizer"] if sparse else [scaler]
        boosting = (
            {"GradientBoostingRegressor": {"max_features": "sqrt"}}
            if sparse
            else "HistGradientBoostingRegressor"
        )
        models: dict[str, tuple[str, list[Any]]] = {
            "linear": ("Ridge regression", [scaler, "Ridge"]),
            "knn": ("Nearest neighbours", [*by_distance, "KNeighborsRegressor"]),
            "tree": ("Decision tree", ["DecisionTreeRegressor"]),
            "forest": (
                "Random forest",
                [{"RandomForestRegressor": {"max_features": "sqrt" if sparse else 0.33}}],
            ),
            "boosting": ("Gradient boosting", [boosting]),
        }
        return labelled(models)

    @staticmethod
    def model_mistake(estimator: type) -> str | None:
        advice = "is not a regressor. To read the target as classes, add `problem: classification`."
        return advice if "ClassifierMixin" in mixins(estimator) else None

    def decode(self, values: Values) -> Values:
        return values

    def parse(self, cells: pd.Series, as_numbers: Callable[[pd.Series], pd.Series]) -> Values:
        values: Values = as_numbers(cells).to_numpy(float)
        if gaps := np.isnan(values).sum():
            raise DataError(f"`{cells.name}` has no number in {gaps:,} of its rows.")
        return values

    def checked(self, predicted: Values, seen: Target) -> Values:
        values = predicted.astype(self.dtype)
        if not np.isfinite(values).all():
            raise ValueError("It predicted something other than finite numbers.")
        return values

    def outputs(self, needs: Collection[str]) -> set[str]:
        return set(needs)

    def baseline(self, seen: Values, everything: Values | None) -> dict[str, Any]:
        return {"predicted": seen.mean()}

    def errors_by(self, columns: NDArray[Any], truth: Values, ordered: bool) -> tuple[NDArray[Any], float]:
        """A number predicts by its rank, and a category by the item before it in that category."""
        if ordered:
            ranks = pd.DataFrame(np.vstack([truth, columns]).T).rank()
            centred = (ranks - ranks.mean()).fillna(0).to_numpy()
            squares = (centred**2).sum(axis=0)
            explained = (centred[:, 0] @ centred[:, 1:]) ** 2 / np.maximum(squares[0] * squares[1:], 1e-9)
            return len(truth) * (1 - explained), len(truth)
        sorted_truth, is_first = neighbours(columns, truth)
        return np.where(is_first, 1, np.diff(sorted_truth) ** 2 / (2 * truth.var() or 1)).sum(axis=1), len(
            truth
        )

    def summary(self, truth: Values) -> str:
        return f"Regression, on numbers from {truth.min():,.7g} to {truth.max():,.7g}."

    def statistics(self, truth: Values) -> dict[str, float]:
        """The smallest, the largest and the median would each be one row's value."""
        return {"Mean": float(truth.mean()), "Standard deviation": float(truth.std(ddof=1))}
