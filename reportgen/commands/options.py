"""What both front ends hand to the commands."""

from dataclasses import dataclass

TOLERANCE = 0.01  # how far `verify` lets a score move


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    scheduler: str | None = None
    force: bool = False
