"""The `tuning` view."""
