"""The Methods page: what ran, and what a reviewer needs to check it."""
