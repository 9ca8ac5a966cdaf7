"""One reader per format, each ending in a `RawTable`."""
