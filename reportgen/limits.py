"""Sizes past which input is refused. docs/reference/limits.md lists them."""

GIB = 2**30

EXPERIMENT_BYTES = 2**20
EXPERIMENT_VALUES = 200_000  # with aliases expanded
NESTING = 50
FILE_BYTES = 2 * GIB
UNPACKED_BYTES = 4 * GIB
CLASSES = 1_000
DATA_SETS = 10_000
DRAWS = 100_000
FITS = 10_000_000
DENSE_BYTES = 4 * GIB
