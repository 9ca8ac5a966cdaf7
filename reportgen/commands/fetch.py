"""`fetch`: download the declared data."""

from functools import partial
from pathlib import Path

from reportgen.commands.context import Listener
from reportgen.errors import UserError
from reportgen.spec.experiment import Experiment
from reportgen.spec.load import load


def fetch(file: Path, listener: Listener) -> dict[str, int]:
    """How many files were downloaded, for each source that declares a download."""
    experiment = load(file)
    names = [name for name, source in experiment.sources.items() if source.download]
    return {name: fetch_source(experiment, name, listener) for name in names}


def fetch_source(experiment: Experiment, name: str, listener: Listener) -> int:
    from reportgen.data.files import locate

    try:
        return locate.fetch(
            experiment.sources[name], experiment.folder, partial(listener.progress, f"Fetching {name}")
        )
    except UserError as error:
        raise experiment.document.error([UserError(str(error), ("data", name, "download"))]) from error
