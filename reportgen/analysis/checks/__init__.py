"""The method checks. Each is a function from a report to its notes."""
