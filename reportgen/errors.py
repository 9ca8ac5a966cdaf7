"""Mistakes that a user can mend. Any other exception is a bug."""

from collections.abc import Iterable
from difflib import get_close_matches

Key = tuple[str | int, ...]


class UserError(Exception):
    """Shown as a message, without a traceback. `key` leads to the entry of the experiment file at fault."""

    def __init__(self, message: str, key: Key = ()) -> None:
        super().__init__(message)
        self.key = key


class ExperimentError(UserError):
    """All the mistakes of an experiment file, one a line."""


class DataError(UserError):
    """Data that can't be read, or can't be used as the experiment asks."""


class SourceError(DataError):
    """A `DataError` that already says which source it is about."""


class ResultsError(UserError):
    """Stored results that are missing, stale, damaged or too new."""


class RunError(UserError):
    """The machinery failed: a worker died, or a scheduler did not answer."""


def suggest(word: object, choices: Iterable[object]) -> str:
    """A sentence that names the choice nearest to `word`, or else lists the choices."""
    known = {str(choice).casefold(): str(choice) for choice in choices}
    if near := get_close_matches(str(word).casefold(), known, n=1):
        return f"Did you mean {known[near[0]]!r}?"
    names = [repr(name) for name in known.values()]
    shown = names if len(names) <= 20 else [*names[:20], "…"]
    return f"Choose from {', '.join(shown)}." if names else "There are none."
