"""Feature sets and models of the experiment file, as pipelines over one data set's columns."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.columns import Column
from reportgen.data.dataset import Dataset
from reportgen.errors import DataError, suggest
from reportgen.fitting.estimators import Estimator
from reportgen.fitting.fold import input_tags
from reportgen.fitting.pipeline import Apply, Input, Join, Node
from reportgen.spec.experiment import Experiment
from reportgen.spec.models import Step

DENSE_CATEGORIES = 1_000  # More one-hot columns than this are kept sparse.


def is_sparse(dataset: Dataset, columns: Sequence[Column] | None = None) -> bool:
    """Whether the automatic features of these columns, or of the whole data set, are sparse."""
    columns = columns or [column for column in dataset.columns if not column.left_out]
    categories = sum(dataset.frame[column.name].nunique() for column in columns if column.kind == "category")
    return categories > DENSE_CATEGORIES or any(column.kind in ("text", "sparse") for column in columns)


@dataclass(frozen=True)
class Pipelines:
    experiment: Experiment
    dataset: Dataset

    def of(self, features: str, more: Sequence[Step] = ()) -> Node:
        """A feature set, followed by a model's steps."""
        steps = [*self.experiment.features[features].steps, *more]
        estimators = [Estimator.of(step.name, **step.args) for step in steps]
        node = self._start(features, estimators[0] if estimators else None)
        for estimator in estimators:
            node = Apply(estimator, node)
        return node

    def _start(self, name: str, first: Estimator | None) -> Node:
        features = self.experiment.features[name]
        if features.union:
            return Join(tuple(self.of(part) for part in features.union))
        named = [self._column(column, name) for column in features.named]
        columns = named or [column for column in self.dataset.columns if not column.left_out]
        texts = tuple(column.name for column in columns if column.kind == "text")
        wants_text = first is not None and _wants_text(first)
        if wants_text and len(texts) == 1:
            return Input("values", texts)
        if named and features.steps:
            is_list = features.column and (wants_text or named[0].kind in ("text", "image", "tags"))
            return Input("values" if is_list else "table", tuple(column.name for column in named))
        if first and wants_text:
            raise DataError(
                f"{first.name} reads one column of text, and the data has {len(texts)}. "
                "Name it in a feature set, as in `features: {words: {column: NAME, steps: […]}}`.",
                ("features", name),
            )
        imputes = first is not None and first.type.__module__.startswith("sklearn.impute")
        return self._automatic(columns, name, fills=not imputes)

    def _column(self, name: str, features: str) -> Column:
        columns = {column.name: column for column in self.dataset.columns}
        if name == self.dataset.target:
            raise DataError(f"{name!r} is the target, so it can't be a feature.", ("features", features))
        if name not in columns:
            raise DataError(f"There is no column {name!r}. {suggest(name, columns)}", ("features", features))
        return columns[name]

    def _automatic(self, columns: Sequence[Column], features: str, fills: bool) -> Node:
        def names(*kinds: str) -> tuple[str, ...]:
            return tuple(column.name for column in columns if column.kind in kinds)

        def filled(node: Input, *kinds: str) -> Node:
            if not fills or not any(column.gaps for column in columns if column.kind in kinds):
                return node
            return Apply(Estimator.of("SimpleImputer", strategy="median", keep_empty_features=True), node)

        if unusable := names("image", "tags"):
            raise DataError(f"The column {unusable[0]!r} needs `steps` that read it.", ("features", features))
        parts: list[Node] = []
        if names("sparse"):
            parts.append(filled(Input("matrix"), "sparse"))
        if numbers := names("number", "date"):
            parts.append(filled(Input("numbers", numbers), "number", "date"))
        if categories := names("category"):
            sparse = is_sparse(self.dataset, columns)
            encoder = Estimator.of("OneHotEncoder", handle_unknown="ignore", sparse_output=sparse)
            parts.append(Apply(encoder, Input("codes", categories)))
        parts += [Apply(Estimator.of("TfidfVectorizer"), Input("values", (text,))) for text in names("text")]
        if not parts:
            reasons = "".join(f" {c.name!r}: {c.left_out}." for c in self.dataset.columns[:10])
            raise DataError(f"No column is left to learn from.{reasons}", ("features", features))
        return parts[0] if len(parts) == 1 else Join(tuple(parts))


def _wants_text(estimator: Estimator) -> bool:
    tags = input_tags(estimator.build(0, ()))
    return bool(tags.string and not tags.two_d_array)
