"""What a metric is computed from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from reportgen.results.records import Block, Floats, Ints


@dataclass(frozen=True, eq=False)
class Predictions:
    """What some settings made of the same test items. The arrays are shaped as in a `Block`."""

    truth: Ints
    fold: Ints
    predicted: Ints
    score: Floats | None
    probabilities: Floats | None
    classes: int
    positive: int | None

    @classmethod
    def of(cls, block: Block) -> Self:
        outputs = block.predicted, block.score, block.probabilities
        return cls(block.truth, block.fold, *outputs, len(block.task.classes), block.task.positive)

    def take(self, keep: Ints) -> Self:
        return replace(
            self,
            truth=self.truth[keep],
            fold=self.fold[keep],
            predicted=self.predicted[:, keep],
            score=None if self.score is None else self.score[:, keep],
            probabilities=None if self.probabilities is None else self.probabilities[:, keep],
        )

    def folds(self) -> Iterator[Self]:
        return map(self.take, partition(self.fold))

    @property
    def failed(self) -> NDArray[np.bool_]:
        return np.asarray((self.predicted < 0).any(axis=1))

    def class_probabilities(self) -> Floats:
        """Settings x predictions x classes; NaN where there are none."""
        missing = np.broadcast_to(np.nan, (*self.predicted.shape, self.classes))
        return missing if self.probabilities is None else self.probabilities

    def class_scores(self) -> Floats:
        """The same shape, higher where a class is more likely. With two classes, one score serves both."""
        if self.score is None:
            return self.class_probabilities()
        return self.score[..., None] * ([1.0, -1.0] if self.positive == 0 else [-1.0, 1.0])


def partition(keys: NDArray[Any]) -> list[Ints]:
    """The positions of each distinct key, in order of the keys."""
    order = np.argsort(keys, kind="stable")
    return list(np.split(order, np.flatnonzero(np.diff(keys[order])) + 1))


def aligned(blocks: Sequence[Block], settings: Sequence[tuple[str, str, str]]) -> Predictions:
    """Some settings, by features, model and params, out of blocks of the same size and repeat."""
    found = {setting[:3]: (block, i) for block in blocks for i, setting in enumerate(block.settings)}

    def stacked(name: str) -> Any:
        arrays = [(getattr(block, name), i) for block, i in map(found.__getitem__, settings)]
        # A setting without such an array has no value for the metrics that need it, so none is asked for.
        return (
            None if any(array is None for array, _ in arrays) else np.stack([array[i] for array, i in arrays])
        )

    return replace(
        Predictions.of(blocks[0]), **{name: stacked(name) for name in ("predicted", "score", "probabilities")}
    )
