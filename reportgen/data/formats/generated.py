"""Data that needs no file: Gaussian classes, and the data sets that come with scikit-learn."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from reportgen.data.formats.raw import RawTable, check_dense, spelled, text_array
from reportgen.errors import DataError
from reportgen.files import digest
from reportgen.spec.source import Source

SHAPE = ("classes", "per_class", "dimensions", "factors")


@dataclass(frozen=True)
class Variant:
    """One data set of a source."""

    name: str
    point: dict[str, float] = field(default_factory=dict)  # all of the generator's parameters
    parameters: dict[str, float] = field(default_factory=dict)  # those that vary
    replicate: int | None = None  # from 1; None if there is only one


def variants(name: str, source: Source) -> list[Variant]:
    if (generator := source.generate) is None:
        return [Variant(name)]
    varied = [axis for axis, values in generator.axes.items() if len(set(values)) > 1]
    replicates = range(1, generator.replicates + 1) if generator.replicates > 1 else [None]
    found = []
    for point in generator.points():
        varying = {axis: point[axis] for axis in varied}
        for replicate in replicates:
            words = [
                f"{axis} {spelled(at)}"
                for axis, at in (varying | {"replicate": replicate}).items()
                if at is not None
            ]
            found.append(
                Variant(f"{name} ({', '.join(words)})" if words else name, point, varying, replicate)
            )
    return found


def draw(variant: Variant, seed: int) -> RawTable:
    """A point of class c is mean_c + G_c z, with z standard normal.

    G's entries have variance 1 / factors, so a feature varies by about 1 within a class. The means' entries
    have variance separation² / (2 dimensions), so two means lie about `separation` apart in any dimension.
    """
    point = {"factors": variant.point["dimensions"]} | variant.point
    classes, items, dimensions, factors = (int(point[key]) for key in SHAPE)
    check_dense(classes * items, max(dimensions, factors))
    check_dense(dimensions, factors)
    if not math.isfinite(point["separation"]):
        raise DataError("Give a finite number.", ("separation",))
    random = np.random.default_rng(int(digest(seed, point, variant.replicate or 1), 16))
    values = np.empty((classes, items, dimensions))
    for cloud in values:
        mean = random.normal(0, point["separation"] / math.sqrt(2 * dimensions), dimensions)
        mixing = random.normal(0, 1 / math.sqrt(factors), (dimensions, factors))
        cloud[:] = mean + random.standard_normal((items, factors)) @ mixing.T
    cells = pd.DataFrame(values.reshape(-1, dimensions), columns=[f"x{i + 1}" for i in range(dimensions)])
    names = [f"class {number + 1:0{len(str(classes))}}" for number in range(classes)]
    cells["label"] = text_array(names).repeat(items)
    return RawTable(cells)


def bundled(name: str) -> RawTable:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    cells = pd.DataFrame(bunch.data, columns=list(map(str, bunch.feature_names)))
    if "target_names" not in bunch:
        return RawTable(cells.assign(progression=bunch.target), target="progression")
    cells["label"] = text_array([str(bunch.target_names[index]) for index in bunch.target])
    return RawTable(cells)
