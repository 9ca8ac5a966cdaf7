"""The plan, the splits and the one fit loop."""
