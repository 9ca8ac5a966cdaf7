"""The fit loop: a setting and a split give a fit."""
