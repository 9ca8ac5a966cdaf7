"""Which fits an experiment needs, and which of them are missing."""
