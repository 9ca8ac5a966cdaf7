"""The method checks. Each is a function from a board to its notes."""
