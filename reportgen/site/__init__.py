"""Pages, escaping and writing files."""
