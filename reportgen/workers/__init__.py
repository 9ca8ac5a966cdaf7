"""Where fits run: on this machine, or on Dask."""
