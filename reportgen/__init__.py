"""Compare classifiers from a short YAML file."""
