"""Labels, and the finding in words."""
