"""Faster ways to the same predictions."""
