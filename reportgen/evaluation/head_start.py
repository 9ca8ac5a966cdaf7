"""Reading data on one core while another imports scikit-learn, which takes about as long."""

import importlib
import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from reportgen.data.generate import variants
from reportgen.data.load import load
from reportgen.data.locate import paths
from reportgen.evaluation.contents import Contents
from reportgen.evaluation.pool import FORKS, pool

LARGEST_FILE = 2**27  # bytes; the data set exists twice while it is handed over


def with_first_source(contents: Contents, cache: Path) -> Contents:
    """If that fails, the plan reads the source again, and reports the mistake with the others."""
    experiment = contents.experiment
    files = [name for name, source in experiment.sources.items() if source.path and contents.sources[name]]
    if not FORKS or not files or "sklearn" in sys.modules:
        return contents
    name, source = files[0], experiment.sources[files[0]]
    if any(path.stat().st_size > LARGEST_FILE for path in paths(source, experiment.folder)):
        return contents
    with pool(partial(load, experiment, name, cache=cache), workers=1) as submit:
        dataset = submit(variants(name, source)[0])
        importlib.import_module("reportgen.evaluation.evaluate")
        with suppress(Exception):
            return replace(contents, loaded={name: dataset.result()})
    return contents
