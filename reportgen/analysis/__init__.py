"""Metrics, significance tests and method checks, as pure functions of the results."""
