"""How a command tells of its progress. Only the command line prints."""


class Listener:
    """This one stays silent."""

    def say(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...

    def progress(self, what: str, done: int, total: int) -> None: ...
