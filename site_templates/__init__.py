"""Jinja templates, styles and scripts of the site, and the files that `init` writes."""
