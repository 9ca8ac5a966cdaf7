"""The experiment file, read into a validated `Experiment`."""
