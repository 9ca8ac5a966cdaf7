"""The stored format, and figures made elsewhere."""
