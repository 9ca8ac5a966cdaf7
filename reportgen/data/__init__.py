"""From the files that a source names to a `Dataset`."""
