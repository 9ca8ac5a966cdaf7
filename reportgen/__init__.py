"""Compare models from a short YAML file."""

from reportgen.api import build, check, clean, export, fetch, init, render, run, verify
from reportgen.errors import UserError

__all__ = ["UserError", "build", "check", "clean", "export", "fetch", "init", "render", "run", "verify"]
